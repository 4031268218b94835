"""How background work is going, for the status page and for metrics."""

from dataclasses import dataclass

from django.db.models import Count, Min, Q
from django.utils import timezone

from jobs.leases import recent_heartbeats
from jobs.models import Job
from jobs.registry import Queue

SLOW_SECONDS = 60


@dataclass(frozen=True)
class QueueHealth:
    name: str
    workers: int
    waiting: int
    running: int
    failed: int  # In the week for which finished jobs are kept.
    lag_seconds: float  # How long the oldest due job has waited.


@dataclass(frozen=True)
class Health:
    queues: list[QueueHealth]
    sweepers: int

    @property
    def problems(self) -> list[str]:
        found = [f"No worker is taking {queue.name} jobs." for queue in self.queues if not queue.workers]
        found += [
            f"{queue.name.title()} jobs are falling behind."
            for queue in self.queues
            if queue.lag_seconds > SLOW_SECONDS
        ]
        if not self.sweepers:
            found.append("No scheduler is running, so lost jobs are not restarted.")
        return found


def check_health() -> Health:
    now = timezone.now()
    heard = list(recent_heartbeats().values_list("queues", flat=True))
    # A job that waits behind its running twin is not late.
    running_keys = Job.objects.filter(state=Job.State.RUNNING).values("key")
    due = Q(state=Job.State.QUEUED, run_after__lte=now) & ~Q(key__in=running_keys)
    queues = []
    for name in Queue:
        counts = Job.objects.filter(queue=name.value).aggregate(
            waiting=Count("pk", filter=Q(state=Job.State.QUEUED)),
            running=Count("pk", filter=Q(state=Job.State.RUNNING)),
            failed=Count("pk", filter=Q(state=Job.State.FAILED)),
            oldest=Min("run_after", filter=due),
        )
        oldest = counts.pop("oldest") or now
        lag = (now - oldest).total_seconds()
        workers = sum(name in queues_taken for queues_taken in heard)
        queues.append(QueueHealth(name.value, workers, lag_seconds=lag, **counts))
    return Health(queues, sweepers=heard.count([]))
