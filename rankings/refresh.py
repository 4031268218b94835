"""The quick job: fit again, and store the team's ranking and those of the people whose votes have changed."""

import time
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import Max

from jobs.leases import Run
from jobs.pacing import Pace
from rankings.jobs import request_analysis
from rankings.loading import Votes, tabulate, with_head_start
from rankings.models import Snapshot, Standing
from rankings.priorities import chosen_ballots
from rankings.standings import pooled_results, store_priorities, store_rows, team_standing
from rankings.stats.classic import classic
from rankings.stats.fitting import MOST_PASSES
from rankings.stats.plain import to_plain
from rankings.stats.pooling import PooledFit, fit_pooled
from rankings.stored import Json, TeamStanding
from rankings.storing import storing_results
from rankings.vote_rows import VoteRows, current_rows
from studies.models import Study

STUDIES_REMEMBERED = 8
CROWD = 25  # People who have voted since the last refit. Their next pairs need the processor more.
VOTES_PASSED_OVER = 600_000  # By all the passes of one refit, which then takes under half a second.
LEAST_PASSES = 4


@dataclass
class Memory:
    """What this process keeps of a study between runs. It saves time, and is never trusted."""

    rows: VoteRows | None = None
    warm_start: dict[str, Any] | None = None
    pace: Pace = field(default_factory=Pace)


@lru_cache(STUDIES_REMEMBERED)
def memory_of(study_id: int, created_at: datetime, oldest_valid_revision: int) -> Memory:
    """The date and the revision tell a study from what had its id before a backup was restored."""
    return Memory()


def refresh(run: Run, study_id: int) -> None:
    study = _if_behind(study_id)
    if not study:
        return
    memory = memory_of(study.pk, study.created_at, study.oldest_valid_revision)
    if memory.pace.rest(since=_last_snapshot_at(study)):
        study = _if_behind(study_id)
        if not study:
            return
    started = time.monotonic()  # By the clock, which counts the database's work too.
    # The revision was read before the votes, so a snapshot never claims more than it covers.
    memory.rows = current_rows(study, memory.rows)
    votes = with_head_start(study, tabulate(study, memory.rows))
    passes = _passes_allowed(len(votes.table)) if memory.warm_start else MOST_PASSES
    fit = fit_pooled(votes.table, excluded=votes.excluded, warm_start=memory.warm_start, most_passes=passes)
    if run.should_stop():
        return
    changed = _store_changed_standings(study, votes, fit)
    priorities, first_pairs = chosen_ballots(study, fit, changed & votes.members)
    store_priorities(study.pk, study.revision, priorities)
    store_snapshot(study, team_standing(fit), first_pairs)
    memory.warm_start = fit.warm_start() if len(fit.table) else None
    memory.pace.record_run(time.monotonic() - started, is_crowded=len(changed) > CROWD)
    request_analysis(study_id)


def _passes_allowed(votes: int) -> int:
    """Someone on the edge of being an outlier can creep for many. The next run goes on from here anyway."""
    return min(max(VOTES_PASSED_OVER // max(votes, 1), LEAST_PASSES), MOST_PASSES)


def _last_snapshot_at(study: Study) -> datetime:
    """By whichever worker, or two would take turns and never rest."""
    return study.snapshots.aggregate(last=Max("created_at", default=study.created_at))["last"]


def _if_behind(study_id: int) -> Study | None:
    study = Study.objects.filter(pk=study_id).first()
    return study if study and not study.snapshots.filter(revision__gte=study.revision).exists() else None


def _store_changed_standings(study: Study, votes: Votes, fit: PooledFit) -> set[str]:
    """The analysis job follows every refresh, and catches up with others' votes, groups and the head start."""
    table = votes.table
    rows = {voter: own for voter, own in zip(table.voters, table.rows_by_voter(), strict=True) if len(own)}
    marks = votes.ids * (1 + table.a + 2 * table.b).astype(np.int64)
    prints = {voter: f"{len(own)}:{marks[own].sum()}:{voter in votes.excluded}" for voter, own in rows.items()}
    standings = Standing.objects.filter(voter__study=study)
    stored = {str(pk): fingerprint for pk, fingerprint in standings.values_list("pk", "fingerprint")}
    changed = {voter for voter in rows if prints[voter] != stored.get(voter)}
    fields = {}
    for voter, standing in pooled_results(fit, changed).items():
        figures = classic(table, rows[voter])
        fields[voter] = {"fingerprint": prints[voter], "result": to_plain(standing), "classic": to_plain(figures)}
    store_rows(Standing, study.pk, study.revision, fields)
    for voter in stored.keys() - rows.keys():
        with storing_results(study.pk, study.revision) as is_valid:
            if is_valid:
                Standing.objects.filter(pk=int(voter), revision__lte=study.revision).delete()
    return changed


def store_snapshot(study: Study, team: TeamStanding, first_pairs: Json) -> None:
    """Only the latest revision is kept, whichever worker finishes last."""
    with storing_results(study.pk, study.revision) as is_valid:
        if not is_valid:
            return
        snapshot = Snapshot(study=study, revision=study.revision, team=to_plain(team), first_pairs=first_pairs)
        Snapshot.objects.bulk_create([snapshot], ignore_conflicts=True)
        latest = study.snapshots.order_by("-revision").values("revision")[:1]
        study.snapshots.filter(revision__lt=latest).only("pk").delete()
