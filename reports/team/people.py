"""The page People: who has voted, group by group, and the model that suits each person."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.paginator import Paginator

from rankings.boards import Board, Context, Entry, Results
from rankings.models import Standing
from rankings.parts import NEWCOMERS
from rankings.predictions import Predicted, Predictions
from rankings.stats.verdict import Conclusion
from rankings.wording import verdict_on
from reports.team.groups import GroupPick, pick_by_group
from reports.team.heat_map import PEOPLE_A_PAGE, heat_report
from reports.team.participation import Participant, participation_report
from studies.models import Study
from voting.visibility import Viewer, models_kept_back, natural_order, on_models

FEW_PEOPLE = 8  # So few need no search.
STAGES = {"silent": "Not started", "short": "Short of the goal", "reached": "Reached the goal"}


@dataclass(frozen=True)
class Wanted:
    """Which rows the reader asks for, and how, as it stands in the address."""

    search: str = ""
    group: str = ""
    stage: str = ""
    page: str = ""
    sort: str = ""  # This and the next are the heat map's.
    all_models: bool = False

    @property
    def narrows(self) -> bool:
        return bool(self.search or self.group or self.stage)

    def matches(self, who: Participant, target: int) -> bool:
        if self.group and self.group != str(who.group_id):
            return False
        if self.stage and self.stage != _stage(who, target):
            return False
        address = who.person.email if who.person and not who.person.anonymised_at else ""
        return self.search.casefold() in f"{who.name}\n{who.group}\n{address}".casefold()


@dataclass(frozen=True)
class PersonRow:
    who: Participant
    board: Board  # Empty if they are withheld.
    predicted: Predicted | None
    may_exclude: bool

    @property
    def found(self) -> Conclusion[Entry]:
        said = self.predicted.verdict("their") if self.predicted else verdict_on(self.board, whose="their")
        return said.found


@dataclass(frozen=True)
class GroupRow:
    group_id: int
    name: str
    people: int
    voted: int
    pick: GroupPick | None  # None if it has too few votes, or the reader may not see its ranking.


def people_report(results: Results, viewer: Viewer, wanted: Wanted, *, as_heat_map: bool) -> Context:
    """For reports/team/people.html."""
    taking_part = participation_report(results, viewer, _count_votes(results.study))
    everyone = taking_part["rows"]
    matching = [who for who in everyone if wanted.matches(who, taking_part["target"])]
    groups = _group_rows(results, viewer, everyone)
    context = {
        "taking_part": taking_part,
        "groups": groups,
        "has_group_picks": any(row.pick for row in groups),
        "wanted": wanted,
        "stages": STAGES,
        "offers_search": len(everyone) > FEW_PEOPLE or wanted.narrows,
        "offers_heat_map": any(who.votes and not who.is_withheld for who in everyone),
        "as_heat_map": as_heat_map,
    }
    if as_heat_map:
        among = {who.voter_id for who in matching}
        heat = heat_report(results, viewer, among=among, sort=wanted.sort, show_all=wanted.all_models, page=wanted.page)
        return context | {"heat": heat}
    matching.sort(key=lambda who: (not (who.flags or who.is_excluded), not who.votes, natural_order(who.name)))
    page = Paginator(matching, PEOPLE_A_PAGE).get_page(wanted.page)
    return context | {"page": page, "rows": _person_rows(results, viewer, list(page))}


def _count_votes(study: Study) -> Counter[int]:
    """By voter id: those in their latest ranking, and those that wait for more people to vote on a model."""
    latest = Standing.objects.filter(voter__study=study, voter__linked_to=None)
    votes = Counter(dict(latest.values_list("pk", "result__votes")))
    votes.update(study.votes.ranked().filter(on_models(models_kept_back(study))).values_list("voter", flat=True))
    return votes


def _stage(who: Participant, target: int) -> str:
    if not who.votes:
        return "silent"
    return "reached" if who.votes >= target else "short"


def _group_rows(results: Results, viewer: Viewer, everyone: Sequence[Participant]) -> list[GroupRow]:
    members = defaultdict(list)
    for who in everyone:
        if who.group_id:
            members[who.group_id].append(who)
    picks = {pick.group_id: pick for pick in pick_by_group(results, viewer)}
    rows = []
    for group_id, people in members.items():
        voted = sum(who.votes > 0 for who in people)
        rows.append(GroupRow(group_id, people[0].group, len(people), voted, picks.get(group_id)))
    return sorted(rows, key=lambda row: natural_order(row.name))


def _person_rows(results: Results, viewer: Viewer, people: Sequence[Participant]) -> list[PersonRow]:
    readable = [who.voter_id for who in people if who.voter_id and not who.is_withheld]
    boards = results.everyone(readable)
    from_tasks = results.people_part(NEWCOMERS, readable)
    predictions = Predictions(results, viewer)
    rows = []
    for who in people:
        pk = who.voter_id or 0
        predicted = None
        if not (who.votes or who.is_withheld):
            if who.person:
                predicted = predictions.for_person(who.person, from_tasks.get(pk))
            else:
                predicted = predictions.for_voter(viewer.voters[pk])
        may_exclude = who.votes > 0 and viewer.may_exclude(pk)
        rows.append(PersonRow(who, boards.get(pk) or Board(results.contestants), predicted, may_exclude))
    return rows
