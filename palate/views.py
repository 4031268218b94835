"""Pages that belong to no app."""

import sys
from importlib.metadata import version

from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views import defaults
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from accounts.access import admin_only
from accounts.api import TokenAuth
from jobs import broker
from jobs.health import check_health
from jobs.leases import recent_heartbeats
from jobs.models import Job
from palate.middleware import storage_refused
from palate.operations import health
from palate.operations.faults import fault_of
from palate.operations.metrics import Metrics
from palate.operations.saved_secrets import unreadable_warning


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    if fault := health.storage.fault():
        return JsonResponse({"status": fault.value}, status=503)
    return JsonResponse({"status": "ok"})


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    person = TokenAuth()(request)
    if not person or not person.is_admin:
        status = 403 if person else 401
        return HttpResponse("Send an admin's API token.", status=status, content_type="text/plain")
    return HttpResponse(generate_latest(Metrics()), content_type=CONTENT_TYPE_LATEST)


@admin_only
def status(request: HttpRequest) -> HttpResponse:
    context = {
        "health": check_health(),
        "storage_fault": health.storage.fault(),
        "unreadable_secrets": unreadable_warning(),
        "processes": recent_heartbeats().order_by("name"),
        "failed": Job.objects.filter(state=Job.State.FAILED).order_by("-finished_at")[:20],
        "version": version("palate"),
        "database": connection.display_name,
        "broker": "SQLite" if broker.is_embedded() else "Redis",
    }
    return render(request, "status.html", context)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "There is no such route. /api/v1/docs lists them."}, status=404)
    return render(request, "404.html", status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    """LostRaceMiddleware sees only what a view raises, but sessions and sent forms meet the database before that."""
    error = sys.exception()
    if fault := fault_of(error):
        return storage_refused(request, error, fault)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "Something went wrong. The fault is Palate's, and has been logged."}, status=500)
    return defaults.server_error(request)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "This form has expired, or your browser blocks cookies. Go back, reload the page and try again."
    return render(request, "403.html", {"exception": message}, status=403)
