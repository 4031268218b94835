"""The sections that a person's report and the team's have in common."""

from dataclasses import dataclass

from accounts.access import Request
from rankings.boards import Context, Entry, Results, TopicRanking
from rankings.parts import DIVERGENCE
from rankings.stats.figures import Spread
from rankings.stats.verdict import find_leader, is_clear
from reports.tabs import VIEWS
from voting.models import Voter


@dataclass(frozen=True)
class TopicPick:
    found: TopicRanking
    best: Entry | None  # None if no model leads.
    runner_up: Entry | None
    is_clear: bool


@dataclass(frozen=True)
class Correlation:
    """How closely people's rankings follow the team's, by one method."""

    method: str
    own: float | None  # That of the person whose report it is.
    observed: Spread
    noise: Spread


def pick_by_topic(rankings: list[TopicRanking]) -> list[TopicPick]:
    picks = []
    for found in rankings:
        best = find_leader(found.ranking)
        runner_up = found.ranking[1] if best and len(found.ranking) > 1 else None
        picks.append(TopicPick(found, best, runner_up, is_clear(found.ranking, found.votes)))
    return picks


def list_correlations(results: Results, voter: Voter | None = None) -> list[Correlation]:
    team = results.team_part(DIVERGENCE)
    if not team:
        return []
    own = results.person_part(voter, DIVERGENCE) or {}
    methods = [("Bradley-Terry", own.get("bradley_terry"), team.bradley_terry), ("Elo", own.get("elo"), team.elo)]
    rows = []
    for name, correlation, spreads in methods:
        if spreads:
            rows.append(Correlation(name, correlation, spreads.observed, spreads.noise))
    return rows


def chosen_view(request: Request) -> Context:
    view = request.GET.get("view")
    return {"view": view if view in VIEWS else "ranking"}
