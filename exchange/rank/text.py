"""The result of `palate rank` as text for a terminal: a sentence first, then the tables."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

from exchange.terminal import draw_table, printable
from rankings.stats import verdict
from rankings.stats.divergence import LEAST_VOTES, Divergence
from rankings.stats.figures import Entry, GroupResult, HeadStart, Ranking
from rankings.stats.sentences import join_pieces, write_head_start, write_verdict
from rankings.stats.taste import Picks, clear_likings, leans_left
from rankings.stats.verdict import Conclusion, chance, conclude, find_leader, is_all_bad, is_split
from studies.topic_numbers import is_numbered

Fields = dict[str, Any]  # Of the team or a person, as in the JSON.

PEOPLE_SHOWN = 30
NAME_WIDTH = 44
LINE_WIDTH = 110
# What a clear taste is called, when it is for more and when it is for less.
TASTES = {
    "length": ("longer answers", "shorter answers"),
    "headings": ("headings", "no headings"),
    "lists": ("lists", "no lists"),
    "bold": ("bold text", "no bold text"),
    "code": ("code blocks", "no code blocks"),
}


def render(summary: Fields, people: Iterable[tuple[str, Fields]], picks: Mapping[str, Picks], labels: set[str]) -> str:
    """`labels` are the topics that the file itself names."""
    sections = [
        _team(summary["team"]),
        _head_start(summary["head_start"]),
        _groups(summary["groups"]),
        _topics(summary["team"]["topics"], labels),
        _people(people, picks, all_bad=is_all_bad(summary["team"]["both_bad"].values())),
        _divergence(summary["divergence"]),
        _predictions(summary.get("predictions", [])),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _team(team: Fields) -> list[str]:
    if not team["ranking"]:
        return ["There are no votes to rank."]
    found = conclude(team["ranking"], votes=team["votes"], all_bad=is_all_bad(team["both_bad"].values()))
    lines = [join_pieces(write_verdict(found, whose="the", name=lambda entry: _name(entry.model)))]
    if team["people"] > 1:
        lines.append(f"The votes come from {team['people']:,} people.")
    lines += ["", _ranking_table(team)]
    if liked := _liking(team):
        lines.append(f"On the whole, voters prefer {liked}.")
    if team["regularised"]:
        lines.append("Bradley-Terry is regularised, because some models never lost or never won against the rest.")
    if len(team["groups"]) > 1:
        lines.append("These groups never met, so ratings are not comparable between them:")
        for group in team["groups"]:
            lines.append("  " + ", ".join(map(_name, group)))
    return lines


def _ranking_table(team: Fields) -> str:
    other_ratings = {"Bradley-Terry": team["bradley_terry"], "Elo": team["elo"]}
    if team["style_controlled"]:
        other_ratings["Style-controlled"] = {entry.model: entry.rating for entry in team["style_controlled"]}
    header = ["Model", "Rank", "Rating", "95% interval", "Best", "Votes", *other_ratings]
    are_comparable = not is_split(team["ranking"])
    rows = []
    for entry in team["ranking"]:
        others = [f"{ratings[entry.model]:.0f}" for ratings in other_ratings.values()]
        rows.append(_entry_cells(entry, are_comparable) + others)
    return draw_table(header, rows, left={"Model"})


def _entry_cells(entry: Entry, are_comparable: bool) -> list[str]:
    is_one_rank = entry.rank_low == entry.rank_high
    return [
        _name(entry.model),
        str(entry.rank_low) if is_one_rank else f"{entry.rank_low}-{entry.rank_high}",
        f"{entry.rating:.0f}",
        f"{entry.low:.0f} to {entry.high:.0f}",
        chance(entry.p_best) if are_comparable else "unknown",
        f"{entry.votes:,}",
    ]


def _head_start(fields: Fields | None) -> list[str]:
    if not fields:
        return []
    found = HeadStart(fields["weight"], fields["votes"], fields["agreed"])
    return textwrap.wrap(write_head_start(_name(fields.get("judge") or ""), found), LINE_WIDTH)


def _groups(groups: Mapping[str, GroupResult]) -> list[str]:
    if not groups:
        return []
    rows = []
    for name, group in groups.items():
        cells = _pick_cells(group.ranking, conclude(group.ranking, votes=group.votes))
        rows.append([_name(name), f"{group.people:,}", f"{group.votes:,}", *cells])
    return [draw_table(["Group", "People", "Votes", "Top pick", "Best"], rows, left={"Group", "Top pick"})]


def _topics(topics: dict[str, Ranking], labels: set[str]) -> list[str]:
    rows = []
    for topic, ranking in topics.items():
        votes = sum(entry.votes for entry in ranking) // 2  # Each is counted for both of its models.
        is_named = topic in labels or not is_numbered(topic)
        if is_named and votes >= verdict.LEAST_VOTES:
            rows.append([_name(topic), f"{votes:,}", *_leader_cells(ranking)])
    if not rows:
        return []
    return [draw_table(["Topic", "Votes", "Top pick", "Best"], rows, left={"Topic", "Top pick"})]


def _people(people: Iterable[tuple[str, Fields]], picks: Mapping[str, Picks], *, all_bad: bool) -> list[str]:
    """Those who differ first, then the busiest."""
    found = []
    counted = 0
    differing = 0
    for voter, person in people:
        place = (not person["differs"], -person["votes"], voter)
        found.append((place, _person_cells(voter, person, picks[voter], all_bad=all_bad)))
        if not person["excluded"]:
            counted += 1
            differing += person["differs"]
    if not found:
        return []
    lines = []
    if counted > 1:
        lines.append(
            f"People whose votes differ from the team's: {differing:,} of {counted:,}. "
            "Chance alone flags about 3 in 100."
        )
        lines.append("")
    header = ["Person", "Votes", "Top pick", "Best", "Votes to settle", "Differs", "Prefers"]
    rows = [cells for _, cells in sorted(found)[:PEOPLE_SHOWN]]
    lines.append(draw_table(header, rows, left={"Person", "Top pick", "Differs", "Prefers"}))
    if len(found) > PEOPLE_SHOWN:
        lines.append(f"... and {len(found) - PEOPLE_SHOWN:,} more; --json has everyone's full ranking.")
    return lines


def _person_cells(voter: str, person: Fields, picks: Picks, *, all_bad: bool) -> list[str]:
    all_bad = all_bad and not person["excluded"]
    found = conclude(person["ranking"], votes=person["votes"], votes_needed=person["votes_needed"], all_bad=all_bad)
    return [
        f"{_name(voter)} (excluded)" if person["excluded"] else _name(voter),
        f"{person['votes']:,}",
        *_pick_cells(person["ranking"], found),
        _votes_to_settle(person["votes_needed"]),
        "yes" if person["differs"] else "no",
        _liking(person, picks),
    ]


def _pick_cells(ranking: Ranking, found: Conclusion[Entry]) -> list[str]:
    if found.pick or len(found.usable) < 2:
        return _leader_cells(ranking)
    first, second, *rest = (_name(entry.model) for entry in found.usable)
    return [f"{first}, {second} or {len(rest):,} more" if rest else f"{first} or {second}", ""]


def _leader_cells(ranking: Ranking) -> list[str]:
    if leader := find_leader(ranking):
        return [_name(leader.model), chance(leader.p_best)]
    return ["(unknown)" if is_split(ranking) else "(none ahead)", ""]


def _votes_to_settle(needed: int | None) -> str:
    if needed is None:
        return "over 500"
    return f"about {needed}" if needed else "settled"


def _liking(fields: Fields, picks: Picks | None = None) -> str:
    votes = fields["votes"]
    liked = []
    for feature, liking in clear_likings(fields["taste"], votes=votes, picks=picks).items():
        more, less = TASTES[feature]
        liked.append(more if liking.more else less)
    is_left = leans_left(fields["side_bias"], votes=votes)
    if is_left is not None:
        liked.append("the left side" if is_left else "the right side")
    return ", ".join(liked)


def _divergence(divergence: Divergence) -> list[str]:
    rows = []
    for method, found in (("Bradley-Terry", divergence.bradley_terry), ("Elo", divergence.elo)):
        if not found:
            continue
        for label, spread in ((method, found.observed), ("  noise alone", found.noise)):
            rows.append([label, f"{spread.mean:.2f}", f"{spread.median:.2f}", f"{spread.share_low:.0%}"])
    if not rows:
        return []
    who = "1 person" if divergence.people == 1 else f"{divergence.people:,} people"
    opening = f"Spearman correlation of own-votes rankings with the team's ({who} with {LEAST_VOTES} or more votes):"
    return [opening, "", draw_table(["Method", "Mean", "Median", "Below 0.1"], rows, left={"Method"})]


def _predictions(scores: list[float]) -> list[str]:
    if not scores:
        return []
    rows = [[str(number), f"{score:.4f}"] for number, score in enumerate(scores, 1)]
    return [draw_table(["Row", "Expected score of model_a"], rows, left=())]


def _name(text: str) -> str:
    text = printable(text)
    if len(text) <= NAME_WIDTH:
        return text
    return f"{text[: NAME_WIDTH - 15]}...{text[-12:]}"
