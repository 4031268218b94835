"""What each group prefers, so that the team's page does not speak as if the team were of one mind."""

from dataclasses import dataclass

from plans.drawing.certainty import is_too_close
from plans.parts import PLAN_BASIS
from rankings.boards import Context, Entry, Results
from rankings.parts import GROUPS
from rankings.predictions import Predictions
from rankings.stats.figures import Ranking
from rankings.stats.verdict import find_leader, is_clear
from rankings.wording import leader_in_use, still_in_use
from reports.preferring import times_in_100
from studies.models import Contestant
from voting.visibility import Viewer, natural_order


@dataclass(frozen=True)
class GroupPick:
    group_id: int
    name: str
    model: Contestant | None  # The leader among those in use, if there is one.
    is_clear: bool  # Even for one of its people, whose taste may be their own.
    is_close: bool  # For the group as a whole, as the plan says it.
    preferred: int | None  # Times in 100, against the other models.


def pick_by_group(results: Results, viewer: Viewer) -> list[GroupPick]:
    """Of the groups whose ranking the reader may see, by name."""
    groups = results.team_part(GROUPS)
    if not groups or results.is_all_bad:
        return []
    predictions = Predictions(results, viewer)
    picks = []
    for key, fitted in groups.fitted.items():
        if predictions.is_visible(int(key)):
            votes = sum(groups.votes[voter] for voter in fitted.voters)
            name = viewer.membership.name(int(key))
            picks.append(_pick(results, int(key), name, results.entries(fitted.prediction), votes))
    return sorted(picks, key=lambda pick: natural_order(pick.name))


def groups_report(results: Results, viewer: Viewer) -> Context:
    """For reports/team/groups.html."""
    picks = pick_by_group(results, viewer)
    return {"group_picks": picks, "groups_differ": _do_differ(picks, results)}


def rankings_by_voter(results: Results, viewer: Viewer) -> dict[int, Ranking]:
    """The ranking of each voter's group, where groups differ and the reader may see it."""
    groups = results.team_part(GROUPS)
    picks = pick_by_group(results, viewer)
    if not (groups and _do_differ(picks, results)):
        return {}
    visible = [groups.fitted[str(pick.group_id)] for pick in picks]
    return {int(voter): group.prediction for group in visible for voter in group.voters}


def _do_differ(picks: list[GroupPick], results: Results) -> bool:
    """Whether one group's clear leader is not another's, or not the team's."""
    leaders = {pick.model for pick in picks if pick.is_clear}
    leaders.add(leader_in_use(results.team().ranking))
    return len(leaders - {None}) > 1


def _pick(results: Results, group_id: int, name: str, ranking: list[Entry], votes: int) -> GroupPick:
    in_use = still_in_use(ranking)
    leader = find_leader(in_use)
    if not leader:
        return GroupPick(group_id, name, model=None, is_clear=False, is_close=True, preferred=None)
    model = leader.contestant
    is_close = _is_close_in_plan(results, group_id, model, in_use)
    return GroupPick(group_id, name, model, is_clear(in_use, votes), is_close, times_in_100(leader, ranking))


def _is_close_in_plan(results: Results, group_id: int, leader: Contestant, in_use: list[Entry]) -> bool:
    basis = results.team_part(PLAN_BASIS)
    tastes = basis.tastes if basis else None
    if not tastes or str(leader.pk) not in tastes.models:
        return False
    rivals = {str(entry.contestant.pk) for entry in in_use if entry.contestant != leader}
    others = [number for number, model in enumerate(tastes.models) if model in rivals]
    return is_too_close(tastes.groups[str(group_id)], tastes.models.index(str(leader.pk)), others)
