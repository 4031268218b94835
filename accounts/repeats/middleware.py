from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import OperationalError
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from accounts.access import Request
from accounts.repeats.copies import Sending
from accounts.repeats.outcomes import Outcome, proof_of

_SENDING = "sending_of_form"  # base.html reads it too.
_NOTICE_PLACE = "<!-- repeated form -->"  # In base.html.


class RepeatedFormMiddleware(MiddlewareMixin):
    def process_view(self, request: Request, view: Callable[..., Any], *_: Any) -> HttpResponse | None:
        if not _is_watched(request, view):
            return None
        sending = Sending(request)
        sending.wait_for_turn()
        earlier = sending.earlier
        if earlier and earlier.proof and earlier.proof.holds():
            sending.end_turn()
            return _reply_again(request, earlier)
        request.META[_SENDING] = sending
        return None

    def process_response(self, request: Request, response: HttpResponse) -> HttpResponse:
        sending: Sending | None = request.META.get(_SENDING)
        if not sending:
            return response
        outcome = _outcome_to_keep(request, response, sending)
        with suppress(OperationalError):  # The work is done, so its reply must go out. The turn lapses by itself.
            if outcome:
                sending.end_turn_with(outcome)
            else:
                sending.end_turn()
        earlier = sending.earlier
        has_removed_it_before = response.status_code == 404 and sending.is_from_page
        if has_removed_it_before and earlier and not earlier.proof:
            return _reply_again(request, earlier)
        return response


def was_sent_before(request: Request) -> bool:
    """Whether this is a page's copy of a form that was accepted, but whose work no longer stands."""
    sending: Sending | None = request.META.get(_SENDING)
    return bool(sending and sending.is_from_page and sending.earlier)


def _is_watched(request: Request, view: Callable[..., Any]) -> bool:
    if request.method != "POST" or getattr(view, "csrf_exempt", False):  # The API takes no forms.
        return False
    route = request.resolver_match and request.resolver_match.view_name
    return route not in settings.SELF_GUARDED_ROUTES and request.user.is_authenticated


def _outcome_to_keep(request: Request, response: HttpResponse, sending: Sending) -> Outcome | None:
    """A refusal is not kept, so that the form can be tried again."""
    if response.status_code >= 400:
        return None
    proof = proof_of(request)
    if proof and (sending.is_from_page or proof.binds_scripts):
        return Outcome(response.status_code, dict(response.headers), response.text, proof)
    if _leads_elsewhere(response):
        return Outcome(response.status_code, dict(response.headers), "", None)
    return None


def _reply_again(request: Request, earlier: Outcome) -> HttpResponse:
    response = earlier.response()
    if _leads_elsewhere(response):
        messages.info(request, "You had already sent that form, so nothing was done a second time.")
    else:
        notice = render_to_string("accounts/repeated_form.html")
        response.content = response.text.replace(_NOTICE_PLACE, notice, 1)
    return response


def _leads_elsewhere(response: HttpResponse) -> bool:
    return "Location" in response or "HX-Redirect" in response
