"""A file between its upload and the message that it is sent with. Only its uploader can see it there."""

import hashlib
import threading
import time
from collections.abc import Iterator, Sequence
from datetime import timedelta
from mmap import mmap
from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import BinaryField, QuerySet
from django.db.models.functions import Length, Substr
from django.utils import timezone

from accounts.limits import TooManyRequests, throttle
from accounts.models import Person
from jobs.connections import recycle_connection, release_connection
from jobs.leases import Run, has_worker
from jobs.queueing import enqueue
from jobs.registry import Queue, register_kind
from studies.files.attaching import delete_files
from studies.files.reading import limits
from studies.files.reading.results import Content, ReadFile, UnreadableFile
from studies.files.reading.uploads import is_quick_to_read, read_upload
from studies.models import Attachment, Study

READ_FILE = register_kind("file.read", handler="studies.files.staging.read_staged_file", queue=Queue.LIVE)

KEPT_UNSENT = timedelta(days=1)
MOST_UNSENT = 40  # For each person. The oldest give way.
MOST_BEING_READ = 20
UPLOADS_A_MINUTE = 120
WAIT_FOR_WORKER = timedelta(seconds=30)  # One may be starting.
LONGEST_WAIT = timedelta(minutes=2)  # With the files that are ahead in its queue.
POLL_SECONDS = 0.1
PIECE_BYTES = 2**20

NO_WORKER = "{name} cannot be read, since Palate’s background worker is not running. If this lasts, tell an admin."
TOOK_TOO_LONG = "{name} could not be read in time, since Palate is busy. Attach it again in a minute."

_RESULTS = ("state", "text", "media_type", "extent", "note", "digest")
_turns = threading.BoundedSemaphore(limits.CHILDREN)


def stage_file(upload: UploadedFile, *, study: Study, by: Person) -> Attachment:
    """Plain text is read at once. Anything else is left to a worker."""
    name = tidy_name(upload.name or "")
    throttle(by, "files", per_minute=UPLOADS_A_MINUTE)
    data = upload.read(limits.FILE_MB * 2**20 + 1)  # Enough for the reader to refuse it.
    file = Attachment(uploader=by, study=study, name=name)
    if is_quick_to_read(name, data):
        _read_into(file, data)
    else:
        file.content = data
    _store(file, by)
    return file


def tidy_name(name: str) -> str:
    """On one line, and shortened in the middle so that its ending stays."""
    printable = "".join(character if character.isprintable() else " " for character in name)
    name = " ".join(printable.split()) or "File"
    return name if len(name) <= 200 else f"{name[:180]}…{name[-19:]}"


@transaction.atomic
def _store(file: Attachment, by: Person) -> None:
    unsent = Attachment.objects.filter(uploader=by, prompt=None)
    is_for_worker = file.state == Attachment.State.READING
    if is_for_worker and unsent.filter(state=Attachment.State.READING).count() >= MOST_BEING_READ:
        raise TooManyRequests(f"{MOST_BEING_READ} of your files are still being read. Wait for those first.")
    oldest = unsent.order_by("-created_at").values_list("pk", flat=True)[MOST_UNSENT - 1 :]
    delete_files(unsent.filter(pk__in=list(oldest)))
    file.save()
    if is_for_worker:
        enqueue(READ_FILE, file.pk, file_id=str(file.pk))


def read_staged_file(run: Run, file_id: str) -> None:
    """A file stays in the database until its turn, or twenty that wait would take a worker past 1 GB."""
    waiting = Attachment.objects.filter(pk=UUID(file_id), state=Attachment.State.READING)
    release_connection()
    if not _turns.acquire(timeout=limits.WAIT_SECONDS):
        if file := waiting.defer("content").first():
            _give_up(file, TOOK_TOO_LONG)
        return
    try:
        _read_waiting(waiting)
    finally:
        _turns.release()


def _read_waiting(waiting: QuerySet[Attachment]) -> None:
    file = waiting.defer("content").annotate(size=Length("content")).first()
    if not file:
        return
    # Mapped memory goes back to the system. The allocator would keep as much for each of the worker's threads.
    with mmap(-1, file.size) as data:
        for piece in _pieces_of(waiting, file.size):
            data.write(piece)
        release_connection()
        _read_into(file, data)
    results = {field: getattr(file, field) for field in _RESULTS}
    waiting.update(content=file.content, **results)  # It may have been removed meanwhile.


def _pieces_of(waiting: QuerySet[Attachment], size: int) -> Iterator[bytes]:
    """Each connection to PostgreSQL keeps a buffer as large as the largest row that it has had."""
    for start in range(0, size, PIECE_BYTES):
        piece = Substr("content", start + 1, PIECE_BYTES, output_field=BinaryField())
        yield from waiting.values_list(piece, flat=True)


def _read_into(file: Attachment, data: Content) -> None:
    try:
        fill_in(file, read_upload(file.name, data))
    except UnreadableFile as refusal:
        file.state = Attachment.State.FAILED
        file.content = b""
        file.note = str(refusal)


def fill_in(file: Attachment, read: ReadFile) -> None:
    file.state = Attachment.State.READY
    file.text = read.text
    file.content = read.picture
    file.media_type = read.media_type
    file.extent = read.extent
    file.note = read.note
    file.digest = hashlib.sha256(read.picture or read.text.encode()).hexdigest()[:32]


def wait_until_read(files: Sequence[Attachment]) -> None:
    """For a request that brings its files along. Never call it in a transaction, which a worker would wait for."""
    for file in files:
        while file.state == Attachment.State.READING:
            recycle_connection()
            time.sleep(POLL_SECONDS)
            give_up_if_overdue(file)
            file.refresh_from_db(fields=_RESULTS)


def give_up_if_overdue(file: Attachment) -> None:
    if file.state == Attachment.State.READING and (reason := _reason_to_give_up(file)):
        _give_up(file, reason)
        file.refresh_from_db(fields=_RESULTS)


def _give_up(file: Attachment, reason: str) -> None:
    waiting = Attachment.objects.filter(pk=file.pk, state=Attachment.State.READING)
    waiting.update(state=Attachment.State.FAILED, content=b"", note=reason.format(name=file.name))


def _reason_to_give_up(file: Attachment) -> str:
    waited = timezone.now() - file.created_at
    if waited > WAIT_FOR_WORKER and not has_worker(Queue.LIVE):
        return NO_WORKER
    return TOOK_TOO_LONG if waited > LONGEST_WAIT else ""


def discard_unsent(files: Sequence[Attachment]) -> None:
    delete_files(Attachment.objects.filter(pk__in=[file.pk for file in files], prompt=None))


def forget_unsent_files() -> None:
    unsent = Attachment.objects.filter(prompt=None)
    being_read = unsent.filter(state=Attachment.State.READING, created_at__lt=timezone.now() - LONGEST_WAIT)
    for file in being_read.defer("content"):
        give_up_if_overdue(file)
    delete_files(unsent.filter(created_at__lt=timezone.now() - KEPT_UNSENT))
