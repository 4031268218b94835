"""Asking for background work, and asking it to stop."""

from datetime import timedelta
from functools import partial
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from jobs import broker
from jobs.models import Job
from jobs.registry import Kind


def job_key(kind: Kind, subject: object) -> str:
    return f"{kind.name}:{subject}"


def enqueue(kind: Kind, subject: object, *, delay_seconds: float = 0, **arguments: Any) -> Job:
    """Queue a job for `subject` (usually an id), or return the one that already waits for it.

    Arguments are stored as JSON: pass ids, never anyone's text. A delayed job is sent by the sweeper.
    """
    key = job_key(kind, subject)
    while True:
        waiting = Job.objects.filter(key=key, state=Job.State.QUEUED).first()
        if waiting:
            return waiting
        run_after = timezone.now() + timedelta(seconds=delay_seconds)
        try:
            with transaction.atomic():
                job = Job.objects.create(
                    kind=kind.name, key=key, queue=kind.queue.value, arguments=arguments, run_after=run_after
                )
        except IntegrityError:
            continue  # Someone else has just queued it.
        if not delay_seconds:
            transaction.on_commit(partial(_send_unless_blocked, job), robust=True)
        return job


def _send_unless_blocked(job: Job) -> None:
    """Behind a running twin, a job is sent when that one ends."""
    if not Job.objects.filter(key=job.key, state=Job.State.RUNNING).exists():
        broker.send(job)


def latest_job(kind: Kind, subject: object) -> Job | None:
    return Job.objects.filter(key=job_key(kind, subject)).order_by("-pk").first()


def cancel(kind: Kind, subject: object) -> None:
    """Drop the waiting job, and ask the running one to stop, which it notices within about a second."""
    _stop(Job.objects.filter(key=job_key(kind, subject)))


def cancel_job(job: Job) -> None:
    """This one alone, and nothing if it is over."""
    _stop(Job.objects.filter(pk=job.pk))


def cancel_jobs_given(**arguments: int) -> None:
    """Those of any kind that were queued with these arguments."""
    _stop(Job.objects.filter(**{f"arguments__{name}": value for name, value in arguments.items()}))


def _stop(jobs: QuerySet[Job]) -> None:
    jobs.filter(state=Job.State.QUEUED).update(
        state=Job.State.CANCELLED, stop_requested=True, finished_at=timezone.now()
    )
    jobs.filter(state=Job.State.RUNNING).update(stop_requested=True)
