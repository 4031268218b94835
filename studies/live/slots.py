"""An endpoint's limit on calls at once, kept in the database so that it holds over all runs and workers."""

from django.db import IntegrityError, transaction

from jobs.leases import Run
from jobs.models import Job
from studies.models import Endpoint, Slot


def take_slot(run: Run, endpoint_id: int) -> Slot | None:
    """None if all are taken. Delete the slot to give it back."""
    limit = Endpoint.objects.filter(pk=endpoint_id).values_list("concurrency", flat=True).first() or 0
    slots = Slot.objects.filter(endpoint=endpoint_id)
    leases = Job.objects.filter(state=Job.State.RUNNING, lease__isnull=False).values("lease")
    taken = set(slots.filter(lease__in=leases).values_list("number", flat=True))
    if len(taken) >= limit or run.job.lease is None:
        return None
    first_free = min(set(range(limit)) - taken)
    try:
        with transaction.atomic():
            slots.exclude(lease__in=leases).delete()
            return slots.create(endpoint_id=endpoint_id, number=first_free, lease=run.job.lease)
    except IntegrityError:
        return None
