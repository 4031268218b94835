"""Turn what a server or the network reports into a fault with a plain explanation."""

import json
import re
import socket
import ssl
from collections.abc import Iterator
from typing import Any

import httpx2

from providers.calls import CallError, Concern, Fault, Target
from providers.presets import preset_named
from providers.waits import wait_in_headers, wait_in_words

MAX_QUOTED_CHARS = 300
MIN_SECRET_CHARS = 8
MAX_READ_CHARS = 4000  # Of an error's message, and of its details.

# Providers agree on neither statuses nor codes. "Exceeded your current quota" is no sign of an empty account:
# Gemini says so of its limits per minute.
_WORDINGS = {
    Fault.TOO_DEAR: r"weight_exceeds_budget",
    Fault.NO_CREDIT: r"insufficient[_ ](quota|credits|balance)|billing_hard_limit|billing_not_active"
    r"|reached your (specified )?.{0,20}usage limits|spend(ing)?[_ ](limit|cap)[_ ](reached|exceeded)"
    r"|exceeded its .{0,20}spending cap|credit balance is too low|credits are depleted"
    r"|budget[_ ](has been |limit )?exceeded|exceededbudget|exceeded budget|key limit exceeded",
    Fault.CONTENT_FILTER: r"content_filter|content_?policy_?violation|responsibleaipolicy|input was flagged",
    Fault.WRONG_KEY: r"api key not valid|(invalid|incorrect)[_ ]api[_ ]key|pass a valid api key",
    Fault.TOO_LONG: r"context_length_exceeded|maximum context length|exceed_context_size|prompt is too long"
    r"|must have less than \d+ tokens|input .{0,30}is too large to process"
    r"|request too large for .{0,200}tokens per",  # OpenAI's 429, which no wait mends.
}
# Gemini names a wait of seconds even when the day's quota is gone.
_DAILY_QUOTA = re.compile(r"quotaId\W{1,12}\w{0,60}PerDay|free-models-per-day", re.IGNORECASE)
# The money may still reach for other models: OpenRouter's words, then LiteLLM's.
_MODEL_BUDGET = re.compile(r"more credits, or fewer max_tokens|exceeded budget for model", re.IGNORECASE)
# A gateway passes on what one model's provider said of the gateway's own account: LiteLLM's words, then OpenRouter's.
_PASSED_ON = re.compile(r"received model group=|^provider returned error", re.IGNORECASE)
# OpenRouter has providers for the model, but none for the pictures, tools or settings of this request.
_UNSUPPORTED_REQUEST = re.compile(r"no endpoints found that (support|can handle)", re.IGNORECASE)
_MODEL_UNAVAILABLE = re.compile(
    r"no endpoints (found|available)|no allowed providers|only supported in v1/|not a chat model"
    r"|unsupported_api_for_model|does not support chat|not allowed to access model|model_access_denied"
    r"|model_decommissioned|model .{0,100}(has been (deprecated|decommissioned)|is no longer available)",
    re.IGNORECASE,
)
# What a server says of a path that it does not have. A 404 with anything else to say comes from the chat API.
_NO_SUCH_PATH = re.compile(
    r"^\W*(404\W*)?((page|file|resource|endpoint) )?(not[ _]found)?\W*$|requested resource"
    r"|\b(url|path|route|page|(no such|unknown|unexpected|invalid) endpoint)\b|chat/completions|\b(get|post):? ?/",
    re.IGNORECASE,
)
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
    return error_from_body(body, target, status, wait_in_headers(response.headers))


def error_from_body(body: Any, target: Target, status: int | None = None, wait: float | None = None) -> CallError:
    """Read an error in any provider's shape. With no `status`, it arrived under a 200. `wait` is from the headers."""
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error") or body
    fields = body if isinstance(body, dict) else {"message": body}
    message = str(fields.get("message") or fields.get("detail") or "")
    said = f"The server said: “{quote(message, target)}”" if message.strip() else ""
    detail = f"{said} (HTTP {status})".strip() if status else said
    if not status:
        code = fields.get("code")
        status = code if isinstance(code, int) and 400 <= code < 600 else 500
    message = message[:MAX_READ_CHARS]
    words = f"{message} {_labels_of(fields)}"
    if status == 402 and (wait is not None or "in_flight_budget_exhausted" in words):
        # OpenRouter sets money aside for each call under way, and frees it as they end.
        return CallError(Fault.RATE_LIMITED, detail, retry_after_s=wait, concern=Concern.ENDPOINT)
    fault = _classify(status, message, words, asks_a_model=bool(target.model))
    if wait is None and fault.is_passing:
        wait = wait_in_words(words)
    error = CallError(fault, detail, retry_after_s=wait, concern=_narrower_concern(fault, words, target))
    reported = {"message": message, "code": fields.get("code"), "param": fields.get("param")}
    error.reported = {name: quote(text, target) for name, text in reported.items() if text and isinstance(text, str)}
    return error


def _labels_of(fields: dict[str, Any]) -> str:
    """An error's codes and details. The rest of OpenRouter's metadata is left out, as it can quote the prompt."""
    labels = [fields.get("code"), fields.get("type"), fields.get("details")]
    if isinstance(metadata := fields.get("metadata"), dict):
        labels.append(metadata.get("reason"))
    return " ".join(str(label)[:MAX_READ_CHARS] for label in labels)


def _classify(status: int, message: str, words: str, *, asks_a_model: bool) -> Fault:
    for fault, wording in _WORDINGS.items():
        if re.search(wording, words, re.IGNORECASE):
            return fault
    if status == 429 and _DAILY_QUOTA.search(words):
        return Fault.QUOTA_SPENT
    if status == 404 and _UNSUPPORTED_REQUEST.search(words):
        return Fault.REJECTED
    if status in (400, 401, 403, 404, 410, 422) and _MODEL_UNAVAILABLE.search(words):
        return Fault.MODEL_UNAVAILABLE
    if status in (400, 404, 422) and _UNKNOWN_MODEL.search(words):
        return Fault.UNKNOWN_MODEL
    if status == 404 and asks_a_model and _is_about_a_model(message):
        return Fault.MODEL_UNAVAILABLE
    return _STATUSES.get(status, Fault.SERVER_ERROR if status >= 500 else Fault.REJECTED)


def _is_about_a_model(message: str) -> bool:
    return bool(re.search(r"\bmodel\b", message, re.IGNORECASE)) or not _NO_SUCH_PATH.search(message)


def _narrower_concern(fault: Fault, words: str, target: Target) -> Concern | None:
    if fault is Fault.NO_CREDIT and _MODEL_BUDGET.search(words):
        return Concern.MODEL
    key_header = preset_named(target.preset).auth_header.lower()
    has_own_key = key_header in map(str.lower, target.headers)
    has_own_account = has_own_key or _PASSED_ON.search(words)
    if has_own_account and fault in (Fault.WRONG_KEY, Fault.NO_CREDIT):
        return Concern.MODEL
    return None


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
            detail = "No connection was made; check the address and any firewall."
            return CallError(Fault.TIMEOUT, detail, concern=Concern.ENDPOINT)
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
