import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse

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
            message = f"This request is too large. The limit is {limit // 2**20} MB."
            if request.path.startswith("/api/"):
                return JsonResponse({"detail": message}, status=413)
            return HttpResponse(message, status=413, content_type="text/plain")
        return get_response(request)

    return middleware
