"""The files that a request brings or names."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile

from accounts.access import Request
from accounts.limits import TooManyRequests
from accounts.models import Person
from jobs.refusals import Refusal
from studies.files.access import find_files
from studies.files.attaching import check_count, check_files
from studies.files.staging import discard_unsent, stage_file, wait_until_read
from studies.models import Attachment, Study

CHECK_FIRST = "Check what was read from your files, then send the form again."
BUSY = "Palate is reading the files of other requests. Send one at a time, and try this one again shortly."

# Each holds one of a web process's threads, of which there may be only four. Voters need the others.
_waiting_requests = threading.BoundedSemaphore(2)


def _wait_for(files: Sequence[Attachment]) -> None:
    if not any(file.state == Attachment.State.READING for file in files):
        return
    if not _waiting_requests.acquire(blocking=False):
        raise TooManyRequests(BUSY)
    try:
        wait_until_read(files)
    finally:
        _waiting_requests.release()


@contextmanager
def received_files(uploads: Sequence[UploadedFile], *, study: Study, by: Person) -> Iterator[list[Attachment]]:
    """For a script, which sends files together with their message. Those that end up on no prompt are not kept."""
    check_count(len(uploads))
    files: list[Attachment] = []
    try:
        for upload in uploads:
            files.append(stage_file(upload, study=study, by=by))
        _wait_for(files)
        check_files(files)
        yield files
    finally:
        discard_unsent(files)


class PickedFiles:
    """What a form with templates/studies/files/picker.html was sent with. Give `files` back to that template."""

    def __init__(self, request: Request, study: Study) -> None:
        self.files: list[Attachment] = []
        self._problem: Exception | None = None
        uploads = request.FILES.getlist("files")  # Only from a browser without scripts.
        sent_at_once = request.FILES.getlist("file")[:1]  # The field of version 1, which asks for no second look.
        dropped = request.POST.getlist("dropped")
        named = [file_id for file_id in request.POST.getlist("attached") if file_id not in dropped]
        try:
            self.files = find_files(request.user, named)
            check_count(len(self.files) + len(uploads + sent_at_once))
            for upload in uploads + sent_at_once:
                self.files.append(stage_file(upload, study=study, by=request.user))
        except (ValidationError, Refusal) as problem:
            self._problem = problem
        with suppress(TooManyRequests):  # The form then comes back with files that are still being read.
            _wait_for(self.files)
        if uploads and not self._problem:
            self._problem = ValidationError(CHECK_FIRST)

    def checked(self) -> list[Attachment]:
        """Raises ValidationError or Refusal unless the person has seen them all, and they can be sent."""
        check_files(self.files)
        if self._problem:
            raise self._problem
        return self.files
