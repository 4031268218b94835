"""The job that fills in frozen reports. Every figure in one comes from the same reading of the votes."""

import numpy as np
from django.db import transaction
from django.utils import timezone

from jobs.isolation import compute
from jobs.leases import Run
from rankings.analysis.evidence import Evidence, gather_evidence
from rankings.analysis.job import run_parts
from rankings.loading import is_heavy
from rankings.models import FrozenReport, FrozenStanding
from rankings.standings import Json, pooled_results
from rankings.stats.classic import classic
from rankings.stats.plain import to_plain
from rankings.stats.results import team_result
from reports.sharing.records import records_of
from studies.access import people_in
from studies.models import Study
from voting.models import Choice


def freeze(run: Run, study_id: int) -> None:
    waiting = list(FrozenReport.objects.filter(study=study_id, frozen_at=None).select_related("study", "voter"))
    if waiting and (found := compute(f"{__name__}.find_everything", study_id, heavy=is_heavy(waiting[0].study))):
        for record in waiting:
            _fill(record, found)


def find_everything(study_id: int) -> Json | None:
    if not (study := Study.objects.filter(pk=study_id).first()):
        return None
    evidence = gather_evidence(study)
    fit, table = evidence.fit, evidence.votes.table
    team_parts, people_parts = run_parts(evidence)
    rows = dict(zip(table.voters, table.rows_by_voter(), strict=True))
    people = {
        voter: {
            "result": result,
            "classic": to_plain(classic(table, rows[voter])),
            "parts": people_parts.get(voter, {}),
        }
        for voter, result in pooled_results(fit, evidence.voted).items()
    }
    contestants = study.contestants.shared()
    content = {
        "name": study.name,
        "target_votes": study.target_votes,
        "contestants": [[each.pk, each.name, each.position, bool(each.retired_at)] for each in contestants],
        "topics": list(study.topics.values_list("pk", "name")),
        "invited": list(people_in(study).values_list("pk", flat=True)),
        "excluded": sorted(map(int, evidence.votes.excluded)),
        "team": to_plain(team_result(fit)) | {"classic": to_plain(classic(fit.table))},
        "parts": team_parts,
    }
    return {"revision": study.revision, "content": content, "people": people, "ledger": _ledger(evidence)}


def _ledger(evidence: Evidence) -> list[list]:
    """The rows of FrozenReport.ledger."""
    table, excluded = evidence.votes.table, evidence.votes.excluded
    keys = dict(evidence.study.votes.values_list("pk", "key"))
    kinds = [table.both_bad, table.score == 1, table.score == 0]
    choices = np.select(kinds, [Choice.BOTH_BAD.value, Choice.LEFT.value, Choice.RIGHT.value], Choice.TIE.value)
    columns = (each.tolist() for each in (evidence.votes.ids, table.voter, table.a, table.b, choices))
    voters, models = table.voters, [int(model) for model in table.models]
    return [
        [keys.get(pk, ""), int(voters[voter]), models[a], models[b], choice, voters[voter] not in excluded]
        for pk, voter, a, b, choice in zip(*columns, strict=True)
    ]


def _fill(record: FrozenReport, found: Json) -> None:
    people, ledger = found["people"], found["ledger"]
    if record.voter_id:  # An excluded voter's votes still count in their own report.
        people = {voter: fields for voter, fields in people.items() if int(voter) == record.voter_id}
        ledger = [[*row[:-1], True] for row in ledger if row[1] == record.voter_id]
    earlier = records_of(record.study, record.voter).filter(pk__lt=record.pk).values_list("ledger", flat=True).first()
    now, before = ({row[0] for row in rows if row[-1]} for rows in (ledger, earlier or ()))
    used = sum(row[-1] for row in ledger)
    counts = {"used": used, "excluded": len(ledger) - used, "added": len(now - before), "dropped": len(before - now)}
    fields = {"revision": found["revision"], "content": found["content"], "ledger": ledger, "counts": counts}
    with transaction.atomic():
        if FrozenReport.objects.filter(pk=record.pk, frozen_at=None).update(frozen_at=timezone.now(), **fields):
            FrozenStanding.objects.bulk_create(
                FrozenStanding(report=record, voter_number=int(voter), **each) for voter, each in people.items()
            )
