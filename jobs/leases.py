"""A running job holds a lease that its process renews. When the process dies, the lease lapses."""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from jobs.connections import recycle_connection
from jobs.models import Heartbeat, Job

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
RENEW_EVERY_SECONDS = 4


@dataclass
class Run:
    """A handler's hold on its job."""

    job: Job
    _stop: threading.Event = field(default_factory=threading.Event)

    @property
    def row(self) -> QuerySet[Job]:
        """The job's row, for as long as this run holds the lease."""
        return Job.objects.filter(pk=self.job.pk, lease=self.job.lease, state=Job.State.RUNNING)

    def should_stop(self) -> bool:
        """True once the job is cancelled or another worker has taken it over. Cheap, and safe in any thread."""
        return self._stop.is_set()

    def report(self, done: int, total: int, message: str = "") -> None:
        self.row.update(done=done, total=total, message=message)


def claim(job_id: int) -> Run | None:
    """Take the job, unless someone else has, or a job with the same key is still running."""
    lease = uuid.uuid4()
    try:
        with transaction.atomic():
            Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
                state=Job.State.RUNNING, lease=lease, lease_until=timezone.now() + LEASE, attempts=F("attempts") + 1
            )
    except IntegrityError:
        return None
    job = Job.objects.filter(pk=job_id, lease=lease).first()
    return Run(job) if job else None


def beat(queues: Sequence[str] = ()) -> None:
    name = f"{socket.gethostname()}:{os.getpid()}"
    Heartbeat.objects.bulk_create(
        [Heartbeat(name=name, queues=list(queues), seen_at=timezone.now())],
        update_conflicts=True,
        unique_fields=["name"],
        update_fields=["seen_at"],
    )


def recent_heartbeats() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen_at__gt=timezone.now() - LEASE)


def has_worker(queue: str) -> bool:
    return any(queue in queues for queues in recent_heartbeats().values_list("queues", flat=True))


class LeaseRenewer:
    """One thread in a worker that renews all its leases and passes on requests to stop."""

    def __init__(self) -> None:
        self._runs: dict[uuid.UUID | None, Run] = {}

    def start(self, *, queues: Sequence[str]) -> None:
        threading.Thread(target=self._keep, args=(queues,), daemon=True).start()

    @contextmanager
    def holding(self, run: Run) -> Iterator[None]:
        self._runs[run.job.lease] = run
        try:
            yield
        finally:
            del self._runs[run.job.lease]

    def check(self, *, renew: bool) -> None:
        runs = self._runs.copy()
        if not runs:
            return
        held = Job.objects.filter(state=Job.State.RUNNING, lease__in=runs)
        if renew:
            held.update(lease_until=timezone.now() + LEASE)
        wanted = set(held.filter(stop_requested=False).values_list("lease", flat=True))
        for lease in runs.keys() - wanted:
            runs[lease]._stop.set()

    def _keep(self, queues: Sequence[str]) -> None:
        next_renewal = 0.0
        while True:
            try:
                renew = time.monotonic() >= next_renewal
                self.check(renew=renew)
                if renew:
                    beat(queues)
                    next_renewal = time.monotonic() + RENEW_EVERY_SECONDS
            except Exception as error:  # If this thread ended, every job of the worker would lapse.
                logger.warning("Leases could not be renewed (%s).", type(error).__name__)
            recycle_connection()
            time.sleep(0.5)


lease_renewer = LeaseRenewer()
