"""Asking for a frozen report, and reading one back as if it were the study's latest results."""

from collections.abc import Iterable
from copy import copy
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from jobs.queueing import enqueue
from rankings.boards import Board, Results
from rankings.models import Analysis, FrozenReport, FrozenStanding, Snapshot
from reports.jobs import FREEZE
from studies.models import Contestant, Study, Topic
from voting.models import Voter

FREEZES_A_DAY = 20  # Of one report, by one person. Each fits the whole study.


def records_of(study: Study, voter: Voter | None) -> QuerySet[FrozenReport]:
    """The team's, or one voter's, newest first."""
    return study.frozen_reports.filter(voter=voter).select_related("created_by").defer("ledger").order_by("-pk")


@transaction.atomic
def request_freeze(study: Study, voter: Voter | None, *, by: Person) -> FrozenReport:
    """A job fills it in from one reading of the votes. Asking again meanwhile gives the same record."""
    records = records_of(study, voter)
    if not (record := records.filter(frozen_at=None).first()):
        votes = study.votes.ranked()
        if not (votes.filter(voter__in=[voter, *voter.aliases.all()]) if voter else votes).exists():
            raise ValidationError("There is nothing to freeze before the first vote.")
        if records.filter(created_by=by, frozen_at__gt=timezone.now() - timedelta(1)).count() >= FREEZES_A_DAY:
            raise ValidationError(f"You can freeze a report {FREEZES_A_DAY} times in a day. Try again tomorrow.")
        record = FrozenReport.objects.create(study=study, voter=voter, created_by=by)
        audit.record(
            "report frozen", by=by, person=voter.person if voter else None, detail=f"record {record.pk} of {study.slug}"
        )
    enqueue(FREEZE, study.pk, study_id=study.pk)
    return record


class FrozenResults(Results):
    """Figures, and the names of the study, its models and topics, are those of the day. People's names are today's."""

    def __init__(self, study: Study, record: FrozenReport) -> None:
        content, self.record = record.content, record
        self.study = copy(study)
        self.study.name, self.study.target_votes = content["name"], content["target_votes"]
        self.snapshot, self.analysis = Snapshot(team=content["team"]), Analysis(parts=content["parts"])
        self.revision, self.is_behind = record.revision, False
        self.contestants = {
            str(pk): Contestant(pk=pk, name=name, position=position, retired_at=record.frozen_at if retired else None)
            for pk, name, position, retired in content["contestants"]
        }
        self.topics = {str(pk): Topic(pk=pk, name=name) for pk, name in content["topics"]}
        self.excluded, self.invited = dict.fromkeys(content["excluded"], ""), content["invited"]
        self._rows: dict[int, FrozenStanding | None] = {}

    def of(self, voter: Voter | None) -> Board:
        row = self._row(voter)
        return Board(self.contestants, row.result, row.classic) if row else Board(self.contestants)

    def everyone(self, among: Iterable[int] | None = None) -> dict[int, Board]:
        rows = self._standings(among).values_list("voter_number", "result")
        return {pk: Board(self.contestants, result) for pk, result in rows}

    def person_part(self, voter: Voter | None, name: str) -> Any:
        row = self._row(voter)
        return row and row.parts.get(name)

    def people_part(self, name: str, among: Iterable[int] | None = None) -> dict[int, Any]:
        return dict(self._standings(among).filter(parts__has_key=name).values_list("voter_number", f"parts__{name}"))

    def _standings(self, among: Iterable[int] | None) -> QuerySet[FrozenStanding]:
        return self.record.standings.all() if among is None else self.record.standings.filter(voter_number__in=among)

    def _row(self, voter: Voter | None) -> FrozenStanding | None:
        if voter and voter.pk not in self._rows:
            self._rows[voter.pk] = self.record.standings.filter(voter_number=voter.pk).first()
        return self._rows[voter.pk] if voter else None
