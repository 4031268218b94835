from datetime import timedelta

import pytest
from django.utils import timezone

from jobs.models import Job
from jobs.pacing import Pace, enqueue_after_rest, enqueue_if_idle
from jobs.queueing import enqueue, latest_job
from jobs.registry import Kind, Queue

KIND = Kind("test.paced", handler="", queue=Queue.BULK)


def finish_a_run(*, state, seconds):
    now = timezone.now()
    enqueue(KIND, 1)
    Job.objects.update(state=state, sent_at=now - timedelta(seconds=seconds), finished_at=now)


@pytest.mark.parametrize(
    ("state", "seconds", "rest"),
    [("done", 0, 1), ("done", 10, 30), ("done", 3600, 480), ("failed", 1, 60)],
)
def test_a_slow_job_rests_by_how_its_last_run_went(db, state, seconds, rest):
    finish_a_run(state=state, seconds=seconds)
    ended_at = latest_job(KIND, 1).finished_at
    enqueue_after_rest(KIND, 1)
    assert rest - 0.1 < (latest_job(KIND, 1).run_after - ended_at).total_seconds() < rest + 5


@pytest.mark.parametrize(("state", "jobs"), [("done", 2), ("running", 1), ("failed", 1)])
def test_a_quick_job_is_queued_again_unless_it_is_running_or_has_just_failed(db, state, jobs):
    finish_a_run(state=state, seconds=1)
    enqueue_if_idle(KIND, 1)
    assert Job.objects.count() == jobs


@pytest.mark.parametrize(
    ("runs", "is_crowded", "rest"),
    [((1, 1), False, 0.25), ((1, 1), True, 3), ((8, 8), False, 24), ((0.5, 8), True, 1.5)],
)
def test_a_quick_job_rests_by_what_its_runs_usually_cost(runs, is_crowded, rest):
    pace = Pace()
    for seconds in runs:
        pace.record_run(seconds, is_crowded=is_crowded)
    assert pace.rest_seconds == rest
