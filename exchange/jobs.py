"""Large imports run as jobs, and uploads that nobody confirmed are swept away."""

from datetime import timedelta

from django.utils import timezone

from exchange.importing.uploads.files import discard
from exchange.models import Upload
from jobs.registry import Queue, register_kind, sweep

PROCESS = register_kind(
    "exchange.process", handler="exchange.importing.uploads.processing.process_as_job", queue=Queue.BULK
)
KEEP_UPLOADS = timedelta(days=1)


@sweep(every_seconds=600)
def discard_old_uploads() -> None:
    old = Upload.objects.filter(created_at__lt=timezone.now() - KEEP_UPLOADS)
    for upload in old.only("pk"):
        discard(upload)
    old.delete()
