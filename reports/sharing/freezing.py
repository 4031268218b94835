"""The job that fills in frozen reports. Every figure in one comes from the same reading of the votes."""

from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.utils import timezone

from jobs.isolation import compute
from jobs.leases import Run
from plans.drawing.sentences import advice_in_brief
from rankings.analysis.evidence import Evidence, gather_evidence
from rankings.analysis.job import run_parts
from rankings.loading import is_heavy
from rankings.models import FrozenReport, FrozenStanding
from rankings.standings import pooled_results, team_standing
from rankings.stats.classic import classic
from rankings.stats.figures import Classic
from rankings.stats.plain import to_plain
from rankings.stored import FrozenContent, FrozenContestant, Json, LedgerRow, PersonStanding, VoteCounts
from rankings.topics.placements import retired_topics
from reports.sharing.records import FrozenResults, read_ledger, records_of
from studies.access import people_in
from studies.models import Study
from voting.models import Choice


@dataclass(frozen=True)
class FoundPerson:
    """The fields of a FrozenStanding."""

    result: PersonStanding
    classic: Classic
    parts: Json


@dataclass(frozen=True)
class Found:
    revision: int
    content: FrozenContent
    people: dict[int, FoundPerson]  # By voter id.
    ledger: list[LedgerRow]


def freeze(run: Run, study_id: int) -> None:
    waiting = list(FrozenReport.objects.filter(study=study_id, frozen_at=None).select_related("study", "voter"))
    if not waiting:
        return
    found = compute(find_everything, study_id, heavy=is_heavy(waiting[0].study), awaited=True)
    if found:
        for record in waiting:
            _fill(record, found)


def find_everything(study_id: int) -> Found | None:
    study = Study.objects.filter(pk=study_id).first()
    if not study:
        return None
    evidence = gather_evidence(study)
    parts = run_parts(evidence)
    table = evidence.votes.table
    rows = dict(zip(table.voters, table.rows_by_voter(), strict=True))
    people = {}
    for voter, standing in pooled_results(evidence.fit, evidence.voted).items():
        people[int(voter)] = FoundPerson(standing, classic(table, rows[voter]), parts.people.get(voter, {}))
    contestants = [
        FrozenContestant(each.pk, each.name, each.position, is_retired=bool(each.retired_at))
        for each in study.contestants.shared()
    ]
    content = FrozenContent(
        name=study.name,
        target_votes=study.target_votes,
        contestants=contestants,
        topics=list(study.topics.values_list("pk", "name")),
        invited=list(people_in(study).values_list("pk", flat=True)),
        excluded=sorted(map(int, evidence.votes.excluded)),
        team=team_standing(evidence.fit),
        parts=parts.team,
        retired_topics=retired_topics(study),
    )
    return Found(study.revision, content, people, _ledger(evidence))


def _ledger(evidence: Evidence) -> list[LedgerRow]:
    table = evidence.votes.table
    keys = dict(evidence.study.votes.values_list("pk", "key"))
    kinds = [table.both_bad, table.score == 1, table.score == 0]
    choices = np.select(kinds, [Choice.BOTH_BAD.value, Choice.LEFT.value, Choice.RIGHT.value], Choice.TIE.value)
    columns = [each.tolist() for each in (evidence.votes.ids, table.voter, table.a, table.b, choices)]
    models = [int(model) for model in table.models]
    ledger = []
    for pk, voter_at, left, right, choice in zip(*columns, strict=True):
        voter = table.voters[voter_at]
        is_used = voter not in evidence.votes.excluded
        ledger.append(LedgerRow(keys.get(pk, ""), int(voter), models[left], models[right], choice, is_used))
    return ledger


def _fill(record: FrozenReport, found: Found) -> None:
    if record.voter and record.voter.linked_to:  # Linked while it waited, so the votes were read as the member's.
        record.voter = record.voter.linked_to
    people = found.people
    ledger = found.ledger
    if record.voter_id:  # An excluded voter's votes still count in their own report.
        people = {voter: person for voter, person in people.items() if voter == record.voter_id}
        ledger = [row._replace(is_used=True) for row in ledger if row.voter == record.voter_id]
    content = to_plain(found.content)
    counts = to_plain(_count_votes(record, ledger))
    standings = [FrozenStanding(report=record, voter_number=pk, **to_plain(person)) for pk, person in people.items()]
    with transaction.atomic():
        unfilled = FrozenReport.objects.filter(pk=record.pk, frozen_at=None)
        filled = unfilled.update(
            frozen_at=timezone.now(),
            voter=record.voter,
            revision=found.revision,
            content=content,
            ledger=ledger,
            counts=counts,
        )
        if filled:
            FrozenStanding.objects.bulk_create(standings)
        if filled and not record.voter_id:
            _add_plan(record)


def _add_plan(record: FrozenReport) -> None:
    """From the record's own figures, with the prices and people of the day."""
    record.refresh_from_db(fields=["frozen_at", "revision", "content"])
    advice = advice_in_brief(FrozenResults(record.study, record))
    record.content["plan"] = to_plain(advice)
    record.save(update_fields=["content"])


def _count_votes(record: FrozenReport, ledger: list[LedgerRow]) -> VoteCounts:
    earlier = records_of(record.study, record.voter).filter(pk__lt=record.pk).defer("content").first()
    earlier_ledger = read_ledger(earlier) if earlier else []
    before = {row.key for row in earlier_ledger if row.is_used}
    now = {row.key for row in ledger if row.is_used}
    used = sum(row.is_used for row in ledger)
    return VoteCounts(used, excluded=len(ledger) - used, added=len(now - before), dropped=len(before - now))
