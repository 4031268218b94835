"""Where the marks of the charts go, as percentages of their width and height."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from rankings.boards import Entry, Json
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
    others = {entry.contestant: entry for entry in beside or ()}
    entries = [*ranking, *others.values()]
    start = min((entry.low for entry in entries), default=0)
    width = max(max((entry.high for entry in entries), default=0) - start, 1)

    def mark(entry: Entry) -> Mark:
        return Mark(entry, *(round(2 + 96 * (at - start) / width, 1) for at in (entry.low, entry.rating, entry.high)))

    return [
        (mark(entry), mark(others[entry.contestant]) if entry.contestant in others else None)
        for entry in sorted(ranking, key=lambda entry: entry.group)
    ]


def in_strides(history: Json | None) -> Json | None:
    """For a voter who is still blind. Vote by vote, the lines would name the winner and loser of each ballot."""
    if not history or history["after"][-1] < STRIDE:
        return None
    after, kept = history["after"], [0]
    for at, votes in enumerate(after):
        if after[kept[-1]] + STRIDE <= votes <= after[-1] - STRIDE:
            kept.append(at)
    kept.append(len(after) - 1)
    ratings = {model: [line[at] for at in kept] for model, line in history["ratings"].items()}
    return {"after": [after[at] for at in kept], "ratings": ratings}


def elo_chart(history: Json | None, contestants: Mapping[str, Contestant]) -> LineChart | None:
    ratings = {contestants[key]: line for key, line in (history or {}).get("ratings", {}).items() if key in contestants}
    if not history or not ratings:
        return None
    low, high = min(map(min, ratings.values())), max(map(max, ratings.values()))
    step = next((step for step in (10, 20, 50, 100, 200) if high - low <= 4 * step), 500)
    bottom, top = step * math.floor((low - 1) / step), step * math.ceil((high + 1) / step)
    votes = history["after"][-1]

    def down(rating: float) -> float:
        return round(100 * (top - rating) / (top - bottom), 1)

    lines: list[Line] = []
    for contestant, line in sorted(ratings.items(), key=lambda item: -item[1][-1]):
        points = (f"{100 * after / votes:.1f},{down(at)}" for after, at in zip(history["after"], line, strict=True))
        taken = sum(colour(other.contestant) == colour(contestant) for other in lines)
        lines.append(Line(contestant, " ".join(points), line[-1], taken % DASHES))
    return LineChart(lines, [(level, down(level)) for level in range(bottom, top + 1, step)], votes)
