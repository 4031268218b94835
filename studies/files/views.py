"""Uploading a file ahead of its message, and serving one."""

from contextlib import suppress
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.access import Request
from accounts.repeats import done_while
from jobs.refusals import Refusal
from studies.access import get_study_to_vote
from studies.files.access import get_file
from studies.files.staging import discard_unsent, give_up_if_overdue, stage_file
from studies.models import Attachment


@require_POST
def upload(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_vote(request.user, slug)
    if "file" not in request.FILES:
        return _refuse("Choose a file first.")
    try:
        file = stage_file(request.FILES.getlist("file")[0], study=study, by=request.user)
    except Refusal as refusal:
        return _refuse(str(refusal))
    done_while(request, Attachment, binds_scripts=True, pk=str(file.pk), prompt=None)
    return redirect("picked_file", file.pk)  # So that the reply that is kept for a copy holds none of its text.


@never_cache
@require_safe
def picked(request: Request, file_id: UUID) -> HttpResponse:
    """Its place in a picker, which asks again while the file is being read."""
    file = get_file(request.user, file_id)
    give_up_if_overdue(file)
    return render(request, "studies/files/picked.html", {"file": file})


@require_POST
def discard(request: Request, file_id: UUID) -> HttpResponse:
    """One that is on a prompt stays there until the prompt is saved without it."""
    with suppress(Http404):  # It is gone, as was asked.
        discard_unsent([get_file(request.user, file_id)])
    return HttpResponse(status=204)


@require_safe
def serve(request: Request, file_id: UUID) -> HttpResponse:
    return file_response(get_file(request.user, file_id))


def file_response(file: Attachment) -> HttpResponse:
    """What the models get. No cache may keep it, or it would outlast its deletion."""
    if file.is_picture:
        response = HttpResponse(bytes(file.content), content_type=file.media_type)
        ending = file.media_type.removeprefix("image/")
    else:
        response = HttpResponse(file.text, content_type="text/plain; charset=utf-8")
        ending = "txt"
    name = file.name if file.name.lower().endswith(f".{ending}") else f"{file.name}.{ending}"
    response["Content-Disposition"] = content_disposition_header(as_attachment=False, filename=name) or ""
    response["Cache-Control"] = "private, no-store"
    return response


def _refuse(message: str) -> HttpResponse:
    return HttpResponse(message, status=422, content_type="text/plain; charset=utf-8")
