"""The result of `palate rank` as text for a terminal: a sentence first, then the tables."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from rankings.stats.divergence import LEAST_VOTES, Divergence
from rankings.stats.figures import Entry, Estimate, Ranking

PEOPLE_SHOWN = 30
NAME_WIDTH = 44
LIKELY = 0.75
# What a clear taste is called, when it is for more and when it is for less.
TASTES = {
    "length": ("longer answers", "shorter answers"),
    "headings": ("headings", "no headings"),
    "lists": ("lists", "no lists"),
    "bold": ("bold text", "no bold text"),
    "code": ("code blocks", "no code blocks"),
}


def render(summary: dict[str, Any], people: Iterable[tuple[str, dict[str, Any]]]) -> str:
    team = summary["team"]
    sections = [
        _team(team) if team["ranking"] else ["There are no votes to rank."],
        _topics(team["topics"]),
        _people(people),
        _divergence(summary["divergence"]),
        _predictions(summary.get("predictions", [])),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _team(team: dict[str, Any]) -> list[str]:
    controlled = {entry.model: entry.rating for entry in team["style_controlled"] or ()}
    header = ["Model", "Rank", "Rating", "95% interval", "Best", "Votes", "Bradley-Terry", "Elo"]
    rows = [
        [
            entry.model,
            str(entry.rank_low) if entry.rank_low == entry.rank_high else f"{entry.rank_low}-{entry.rank_high}",
            f"{entry.rating:.0f}",
            f"{entry.low:.0f} to {entry.high:.0f}",
            _percent(entry.p_best),
            f"{entry.votes:,}",
            *(f"{ratings[entry.model]:.0f}" for ratings in (team["bradley_terry"], team["elo"], controlled) if ratings),
        ]
        for entry in team["ranking"]
    ]
    lines = [_verdict(team), "", *_table(header + ["Style-controlled"] * bool(controlled), rows, left={0})]
    if liked := _liking(team["taste"], team["side_bias"]):
        lines.append(f"On the whole, voters prefer {liked}.")
    if team["regularised"]:
        lines.append("Bradley-Terry is regularised, because some models never lost or never won against the rest.")
    if len(team["groups"]) > 1:
        lines.append("These groups never met, so ratings are not comparable between them:")
        lines += ["  " + ", ".join(map(_name, group)) for group in team["groups"]]
    return lines


def _verdict(team: dict[str, Any]) -> str:
    leader: Entry = team["ranking"][0]
    basis = f"after {_count(team['votes'], 'vote', 'votes')}"
    basis += f" by {team['people']:,} people" if team["people"] > 1 else ""
    if len(team["groups"]) > 1:
        return f"No best model can be named {basis}: some models never met."
    if leader.p_best >= LIKELY:
        return f"{_name(leader.model)} is probably best: {_percent(leader.p_best)} likely, {basis}."
    return (
        f"Too close to call {basis}: {_name(leader.model)} leads, and is {_percent(leader.p_best)} likely to be best."
    )


def _topics(topics: dict[str, Ranking]) -> list[str]:
    rows = [
        [topic, f"{sum(entry.votes for entry in ranking) // 2:,}", ranking[0].model, _percent(ranking[0].p_best)]
        for topic, ranking in topics.items()
    ]
    return _table(["Topic", "Votes", "Top pick", "Best"], rows, left={0, 2}) if rows else []


def _people(people: Iterable[tuple[str, dict[str, Any]]]) -> list[str]:
    """Those who differ first, then the busiest."""
    found = sorted((not person["differs"], -person["votes"], _person(voter, person)) for voter, person in people)
    if not found:
        return []
    header = ["Person", "Votes", "Top pick", "Best", "Votes to settle", "Differs", "Prefers"]
    lines = _table(header, [row for _, _, row in found[:PEOPLE_SHOWN]], left={0, 2, 5, 6})
    if len(found) > PEOPLE_SHOWN:
        lines.append(f"... and {len(found) - PEOPLE_SHOWN:,} more; --json has everyone's full ranking.")
    if len(found) == 1:
        return lines
    differing = sum(not alike for alike, _, _ in found)
    opening = f"People whose votes differ from the team's: {differing:,} of {len(found):,}."
    return [opening + " Chance alone flags about 3 in 100.", "", *lines]


def _person(voter: str, person: dict[str, Any]) -> list[str]:
    leader, needed = person["ranking"][0], person["votes_needed"]
    return [
        voter,
        f"{person['votes']:,}",
        leader.model,
        _percent(leader.p_best),
        "over 500" if needed is None else f"about {needed}" if needed else "settled",
        "yes" if person["differs"] else "no",
        _liking(person["taste"], person["side_bias"]),
    ]


def _liking(taste: dict[str, Estimate], side: Estimate) -> str:
    named = [(TASTES[feature], estimate) for feature, estimate in taste.items()]
    named.append((("the left side", "the right side"), side))
    return ", ".join(words[estimate.value < 0] for words, estimate in named if estimate.clear)


def _divergence(divergence: Divergence) -> list[str]:
    rows = [
        [label, f"{spread.mean:.2f}", f"{spread.median:.2f}", f"{spread.share_low:.0%}"]
        for name, found in (("Bradley-Terry", divergence.bradley_terry), ("Elo", divergence.elo))
        if found
        for label, spread in ((name, found.observed), ("  noise alone", found.noise))
    ]
    who = _count(divergence.people, "person", "people")
    opening = f"Spearman correlation of own-votes rankings with the team's ({who} with {LEAST_VOTES} or more votes):"
    return [opening, "", *_table(["Method", "Mean", "Median", "Below 0.1"], rows, left={0})] if rows else []


def _predictions(scores: list[float]) -> list[str]:
    rows = [[str(number), f"{score:.4f}"] for number, score in enumerate(scores, 1)]
    return _table(["Row", "Expected score of model_a"], rows, left=set()) if rows else []


def _table(header: list[str], rows: Sequence[list[str]], *, left: set[int]) -> list[str]:
    cells = [header, *([*map(_name, row[:-1]), row[-1]] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def pad(column: int, cell: str) -> str:
        space = " " * (widths[column] - _width(cell))
        return cell + space if column in left else space + cell

    return ["  ".join(pad(column, cell) for column, cell in enumerate(row)).rstrip() for row in cells]


def _name(text: str) -> str:
    """A name from a file must not break the table or send commands to the terminal."""
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= NAME_WIDTH else f"{text[: NAME_WIDTH - 15]}...{text[-12:]}"


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") - bool(unicodedata.combining(each)) for each in text)


def _percent(chance: float) -> str:
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
