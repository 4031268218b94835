"""Previewing or importing an upload: at once if it is small, else as a job."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from exchange.importing.storing.bundles import Stored, store_bundle
from exchange.importing.storing.planning import ImportPlan
from exchange.importing.uploads.files import drop_files, on_disk
from exchange.importing.uploads.previews import files_despite, preview_of, report_of, report_of_failure
from exchange.jobs import PROCESS
from exchange.models import Chunk, Upload
from exchange.readers import Bundle, Options, ReadError, read_files
from jobs.leases import LEASE, Run
from jobs.models import Job
from jobs.queueing import enqueue, latest_job

State = Upload.State


class Abandoned(Exception):
    """The upload was discarded, or another run has dealt with it."""


def start(upload: Upload, *, confirmed: bool) -> None:
    """Preview a new upload or, if it is `confirmed` already, import it."""
    _begin(upload, [State.READING], State.IMPORTING if confirmed else State.READING)


def preview_again(upload: Upload) -> None:
    """With the settings that `upload` now has."""
    _begin(upload, [State.READY, State.FAILED], State.READING)


def confirm(upload: Upload) -> None:
    """Safe to repeat. An upload that has failed stays so."""
    if upload.state == State.READING:
        raise ValidationError("The files are still being read.")
    _begin(upload, [State.READY], State.IMPORTING)


def _begin(upload: Upload, before: list[Upload.State], state: Upload.State) -> None:
    with transaction.atomic():
        moved = Upload.objects.filter(pk=upload.pk, state__in=before).update(state=state, settings=upload.settings)
        if moved and upload.is_large:
            enqueue(PROCESS, upload.pk, upload_id=str(upload.pk))
    if moved and not upload.is_large:
        upload.state = state
        try:
            _process(upload, None)
        except BaseException:
            _fail(upload, "Something went wrong, and nothing was imported. Try again.")
            raise
    upload.refresh_from_db()


def job_of(upload: Upload) -> Job | None:
    """The job at work on the upload. If that job has died, the upload fails with it."""
    job = latest_job(PROCESS, upload.pk) if upload.is_busy else None
    if job and job.state == Job.State.FAILED:
        _fail(upload, f"Nothing was imported. {job.message}")
        upload.refresh_from_db()
    return job if job and job.is_active else None


def process_as_job(run: Run, upload_id: str) -> None:
    upload = Upload.objects.filter(pk=upload_id).first()
    if upload and upload.is_busy:
        _process(upload, run)


def _fail(upload: Upload, message: str) -> None:
    Upload.objects.filter(pk=upload.pk, state=upload.state).update(state=State.FAILED, report={"error": message})


def _settle(upload: Upload, state: Upload.State, report: dict[str, Any]) -> None:
    if not Upload.objects.filter(pk=upload.pk, state=upload.state).update(state=state, report=report):
        raise Abandoned


def _options_of(upload: Upload) -> Options:
    by_file = {name: Options(**own) for name, own in upload.settings.get("files", {}).items()}
    return Options(**upload.settings | {"files": by_file})


def _process(upload: Upload, run: Run | None) -> None:
    options = _options_of(upload)
    progress = _reporter(run) if run else None
    with suppress(Abandoned, Chunk.DoesNotExist), on_disk(upload) as sources:
        try:
            bundle = read_files(sources, replace(options, progress=progress))
        except ReadError as error:
            _settle(upload, State.FAILED, report_of_failure(error, files_despite(error, sources, options)))
            return
        try:
            _use(upload, bundle, run)
        except ReadError as error:
            _settle(upload, State.FAILED, report_of_failure(error, bundle.files))


def _use(upload: Upload, bundle: Bundle, run: Run | None) -> None:
    def mark_done(stored: Stored) -> None:
        _settle(upload, State.DONE, report_of(bundle, stored, done=True))
        if run:  # On SQLite nothing else could renew the lease while this transaction had the lock.
            run.row.update(lease_until=timezone.now() + LEASE)

    if run:
        run.report(0, 0, "Comparing with the study" if upload.state == State.READING else "Storing")
    if upload.state == State.READING:
        _settle(upload, State.READY, preview_of(bundle, ImportPlan(upload.study_id, bundle)))
    else:
        store_bundle(upload.study, bundle, name=str(upload), by=upload.created_by, before_commit=mark_done)
        drop_files(upload)


def _reporter(run: Run) -> Callable[[int, int], None]:
    reported_at = 0.0

    def report(done: int, total: int) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > 0.5:
            reported_at = time.monotonic()
            run.report(done, total, "Reading")

    return report
