"""How long a job that comes again and again rests between runs, so that it leaves the processor to people."""

import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from jobs.connections import release_connection
from jobs.isolation import in_worker
from jobs.models import Job
from jobs.queueing import enqueue, latest_job
from jobs.registry import Kind

REST_FACTOR = 3  # A slow job rests this many times as long as it ran, and so takes a quarter of a core.
RETRY_FAILED_AFTER = timedelta(minutes=1)
LONGEST_REST = timedelta(minutes=8)
LEAST_DELAY_SECONDS = 1.0
LEAST_REST_SECONDS = 0.25
SLOW_SECONDS = 1.5


def enqueue_after_rest(kind: Kind, subject: object, **arguments: Any) -> None:
    """Queue a slow job for when it has rested from its last run, unless one is waiting or running."""
    last = latest_job(kind, subject)
    if last and last.is_active:
        return
    delay = max(LEAST_DELAY_SECONDS, _seconds_until_rested(last))
    enqueue(kind, subject, delay_seconds=delay, **arguments)


def _seconds_until_rested(job: Job | None) -> float:
    if not job or not job.finished_at:
        return 0
    started_at = job.sent_at or job.finished_at
    rest = min(REST_FACTOR * (job.finished_at - started_at), LONGEST_REST)
    if job.state == Job.State.FAILED:
        rest = max(rest, RETRY_FAILED_AFTER)
    return (job.finished_at + rest - timezone.now()).total_seconds()


def enqueue_if_idle(kind: Kind, subject: object, **arguments: Any) -> None:
    """Queue a quick job now, unless one is waiting or running, or has only just failed."""
    last = latest_job(kind, subject)
    if last and (last.is_active or _has_just_failed(last)):
        return
    enqueue(kind, subject, **arguments)


def _has_just_failed(job: Job) -> bool:
    return job.state == Job.State.FAILED and job.created_at > timezone.now() - RETRY_FAILED_AFTER


@dataclass
class Pace:
    """The rest of a quick job. It sleeps in its worker, because the sweeper would send a delayed job too late."""

    last_run_seconds: float = 0.0
    rest_seconds: float = 0.0

    def record_run(self, seconds: float, *, is_crowded: bool) -> None:
        """A long rest is earned by slow runs, or by a crowd of people who need the processor more."""
        usual = min(seconds, self.last_run_seconds)  # One slow run, as after an import, earns no long rest.
        self.last_run_seconds = seconds
        self.rest_seconds = LEAST_REST_SECONDS
        if is_crowded or usual > SLOW_SECONDS:
            self.rest_seconds = max(LEAST_REST_SECONDS, REST_FACTOR * usual)

    def rest(self, *, since: datetime) -> bool:
        """Sleep through what is left of the rest that began at `since`. Returns whether any was left."""
        rested = max(0, (timezone.now() - since).total_seconds())
        if not in_worker() or rested >= self.rest_seconds:
            return False
        release_connection()
        time.sleep(self.rest_seconds - rested)
        return True
