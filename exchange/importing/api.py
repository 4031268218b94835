"""The API's routes for bringing files in."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, Schema, Status, UploadedFile
from ninja.pagination import paginate

from accounts.access import Request, require_admin
from exchange.importing.mapping import column_roles
from exchange.importing.remedies import IN_THE_API
from exchange.importing.samples import SamplePair
from exchange.importing.storing import undoing
from exchange.importing.uploads import processing
from exchange.importing.uploads.files import discard, keep
from exchange.importing.uploads.previews import with_remedies
from exchange.models import Upload
from exchange.readers import Code, Role
from studies.access import get_study_to_manage
from studies.api import Counts
from studies.models import Batch
from studies.schemas import NO_NUL, Pages

router = Router(tags=["Imports"])


class ImportIn(Schema):
    model: str = Field("", max_length=200, pattern=NO_NUL, description="The model that wrote the answers.")
    judge: str = Field("", max_length=200, pattern=NO_NUL, description="The votes are this model's verdicts.")
    people: bool = Field(False, description="The votes are people's, whatever they look like.")
    map: list[str] = Field([], max_length=1000, description=f"COLUMN=ROLE. Roles: {', '.join(Role)}.")
    encoding: str = Field("", max_length=40, pattern=NO_NUL, description="Such as cp1252, if it is guessed wrongly.")
    keep_exclusions: bool = Field(False, description="Voters whom the file marks as excluded are excluded here too.")
    fill_variables: bool = Field(
        False, description="Fill each {{name}} in a prompt from its row's column of that name."
    )
    prompts_from: str = Field(
        "", max_length=500, pattern=NO_NUL, description="The file whose prompts are meant, if several use the same ids."
    )
    dry_run: bool = Field(False, description="Only preview; the upload can then be confirmed for a day.")


class ColumnOut(Schema):
    name: str
    role: Role


class FileOut(Schema):
    name: str
    sheet: str
    format: str
    shape: str
    columns: list[ColumnOut]
    first_rows: list[list[str]]
    rows: int
    prompts: int
    answers: int
    votes: int
    needs_model: bool
    voters_unclear: bool
    encoding: str = Field("", description="What the text was read as. Empty for a workbook.")
    excluded_voters: int = Field(0, description="How many it marks as left out of the team's result.")
    left_behind: list[str] = Field([], description="What does not travel, if it is one of Palate's own exports.")
    variables: list[str] = Field([], description="The {{names}} in its prompts that match columns.")


class PromptFileOut(Schema):
    name: str = Field(description="A value for 'prompts_from'.")
    prompt_id: str
    prompt: str = Field(description="The start of the prompt that has this id there.")


class UploadOut(Schema):
    id: UUID
    state: Upload.State
    rows_read: int = Field(0, description="While a job reads it.")
    rows: int = 0
    error: str | None = None
    error_code: Code | None = None
    added: Counts | None = Field(None, description="What is new, or would be.")
    excluded: int = Field(0, description="How many voters it leaves out of the team's result, or would.")
    grouped: int = Field(0, description="How many voters it puts in a group or in another, or would.")
    import_id: int | None = Field(None, description="Once done, unless nothing was new.")
    warnings: list[str] = Field([], description="The first 500.")
    warning_codes: list[Code] = Field([], description="One for each of the warnings.")
    warning_count: int = 0
    files: list[FileOut] = []
    pairs: list[SamplePair] = Field([], description="After a dry run: up to three, as a voter would get them.")
    prompt_files: list[PromptFileOut] = Field([], description="The files that use the same ids for other prompts.")


class ImportOut(Schema):
    id: int
    name: str
    added: Counts
    created_at: datetime


UPLOAD = {200: UploadOut, 202: UploadOut}


def _status(upload: Upload) -> Status:
    job = processing.job_of(upload)
    progress = {"rows_read": job.done, "rows": job.total} if job else {}
    body: dict[str, Any] = {"id": upload.pk, "state": upload.state, **progress}
    if upload.is_busy:
        return Status(202, body)
    return Status(200, body | with_remedies(upload.report, IN_THE_API))


def _failure(upload: Upload) -> ValidationError:
    return ValidationError(with_remedies(upload.report, IN_THE_API)["error"])


def _get_upload(request: Request, upload_id: UUID) -> Upload:
    require_admin(request.user)
    return get_object_or_404(Upload, pk=upload_id, study__deleted_at=None)


@router.get("/studies/{slug}/imports", response=list[ImportOut], url_name="imports", summary="Past imports")
@paginate(Pages)
def list_imports(request: Request, slug: str) -> QuerySet[Batch]:
    return get_study_to_manage(request.user, slug).batches.all()


@router.post("/studies/{slug}/imports", response=UPLOAD, url_name="imports", summary="Import files")
def import_files(
    request: Request,
    slug: str,
    options: Form[ImportIn],
    files: File[list[UploadedFile]] = [],  # noqa: B006 (the schema copies it)
) -> Status:
    """All or nothing. 422 if they cannot be read. Large files get 202: follow the upload until it is done or failed."""
    study = get_study_to_manage(request.user, slug)
    if not files:
        raise ValidationError("Send each file as the field 'files' of a multipart form, as curl -F files=@FILE does.")
    settings = options.model_dump(exclude={"map", "dry_run"}) | {"columns": column_roles(options.map)}
    upload = keep(study, files, settings, by=request.user)
    processing.start(upload, confirmed=not options.dry_run)
    if upload.state == Upload.State.FAILED:
        discard(upload)
        raise _failure(upload)
    return _status(upload)


@router.delete("/studies/{slug}/imports/{int:import_id}", response={204: None}, summary="Undo an import")
def undo_import(request: Request, slug: str, import_id: int) -> Status:
    """422 once it has been voted on, or while a later import builds on it."""
    batch = get_object_or_404(get_study_to_manage(request.user, slug).batches, pk=import_id)
    undoing.undo_import(batch, by=request.user)
    return Status(204, None)


@router.get("/uploads/{uuid:upload_id}", response=UPLOAD, url_name="upload", summary="An upload as it stands")
def read_upload(request: Request, upload_id: UUID) -> Status:
    """202 while it is being read or imported."""
    return _status(_get_upload(request, upload_id))


@router.delete("/uploads/{uuid:upload_id}", response={204: None}, url_name="upload", summary="Discard an upload")
def discard_upload(request: Request, upload_id: UUID) -> Status:
    if not discard(_get_upload(request, upload_id)):
        raise ValidationError("It has been imported already. Undo the import instead.")
    return Status(204, None)


@router.post("/uploads/{uuid:upload_id}/confirm", response=UPLOAD, summary="Import what a dry run previewed")
def confirm_upload(request: Request, upload_id: UUID) -> Status:
    upload = _get_upload(request, upload_id)
    processing.confirm(upload)
    if upload.state == Upload.State.FAILED:
        raise _failure(upload)
    return _status(upload)
