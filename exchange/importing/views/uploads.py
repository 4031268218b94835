"""An admin's way in for files: send them, see what was understood, correct it, confirm."""

from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.access import Request
from accounts.repeats import done_while
from exchange.importing.linking import describe_offer
from exchange.importing.remedies import ON_THE_PAGE
from exchange.importing.uploads import processing
from exchange.importing.uploads.files import discard, keep
from exchange.importing.uploads.forms import FileForm, UploadForm
from exchange.importing.uploads.previews import with_remedies
from exchange.models import Upload
from jobs.leases import has_worker
from jobs.registry import Queue
from studies.access import get_study_to_manage


def upload(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            kept = keep(study, form.all_files(), {}, by=request.user)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            processing.start(kept, confirmed=False)
            waiting_states = [Upload.State.READING, Upload.State.READY]
            done_while(request, Upload, binds_scripts=True, pk=kept.pk, state__in=waiting_states)
            return redirect("preview", slug, kept.pk)
    waiting = Upload.objects.filter(study=study).exclude(state=Upload.State.DONE).defer("report")
    context = {"study": study, "form": form, "waiting": waiting.order_by("-created_at")}
    return render(request, "exchange/importing/upload.html", context | {"limit": settings.MAX_REQUEST_BYTES})


def preview(request: Request, slug: str, upload_id: UUID) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    upload = Upload.objects.filter(study=study, pk=upload_id).first()
    if not upload:
        messages.warning(request, "That upload was discarded, or is more than a day old. Send the files again.")
        return HttpResponseClientRefresh() if request.htmx else redirect("upload", slug)
    job = processing.job_of(upload)
    context = {"study": study, "upload": upload, "report": with_remedies(upload.report, ON_THE_PAGE), "job": job}
    if upload.is_busy:
        context["has_worker"] = has_worker(Queue.BULK)
        return render(request, f"exchange/importing/{'progress' if request.htmx else 'working'}.html", context)
    if request.htmx:
        return HttpResponseClientRefresh()
    if upload.state == Upload.State.DONE:
        return _finish(request, upload)
    files = [FileForm(upload, number, request.POST or None) for number in range(len(upload.names))]
    invalid = [file for file in files if not file.is_valid()]
    if request.POST and not invalid and _act(request, upload, files):
        return redirect("preview", slug, upload.pk)
    context["needs_an_answer"] = any(file.asks_whose or file.errors for file in files)  # Then that comes first.
    return render(request, "exchange/importing/preview.html", context | {"files": files})


def _act(request: Request, upload: Upload, files: list[FileForm]) -> bool:
    """False if a question is still open. What is imported is always what was last shown."""
    confirmed = "confirm" in request.POST and upload.state == Upload.State.READY
    if not confirmed or any(file.settings() != file.before for file in files):
        upload.settings |= {"files": {file.name: file.settings() for file in files}}
        processing.preview_again(upload)
        if confirmed:
            messages.info(request, "Nothing is imported yet. Check the preview with your changes, then import.")
        return True
    unanswered = [file for file in files if file.asks_whose and not file.cleaned_data["whose"]]
    for file in unanswered:
        file.add_error("whose", "The file does not say. Choose one.")
    if not unanswered:
        processing.confirm(upload)
    return not unanswered


def _finish(request: Request, upload: Upload) -> HttpResponse:
    messages.success(request, upload.report["summary"])
    if upload.report["added"]["votes"] and (offer := describe_offer(upload.study)):
        messages.info(request, offer)
    return redirect("setup", upload.study.slug)


@require_POST
def discard_upload(request: Request, slug: str, upload_id: UUID) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    if upload := Upload.objects.filter(study=study, pk=upload_id).first():
        if not discard(upload):
            return _finish(request, Upload.objects.get(pk=upload_id))
        messages.success(request, "Discarded. Nothing was imported.")
    return redirect("upload", slug)
