"""The HTTP API: each app's routes, and one shape for every error."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from csp.decorators import csp_update
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import DataError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI, Swagger, errors
from ninja.operation import Operation

import exchange.editor.api
import exchange.exports.api
import exchange.importing.api
import gateway.api
import judges.win_rates.api
import plans.api
import plans.instructions.api
import plans.rounds.api
import reports.api
import studies.api
import studies.files.api
import voting.api.ballots
import voting.api.tasks
from accounts.api import TokenAuth
from accounts.limits import TooManyRequests
from jobs.refusals import Refusal

# Generated clients name their methods after operation ids, which Ninja would derive from today's modules.
RELEASED_ID_PREFIXES = {
    "exchange.exports.api": "exchange_api_exports",
    "exchange.importing.api": "exchange_api_imports",
    "judges.win_rates.api": "rankings_judging_api",
    "plans.instructions.api": "rankings_instructions_api",
    "reports.api": "rankings_api",
    "studies.api": "exchange_api_studies",
    "voting.api.ballots": "voting_api",
    "voting.api.tasks": "voting_task_api",
}


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        view = operation.view_func
        if view.__module__ in RELEASED_ID_PREFIXES:
            return f"{RELEASED_ID_PREFIXES[view.__module__]}_{view.__name__}"
        return super().get_openapi_operation_id(operation)


api = Api(
    title="Palate",
    version="1",
    description="Make a token under Account, API tokens. It allows what the pages allow you.",
    urls_namespace="api",
    auth=TokenAuth(),
    docs=Swagger(settings={"validatorUrl": None, "defaultModelsExpandDepth": -1}),
    docs_decorator=csp_update({"img-src": ["'self'", "data:"]}),  # Swagger's stylesheet embeds its icons.
)
api.add_router("", voting.api.ballots.router)
api.add_router("", voting.api.tasks.router)
api.add_router("", reports.api.router)
api.add_router("", judges.win_rates.api.router)
api.add_router("", plans.instructions.api.router)
api.add_router("", plans.api.router)
api.add_router("", plans.rounds.api.router)
api.add_router("", gateway.api.router)
api.add_router("", studies.api.router)
api.add_router("", studies.files.api.router)
api.add_router("", exchange.editor.api.router)
api.add_router("", exchange.importing.api.router)
api.add_router("", exchange.exports.api.router)

# The first match counts.
STATUSES: dict[type[Exception], int] = {
    errors.AuthenticationError: 401,
    PermissionDenied: 403,
    Http404: 404,
    ValidationError: 422,
    errors.ValidationError: 422,
    TooManyRequests: 429,
    Refusal: 409,
}
BROKEN_TEXT = re.compile(rb"\\u(0000|d[89a-f])|\xed[\xa0-\xbf]", re.IGNORECASE)
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "60"}}


def _refuse(request: HttpRequest, error: Any) -> HttpResponse:
    status = next(code for kind, code in STATUSES.items() if isinstance(error, kind))
    return JsonResponse({"detail": _detail(error)}, status=status, headers=HEADERS.get(status))


def _refuse_broken_text(request: HttpRequest, error: Any) -> HttpResponse:
    """JSON can spell what no database takes. This covers names that are looked up, and any unchecked field."""
    escapes = BROKEN_TEXT.search(request.body) if request.content_type != "multipart/form-data" else None
    if not escapes:
        raise error
    detail = "The request holds a null or half of a surrogate pair, such as \\ud800, which cannot be stored."
    return JsonResponse({"detail": detail}, status=422)


def _detail(error: Exception) -> str:
    if isinstance(error, errors.AuthenticationError):
        return "Send a valid token as 'Authorization: Bearer TOKEN'. Make one under Account, API tokens."
    if isinstance(error, errors.ValidationError):
        return " ".join(f"{_field(fault['loc'])}: {fault['msg']}." for fault in error.errors[:10])
    if isinstance(error, Http404) and str(error).endswith("matches the given query."):  # Django names its model class.
        return "There is nothing with this id here."
    return " ".join(error.messages) if isinstance(error, ValidationError) else str(error)


def _field(place: tuple[str | int, ...]) -> str:
    """A place starts with the part of the request and, in a body, with the name of the view's parameter."""
    part = str(place[0])
    within = place[2:] if part == "body" else place[1:]
    path = ".".join(map(str, within))
    return path[:100] or part


def _naming_its_methods(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Ninja refuses a wrong method in plain text, before any exception handler."""

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = view(request, **arguments)
        if response.status_code != 405:
            return response
        methods = sorted(response["Allow"].split(", "))
        detail = f"This route takes {' or '.join(methods)}."
        return JsonResponse({"detail": detail}, status=405, headers={"Allow": ", ".join(methods)})

    return checked


for refusal in STATUSES:
    api.add_exception_handler(refusal, _refuse)
for text_error in (UnicodeEncodeError, DataError):
    api.add_exception_handler(text_error, _refuse_broken_text)


def api_urls() -> tuple[list[Any], str, str]:
    """The routes, which check a token of their own instead of a session."""
    patterns, app_name, namespace = api.urls
    for pattern in patterns:
        assert pattern.callback
        pattern.callback = login_not_required(_naming_its_methods(pattern.callback))
    return patterns, app_name, namespace
