"""Asking for a frozen report, and reading one back as if it were the study's latest results."""

from collections.abc import Iterable
from copy import copy
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from jobs.queueing import enqueue
from rankings.boards import Results
from rankings.models import FrozenReport, FrozenStanding
from rankings.stored import FrozenContent, Json, LedgerRow, read_stored
from reports.jobs import FREEZE
from studies.locks import share_study
from studies.models import Contestant, Study, Topic
from voting.models import Voter

FREEZES_A_DAY = 20  # Of one report, by one person. Each fits the whole study.


def records_of(study: Study, voter: Voter | None) -> QuerySet[FrozenReport]:
    """The team's, or one voter's, newest first."""
    return _newest_first(study).filter(voter=voter)


def records_listed_for(study: Study, voter: Voter | None) -> QuerySet[FrozenReport]:
    """A member's list also has the records that an imported voter had before being linked to them."""
    if not voter:
        return records_of(study, None)
    theirs = Q(voter=voter) | Q(voter__linked_to=voter)
    return _newest_first(study).filter(theirs).select_related("voter")


def records_of_undone_voters(study: Study) -> QuerySet[FrozenReport]:
    """The personal records of voters whose import has been undone. No list of people leads to these any more."""
    undone = study.voters.filter(person=None, linked_to=None, votes=None)
    return _newest_first(study).filter(voter__in=undone).exclude(frozen_at=None).select_related("voter")


def _newest_first(study: Study) -> QuerySet[FrozenReport]:
    return study.frozen_reports.select_related("created_by").defer("ledger").order_by("-pk")


def voters_on_record(study: Study) -> QuerySet[Voter]:
    """Those whom a frozen report names. It holds only their ids, so their rows must outlive their votes."""
    records = study.frozen_reports.all()
    if records.filter(voter=None, frozen_at=None).exists():  # The job may have read their votes already.
        return study.voters.all()
    subjects = records.exclude(voter=None).values("voter")
    listed = FrozenStanding.objects.filter(report__study=study).values("voter_number")
    return study.voters.filter(Q(pk__in=subjects) | Q(pk__in=listed))


@transaction.atomic
def request_freeze(study: Study, voter: Voter | None, *, by: Person) -> FrozenReport:
    """A job fills it in from one reading of the votes. Asking again meanwhile gives the same record."""
    share_study(study.pk)  # An import that is being undone must see this record, or be gone before it is filled.
    records = records_of(study, voter)
    record = records.filter(frozen_at=None).first()
    if not record:
        votes = study.votes.ranked()
        if voter:
            votes = votes.filter(voter__in=[voter, *voter.aliases.all()])
        if not votes.exists():
            raise ValidationError("There is nothing to freeze before the first vote.")
        in_last_day = records.filter(created_by=by, frozen_at__gt=timezone.now() - timedelta(days=1))
        if in_last_day.count() >= FREEZES_A_DAY:
            raise ValidationError(f"You can freeze a report {FREEZES_A_DAY} times in a day. Try again tomorrow.")
        record = FrozenReport.objects.create(study=study, voter=voter, created_by=by)
        person = voter.person if voter else None
        audit.record("report frozen", by=by, person=person, detail=f"record {record.pk} of {study.slug}")
    enqueue(FREEZE, study.pk, study_id=study.pk)
    return record


def read_ledger(record: FrozenReport) -> list[LedgerRow]:
    """Records are fetched without their ledger, which is by far their largest field, so this costs a query."""
    return read_stored(list[LedgerRow], record.ledger)


class FrozenResults(Results):
    """Figures, and the names of the study, its models and topics, are those of the day. People's names are today's."""

    def __init__(self, study: Study, record: FrozenReport) -> None:
        content = read_stored(FrozenContent, record.content)
        self.record = record
        self.study = copy(study)
        self.study.name = content.name
        self.study.target_votes = content.target_votes
        self.revision = record.revision
        self.is_behind = False
        self.contestants = {}
        for pk, name, position, is_retired in content.contestants:
            retired_at = record.frozen_at if is_retired else None
            self.contestants[str(pk)] = Contestant(pk=pk, name=name, position=position, retired_at=retired_at)
        self.topics = {str(pk): Topic(pk=pk, name=name) for pk, name in content.topics}
        self.retired_topics = content.retired_topics
        self.excluded = dict.fromkeys(content.excluded, "")
        self.invited = content.invited
        self._team_standing = content.team
        self._team_parts = content.parts
        self._parts_read = {}
        self._rows: dict[int, FrozenStanding | None] = {}

    def _person_parts(self, voter: Voter) -> Json:
        row = self._row(voter)
        return row.parts if row else {}

    def _stored_standing(self, voter: Voter) -> tuple[Json, Json] | None:
        row = self._row(voter)
        return (row.result, row.classic) if row else None

    def _stored_results(self, among: Iterable[int] | None) -> Iterable[tuple[int, Json]]:
        return self._standings(among).values_list("voter_number", "result")

    def _stored_findings(self, key: str, among: Iterable[int] | None) -> Iterable[tuple[int, object]]:
        return self._standings(among).filter(parts__has_key=key).values_list("voter_number", f"parts__{key}")

    def _standings(self, among: Iterable[int] | None) -> QuerySet[FrozenStanding]:
        rows = self.record.standings.all()
        return rows if among is None else rows.filter(voter_number__in=among)

    def _row(self, voter: Voter) -> FrozenStanding | None:
        if voter.pk not in self._rows:
            self._rows[voter.pk] = self.record.standings.filter(voter_number=voter.pk).first()
        return self._rows[voter.pk]
