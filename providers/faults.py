"""Turn what a server or the network reports into a fault with a plain explanation."""

import datetime
import json
import re
import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx2

from providers.calls import CallError, Fault, Target

MAX_QUOTED_CHARS = 300
MIN_SECRET_CHARS = 8

# Providers agree on neither statuses nor codes. "Exceeded your current quota" is no sign of an empty account:
# Gemini says so of its limits per minute.
_WORDINGS = {
    Fault.NO_CREDIT: r"insufficient[_ ](quota|credits|balance)|billing_hard_limit|billing_not_active"
    r"|reached your specified .{0,20}usage limits"
    r"|credit balance is too low|credits are depleted|budget[_ ](has been )?exceeded|exceededbudget|key limit exceeded",
    Fault.CONTENT_FILTER: r"content_filter|content_?policy_?violation|responsibleaipolicy|input was flagged",
    Fault.WRONG_KEY: r"api key not valid|(invalid|incorrect)[_ ]api[_ ]key|pass a valid api key",
    Fault.TOO_LONG: r"context_length_exceeded|maximum context length|exceed_context_size|prompt is too long"
    r"|must have less than \d+ tokens|input .{0,30}is too large to process",
}
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|deploymentnotfound|(invalid|unknown) model|not a valid model|^model: "
    r"|\bmodels?\b.{0,200}(not found|does not exist)",
    re.IGNORECASE,
)
_STATUSES = {
    401: Fault.WRONG_KEY,
    402: Fault.NO_CREDIT,
    403: Fault.FORBIDDEN,
    404: Fault.WRONG_PATH,
    405: Fault.WRONG_PATH,
    408: Fault.SERVER_ERROR,
    413: Fault.TOO_LONG,
    429: Fault.RATE_LIMITED,
}


def storable(text: str) -> str:
    """Text without NULs and lone surrogates, which databases refuse. The halves of a split pair are joined."""
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def quote(words: str, target: Target) -> str:
    """Someone else's words on one short line, without the target's secrets."""
    words = storable(words)
    for secret in _secrets_of(target):
        as_in_json = json.dumps(secret)[1:-1]
        words = words.replace(secret, "[hidden]").replace(as_in_json, "[hidden]")
    words = " ".join(words.split())
    return words if len(words) <= MAX_QUOTED_CHARS else words[:MAX_QUOTED_CHARS] + "…"


def _secrets_of(target: Target) -> list[str]:
    """The longest first, as one may hold another."""
    secrets = [target.api_key.strip()]
    for value in target.headers.values():
        # The last word of a header such as "Bearer …" is the secret. Short values are switches, not secrets.
        words = str(value).split()
        if words and len(words[-1]) >= MIN_SECRET_CHARS:
            secrets.append(words[-1])
    return sorted(filter(None, secrets), key=len, reverse=True)


def is_web_page(response: httpx2.Response) -> bool:
    return "html" in response.headers.get("content-type", "").lower()


def error_from_response(response: httpx2.Response, target: Target) -> CallError:
    status = response.status_code
    if 300 <= status < 400:
        location = response.headers.get("location", "").partition("?")[0]
        return CallError(Fault.REDIRECT, f"It points to “{quote(location, target)}”.")
    try:
        body = response.json()
    except (ValueError, RecursionError):
        body = "" if is_web_page(response) else response.text
    error = error_from_body(body, target, status)
    error.retry_after_s = _retry_after(response.headers)
    return error


def error_from_body(body: Any, target: Target, status: int | None = None) -> CallError:
    """Read an error in any provider's shape. With no `status`, it arrived under a 200."""
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error") or body
    fields = body if isinstance(body, dict) else {"message": body}
    words = str(fields.get("message") or fields.get("detail") or "")
    code = fields.get("code")
    status_in_body = code if isinstance(code, int) and 400 <= code < 600 else 500
    fault = _classify(status or status_in_body, f"{words[:2000]} {code} {fields.get('type')}")
    said = f"The server said: “{quote(words, target)}”" if words.strip() else ""
    return CallError(fault, f"{said} (HTTP {status})".strip() if status else said)


def _classify(status: int, words: str) -> Fault:
    for fault, wording in _WORDINGS.items():
        if re.search(wording, words, re.IGNORECASE):
            return fault
    if status in (400, 404, 422) and _UNKNOWN_MODEL.search(words):
        return Fault.UNKNOWN_MODEL
    return _STATUSES.get(status, Fault.SERVER_ERROR if status >= 500 else Fault.REJECTED)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) / per_second
    date = parsedate_tz(headers.get("retry-after", ""))
    if not date or date[0] > datetime.MAXYEAR:
        return None
    return max(0.0, mktime_tz(date) - time.time())


def error_from_network(error: BaseException) -> CallError:
    # Libraries' messages are left out: they can hold the headers that were being sent.
    for cause in reversed(list(_causes(error))):
        if isinstance(cause, socket.gaierror):
            return CallError(Fault.DNS)
        if isinstance(cause, ssl.SSLCertVerificationError):
            return CallError(Fault.TLS, f"The certificate was not accepted: {cause.verify_message}.")
        if isinstance(cause, httpx2.ConnectError | httpx2.ProxyError):
            secure = any(isinstance(inner, ssl.SSLError) for inner in _causes(cause))
            return CallError(Fault.TLS if secure else Fault.UNREACHABLE)
        if isinstance(cause, httpx2.TimeoutException):
            return CallError(Fault.TIMEOUT, "No connection was made; check the address and any firewall.")
        if isinstance(cause, httpx2.SSEError):
            return CallError(Fault.TOO_LARGE)
        if isinstance(cause, httpx2.DecodingError):
            return CallError(Fault.UNREADABLE)
        if isinstance(cause, CallError):
            return cause
    return CallError(Fault.CUT_OFF, "The connection was lost.")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
