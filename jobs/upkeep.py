"""Sweeps that bring back whatever a crash or a broker lost."""

from datetime import timedelta
from itertools import chain

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone

from jobs import broker
from jobs.deleting import deletions
from jobs.models import Heartbeat, Job
from jobs.registry import sweep
from jobs.scrubbing import scrub_log
from jobs.turns import write_in_turns

MAX_ATTEMPTS = 5
RESEND_AFTER = timedelta(seconds=10)
KEEP_FINISHED = timedelta(days=7)
PRUNED_A_SWEEP = 20_000  # The other sweeps wait meanwhile.


@sweep(every_seconds=2)
def reclaim_lapsed_jobs() -> None:
    now = timezone.now()
    lapsed = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=now)
    for job in lapsed.all():
        row = lapsed.filter(pk=job.pk, lease=job.lease)
        if job.stop_requested:
            row.update(state=Job.State.CANCELLED, finished_at=now)
        elif job.attempts >= MAX_ATTEMPTS:
            row.update(state=Job.State.FAILED, finished_at=now, message=f"Its worker died {job.attempts} times.")
        else:
            try:
                with transaction.atomic():
                    row.update(state=Job.State.QUEUED, lease=None, sent_at=None)
            except IntegrityError:
                row.update(state=Job.State.CANCELLED, finished_at=now, message="A newer job took over.")


@sweep(every_seconds=2)
def send_waiting_jobs() -> None:
    now = timezone.now()
    due = Job.objects.filter(state=Job.State.QUEUED, run_after__lte=now)
    unsent_or_lost = Q(sent_at=None) | Q(sent_at__lt=now - RESEND_AFTER)
    running_keys = Job.objects.filter(state=Job.State.RUNNING).values("key")
    waiting = due.filter(unsent_or_lost).exclude(key__in=running_keys)
    for job in waiting.order_by("pk")[:500]:
        broker.send(job)


@sweep(every_seconds=60)
def prune_jobs() -> None:
    now = timezone.now()
    old = Job.objects.filter(finished_at__lt=now - KEEP_FINISHED)
    # Nobody comes back to look at a job that went well and had nothing to say, and rankings make thousands.
    silent = Job.objects.filter(state=Job.State.DONE, total=0, result__isnull=True)
    silent = silent.filter(finished_at__lt=now - timedelta(minutes=10))
    write_in_turns(lambda: chain(deletions(old), deletions(silent)), until=lambda rows: rows >= PRUNED_A_SWEEP)
    Heartbeat.objects.filter(seen_at__lt=now - timedelta(hours=1)).delete()
    broker.prune_delivered()
    scrub_log()
