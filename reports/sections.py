"""The sections that a person's report and the team's have in common."""

from dataclasses import dataclass

from accounts.access import Request
from rankings.boards import Context, Entry, Results, TopicRanking
from rankings.stats.verdict import LEAST_VOTES, is_clear

VIEWS = ("style", "classic")  # The tabs after the first.
METHOD_NAMES = {"bradley_terry": "Bradley-Terry", "elo": "Elo"}


@dataclass(frozen=True)
class TopicPick:
    found: TopicRanking
    best: Entry
    runner_up: Entry | None
    is_clear: bool

    @property
    def is_early(self) -> bool:
        return self.found.votes < LEAST_VOTES


def pick_by_topic(rankings: list[TopicRanking]) -> list[TopicPick]:
    return [
        TopicPick(found, found.ranking[0], next(iter(found.ranking[1:]), None), is_clear(found.ranking, found.votes))
        for found in rankings
    ]


def list_correlations(results: Results, own: dict[str, float]) -> list[Context]:
    team = results.team_part("divergence") or {}
    return [
        {"method": name, "own": own.get(method), **team[method]}
        for method, name in METHOD_NAMES.items()
        if team.get(method)
    ]


def chosen_view(request: Request) -> Context:
    return {"view": view if (view := request.GET.get("view")) in VIEWS else "ranking"}
