"""Large imports run as jobs, and what should not be kept is swept away."""

from datetime import timedelta

from django.utils import timezone

from exchange.editor.traces import forget_errors_of_overlapping_runs
from exchange.importing.uploads.files import discard
from exchange.models import Upload
from jobs.pacing import enqueue_if_idle
from jobs.registry import Queue, register_kind, sweep
from studies.models import Batch

PROCESS = register_kind(
    "exchange.process", handler="exchange.importing.uploads.processing.process_as_job", queue=Queue.BULK
)
FINISH_UNDOING = register_kind(
    "exchange.undo", handler="exchange.importing.storing.undoing.finish_abandoned", queue=Queue.BULK
)
KEEP_UPLOADS = timedelta(days=1)

sweep(every_seconds=60)(forget_errors_of_overlapping_runs)


@sweep(every_seconds=60)
def resume_undoing() -> None:
    if Batch.objects.left_half_undone().exists():
        enqueue_if_idle(FINISH_UNDOING, "all")


@sweep(every_seconds=600)
def discard_old_uploads() -> None:
    old = Upload.objects.filter(created_at__lt=timezone.now() - KEEP_UPLOADS)
    for upload in old.only("pk"):
        discard(upload)
    old.delete()
