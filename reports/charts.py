"""Where the marks of the charts go, as percentages of their width and height."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from rankings.boards import Entry
from rankings.stats.figures import EloHistory
from rankings.stats.verdict import is_split
from reports.preferring import times_in_100
from studies.models import Contestant
from studies.templatetags.studies import colour

STRIDE = 5  # Votes.
DASHES = 3  # Colours repeat in large studies, so a line whose colour is taken is dashed.


@dataclass(frozen=True)
class Mark:
    entry: Entry
    low: float
    middle: float
    high: float
    is_split: bool  # Its ranking is, so that its chance of being best is unknown.
    preferred: int | None  # Times in 100, against the others.


@dataclass(frozen=True)
class Line:
    contestant: Contestant
    points: str
    last: int
    dash: int


@dataclass(frozen=True)
class LineChart:
    lines: list[Line]
    levels: list[tuple[int, float]]  # A rating, and how far down it lies.
    votes: int


def interval_rows(ranking: list[Entry], beside: list[Entry] | None = None) -> list[tuple[Mark, Mark | None]]:
    """For each model of `ranking`, its mark and that of the same model in `beside`, on one scale."""
    beside = beside or []
    start = min((entry.low for entry in ranking + beside), default=0)
    end = max((entry.high for entry in ranking + beside), default=0)
    width = max(end - start, 1)

    def place(rating: float) -> float:
        return round(2 + 96 * (rating - start) / width, 1)

    def mark_all(entries: list[Entry]) -> list[Mark]:
        split = is_split(entries)
        marks = []
        for entry in entries:
            preferred = times_in_100(entry, entries)
            marks.append(Mark(entry, place(entry.low), place(entry.rating), place(entry.high), split, preferred))
        return marks

    others = {mark.entry.contestant: mark for mark in mark_all(beside)}
    marks = sorted(mark_all(ranking), key=lambda mark: mark.entry.group)
    return [(mark, others.get(mark.entry.contestant)) for mark in marks]


def in_strides(history: EloHistory) -> EloHistory | None:
    """For a voter who is still blind. Vote by vote, the lines would name the winner and loser of each ballot."""
    after = history.after
    if after[-1] < STRIDE:
        return None
    kept = [0]
    for at, votes in enumerate(after):
        if after[kept[-1]] + STRIDE <= votes <= after[-1] - STRIDE:
            kept.append(at)
    kept.append(len(after) - 1)
    ratings = {}
    for model, line in history.ratings.items():
        ratings[model] = tuple(line[at] for at in kept)
    return EloHistory(tuple(after[at] for at in kept), ratings)


def elo_chart(history: EloHistory, contestants: Mapping[str, Contestant]) -> LineChart | None:
    ratings = {contestants[key]: line for key, line in history.ratings.items() if key in contestants}
    if not ratings:
        return None
    low = min(min(line) for line in ratings.values())
    high = max(max(line) for line in ratings.values())
    step = next((step for step in (10, 20, 50, 100, 200) if high - low <= 4 * step), 500)
    bottom = step * math.floor((low - 1) / step)
    top = step * math.ceil((high + 1) / step)
    votes = history.after[-1]
    across = [100 * after / votes for after in history.after]

    def down(rating: float) -> float:
        return round(100 * (top - rating) / (top - bottom), 1)

    lines: list[Line] = []
    for contestant in sorted(ratings, key=lambda contestant: -ratings[contestant][-1]):
        line = ratings[contestant]
        points = [f"{x:.1f},{down(rating)}" for x, rating in zip(across, line, strict=True)]
        same_colour = sum(colour(other.contestant) == colour(contestant) for other in lines)
        lines.append(Line(contestant, " ".join(points), last=round(line[-1]), dash=same_colour % DASHES))
    levels = [(level, down(level)) for level in range(bottom, top + 1, step)]
    return LineChart(lines, levels, votes)
