import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from palate.operations import health
from palate.operations.faults import Fault, fault_of
from palate.operations.logs import route_of

logger = logging.getLogger("palate.requests")

View = Callable[[HttpRequest], HttpResponse]

MONITORED_PATHS = ("/healthz", "/metrics")


def accept_any_host_for_monitors(get_response: View) -> View:
    """Monitors call by IP address or a container's name. These routes build no link and trust no cookie."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path in MONITORED_PATHS:
            request.META["HTTP_HOST"] = "localhost"
        return get_response(request)

    return middleware


def log_requests(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        start = time.perf_counter()
        response = get_response(request)
        milliseconds = round(1000 * (time.perf_counter() - start))
        fields = {
            "method": request.method,
            "route": route_of(request),
            "status": response.status_code,
            "ms": milliseconds,
        }
        logger.info("request", extra={"fields": fields})
        return response

    return middleware


def refuse_large_requests(get_response: View) -> View:
    """Django limits form fields but not uploaded files, so look at the size before anything is read."""

    def middleware(request: HttpRequest) -> HttpResponse:
        size = request.headers.get("Content-Length", "")
        is_upload = request.content_type == "multipart/form-data"
        limit = settings.MAX_REQUEST_BYTES if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if size.isdecimal() and int(size) > limit:
            return _refuse(request, f"This request is too large. The limit is {limit // 2**20} MB.", status=413)
        return get_response(request)

    return middleware


class LostRaceMiddleware(MiddlewareMixin):
    """A request may be overtaken by a deletion, or refused by the storage. Neither is a fault in the code."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, ObjectDoesNotExist):
            logger.warning("%s lost a row that it had read (%s).", route_of(request), type(error).__qualname__)
            return _refuse(request, "Part of what you asked for has just been removed. Reload the page.", status=404)
        if fault := fault_of(error):
            logger.warning("%s failed (%s). %s", route_of(request), type(error.__cause__).__name__, fault.value)
            return storage_refused(request, error, fault)
        return None


def storage_refused(request: HttpRequest, error: BaseException | None, fault: Fault) -> HttpResponse:
    if not isinstance(error, OSError):  # An upload can fill a temporary folder while votes still fit.
        health.storage.note(fault)
    is_page = "text/html" in request.headers.get("Accept", "") and "HX-Request" not in request.headers
    if is_page and not request.path.startswith("/api/"):
        # Drawn without the request, whose person would have to be read from the database.
        response = HttpResponse(render_to_string("503.html", {"message": fault.value}), status=503)
    else:
        response = _refuse(request, fault.value, status=503)
    response["Retry-After"] = "5"
    return response


def _refuse(request: HttpRequest, message: str, *, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    return HttpResponse(message, status=status, content_type="text/plain")
