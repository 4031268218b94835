"""Telling the person, and the operator's log, why a sign-in failed.

A provider's reply may hold a token or echo the secret, so only error codes that are known here are taken from it.
"""

import logging
import re
from typing import NamedTuple

import jwt
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

logger = logging.getLogger(__name__)

CHECK_CLIENT = "Check PALATE_OIDC_CLIENT_ID, PALATE_OIDC_SECRET (it may have expired) and PALATE_OIDC_AUTH_METHOD."
CHECK_REGISTRATION = "Check how Palate is registered at the provider."
ADVICE_BY_CODE = {  # RFC 6749, sections 4.1.2.1 and 5.2.
    "access_denied": "The person cancelled, or is not assigned to the app at the provider.",
    "invalid_client": CHECK_CLIENT,
    "unauthorized_client": CHECK_CLIENT,
    "invalid_grant": "The code has expired or was used, or the registered redirect address differs from Palate’s.",
    "invalid_request": CHECK_REGISTRATION,
    "invalid_scope": "Allow the scopes openid, profile and email.",
    "unsupported_grant_type": "Allow the authorization code flow.",
    "unsupported_response_type": "Allow the authorization code flow.",
    "server_error": "The fault is at the provider.",
    "temporarily_unavailable": "The fault is at the provider.",
}
ADVICE_BY_TOKEN_FAULT: dict[type, str] = {
    jwt.InvalidIssuerError: "Its issuer differs from the provider’s. "
    "With Entra, PALATE_OIDC_URL must name your tenant’s id, not `common` or `organizations`.",
    jwt.InvalidAudienceError: "It is for another client than PALATE_OIDC_CLIENT_ID.",
    jwt.ExpiredSignatureError: "It has expired. Check this machine’s clock.",
}


class Cause(NamedTuple):
    for_person: str
    for_log: str  # Without the address, since anonymising someone cannot reach the log.


class NotLetIn(Exception):
    def __init__(self, for_person: str, for_log: str) -> None:
        super().__init__(for_log)
        self.cause = Cause(for_person, for_log)


EXPIRED = Cause(
    "This sign-in has expired, or began in another browser. Try again.",
    "The browser came back with no sign-in under way. If it keeps happening, check that people open PALATE_URL.",
)


def failure_page(request: HttpRequest, cause: Cause, *, status: int) -> HttpResponse:
    logger.log(logging.WARNING if status < 500 else logging.ERROR, "Single sign-on failed. %s", cause.for_log)
    return render(request, "socialaccount/authentication_error.html", {"reason": cause.for_person}, status=status)


def turned_back(request: HttpRequest) -> Cause:
    """The provider sent the person back with an error in place of a code."""
    code = request.GET.get("error", "")
    details = _describe(code, request.GET.get("error_description", ""))
    if code == "access_denied":
        reason = (
            "The sign-in was cancelled, or your provider does not let you use Palate. An admin can give you access."
        )
    else:
        reason = "Your sign-in provider turned the request down. If this keeps happening, tell an admin."
    return Cause(reason, f"The provider turned the person back: {details}")


def cause_of(error: Exception) -> Cause:
    """For a fault between Palate and the provider."""
    if not isinstance(error, OAuth2Error):
        return _no_usable_reply(error)
    reason = "Palate and your sign-in provider could not complete the sign-in. Tell an admin: the log has the cause."
    if isinstance(error.__cause__, jwt.PyJWTError):
        fault = type(error.__cause__)
        advice = ADVICE_BY_TOKEN_FAULT.get(fault, CHECK_REGISTRATION)
        return Cause(reason, f"The ID token is not valid ({fault.__name__}). {advice}")
    reply = str(error)  # allauth keeps the provider's reply only as text.
    code = re.search(r'"error"\s*:\s*"(\w+)"', reply)
    details = _describe(code[1] if code else "", reply)
    return Cause(reason, f"The token exchange failed: {details}")


def _no_usable_reply(error: Exception) -> Cause:
    response = getattr(error, "response", None)
    fault = type(error).__name__ if response is None else f"HTTP {response.status_code}"
    return Cause(
        "Your sign-in provider could not be reached. If this keeps happening, tell an admin.",
        f"The provider gave no usable reply ({fault}). Check PALATE_OIDC_URL and the provider.",
    )


def _describe(code: str, description: str) -> str:
    name = code if code in ADVICE_BY_CODE else "no standard error code"
    if entra_code := re.search(r"AADSTS\d{1,10}", description):
        name = f"{name} ({entra_code[0]})"
    return f"{name}. {ADVICE_BY_CODE.get(code, CHECK_REGISTRATION)}"
