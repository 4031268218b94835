"""Sharing a report. With a `pk` it is that voter's, and without one the team's."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET, require_POST

from accounts import audit
from accounts.access import Request
from accounts.limits import throttle
from accounts.repeats import done_while
from jobs.queueing import latest_job
from rankings.boards import Context, Results
from rankings.updating import render_results, render_waiting
from reports.jobs import FREEZE
from reports.person.views import get_readable_voter
from reports.sharing.changes import changes_since_last
from reports.sharing.documents import Document, html_file
from reports.sharing.readers import RecordViewer
from reports.sharing.records import FrozenResults, records_listed_for, records_of_undone_voters, request_freeze
from reports.sharing.sheets import sheets_of
from reports.sharing.shortening import shorten_lists
from reports.sharing.workbook import workbook
from studies.access import get_study_results
from studies.models import Study
from voting.models import Voter
from voting.visibility import Viewer

DOWNLOADS_A_MINUTE = 60
RECORDS_A_PAGE = 25
CONTENT_TYPES = {
    "html": "text/html; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def share(request: Request, slug: str, pk: int | None = None) -> HttpResponse:
    study, voter = _subject(request, slug, pk)
    records = records_listed_for(study, voter).defer("content")
    is_pending = records.filter(frozen_at=None).exists()
    job = latest_job(FREEZE, study.pk) if is_pending else None
    is_freezing = bool(job and job.is_active)
    lists_undone_voters = not voter and Viewer(study, request.user).reads_everyone

    def build(results: Results) -> Context:
        return {
            "voter": voter,
            "address": _share_address(study, voter),
            "may_freeze": bool(voter) or request.user.reads_reports,
            "is_freezing": is_freezing,
            "has_failed": is_pending and not is_freezing,
            "page": Paginator(records.exclude(frozen_at=None), RECORDS_A_PAGE).get_page(request.GET.get("page")),
            "of_undone_voters": records_of_undone_voters(study).defer("content") if lists_undone_voters else [],
            "changes": changes_since_last(results, voter),
        }

    if is_freezing:
        return render_waiting(
            request, study, "reports/sharing/share.html", lambda: build(Results(study)), waiting_for="record"
        )
    return render_results(request, study, "reports/sharing/share.html", build)


@require_POST
def freeze(request: Request, slug: str, pk: int | None = None) -> HttpResponse:
    study, voter = _subject(request, slug, pk)
    if not (voter or request.user.reads_reports):
        raise PermissionDenied("Only managers and admins can freeze the team's report.")
    try:
        request_freeze(study, voter, by=request.user)
    except ValidationError as error:
        messages.error(request, error.message)
    else:
        done_while(request, Study, pk=study.pk, revision=study.revision)
    return redirect(_share_address(study, voter))


def whole(request: Request, slug: str, pk: int | None = None) -> HttpResponse:
    study, voter = _subject(request, slug, pk)

    def build(results: Results) -> Context:
        address = _share_address(study, voter)
        document = Document(results, Viewer(study, request.user), voter)
        return shorten_lists(document.context()) | {"address": address, "back": address}

    return render_results(request, study, "reports/sharing/whole.html", build)


@require_GET
def download(request: Request, slug: str, format: str, pk: int | None = None) -> HttpResponse:
    study, voter = _subject(request, slug, pk)
    return _attachment(Document(Results(study), Viewer(study, request.user), voter), format)


def frozen(request: Request, slug: str, record: int) -> HttpResponse:
    document = _frozen_document(request, slug, record)
    study = document.viewer.study
    links = {"study": study, "address": request.path, "back": _share_address(study, document.voter)}
    return render(request, "reports/sharing/whole.html", shorten_lists(document.context()) | links)


@require_GET
def download_frozen(request: Request, slug: str, record: int, format: str) -> HttpResponse:
    return _attachment(_frozen_document(request, slug, record), format)


def _subject(request: Request, slug: str, pk: int | None) -> tuple[Study, Voter | None]:
    study = get_study_results(request.user, slug)
    voter = None if pk is None else get_readable_voter(request.user, study, pk)
    return study, voter


def _frozen_document(request: Request, slug: str, pk: int) -> Document:
    study = get_study_results(request.user, slug)
    record = get_object_or_404(study.frozen_reports.exclude(frozen_at=None).defer("ledger"), pk=pk)
    if record.voter_id:
        get_readable_voter(request.user, study, record.voter_id)
    return Document(FrozenResults(study, record), RecordViewer(study, request.user, record), record.voter)


def _share_address(study: Study, voter: Voter | None) -> str:
    if voter:
        return reverse("share_person", args=[study.slug, voter.pk])
    return reverse("share_team", args=[study.slug])


def _attachment(document: Document, format: str) -> HttpResponse:
    if format not in CONTENT_TYPES:
        raise Http404("A report can be downloaded as html or xlsx.")
    reader = document.viewer.reader
    voter = document.voter
    slug = document.viewer.study.slug
    throttle(reader, "downloads", per_minute=DOWNLOADS_A_MINUTE)
    content = html_file(document) if format == "html" else workbook(sheets_of(document))
    which = f"record {document.record.pk}" if document.record else "latest report"
    detail = f"{which} ({document.subject}) of {slug} as {format}"
    owner = voter and (voter.linked_to or voter)
    audit.record("exported", by=reader, person=owner.person if owner else None, detail=detail)
    disposition = content_disposition_header(True, f"{document.file_stem}.{format}")
    headers = {"Content-Disposition": disposition, "Cache-Control": "private, no-store"}
    return HttpResponse(content, content_type=CONTENT_TYPES[format], headers=headers)
