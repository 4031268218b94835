"""Who may do what, as far as roles decide it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django_htmx.middleware import HtmxDetails

from accounts.models import Person


class Request(HttpRequest):
    """A request from someone who is signed in, by session or by token."""

    user: Person
    htmx: HtmxDetails


def require_admin(person: Person) -> None:
    if not person.is_admin:
        raise PermissionDenied("Only an admin can do this.")


def admin_only(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def guarded(request: Request, *args: Any, **kwargs: Any) -> HttpResponseBase:
        require_admin(request.user)
        return view(request, *args, **kwargs)

    return guarded
