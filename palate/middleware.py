import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from palate.operations.logs import route_of

logger = logging.getLogger("palate.requests")

View = Callable[[HttpRequest], HttpResponse]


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
    """A request may be overtaken by a deletion, or kept waiting by a restore. Neither is a fault of the server's."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, ObjectDoesNotExist):
            logger.warning("%s lost a row that it had read (%s).", route_of(request), type(error).__qualname__)
            return _refuse(request, "Part of what you asked for has just been removed. Reload the page.", status=404)
        if isinstance(error, OperationalError):
            logger.warning("%s waits for the database (%s).", route_of(request), type(error.__cause__).__name__)
            return database_busy(request)
        return None


def database_busy(request: HttpRequest) -> HttpResponse:
    response = _refuse(request, "The database is busy or cannot be reached. Try again shortly.", status=503)
    response["Retry-After"] = "5"
    return response


def _refuse(request: HttpRequest, message: str, *, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    return HttpResponse(message, status=status, content_type="text/plain")
