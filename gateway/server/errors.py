"""Every refusal and failure, in the shape that OpenAI's clients understand."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from starlette.responses import JSONResponse

from providers.calls import CallError, Fault

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
# The request is at fault in this model's view. Clients act on these codes, as by shortening a conversation.
REQUEST_FAULTS = {
    Fault.REJECTED: "rejected",
    Fault.TOO_LONG: "context_length_exceeded",
    Fault.CONTENT_FILTER: "content_filter",
}
_STATUSES = {Fault.RATE_LIMITED: 429, Fault.TIMEOUT: 504}


class GatewayError(Exception):
    def __init__(
        self, status: int, code: str, message: str, *, param: str | None = None, headers: Mapping[str, str] = {}
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.param = param
        self.headers = dict(headers)

    def to_json(self) -> dict[str, Any]:
        kind = _TYPES.get(self.status, "server_error" if self.status >= 500 else "invalid_request_error")
        return {"error": {"message": str(self), "type": kind, "param": self.param, "code": self.code}}

    def to_response(self) -> JSONResponse:
        return JSONResponse(self.to_json(), self.status, self.headers)


@dataclass(frozen=True)
class Failure:
    model_name: str
    error: CallError

    def __str__(self) -> str:
        """What a provider says of a key or an account is for admins, and can quote part of the key."""
        is_harmless = self.error.fault in (Fault.SERVER_ERROR, Fault.TIMEOUT, *REQUEST_FAULTS)
        return f"{self.model_name}: {self.error if is_harmless else self.error.fault.advice}"


def error_for(failures: Sequence[Failure]) -> GatewayError:
    """For a request that no model answered."""
    last = failures[-1].error
    # A stand-in's refusal says nothing of what a model that is briefly away would do with the request.
    may_pass = any(each.error.fault.is_passing or each.error.fault is Fault.TIMEOUT for each in failures)
    if last.fault is Fault.CONTENT_FILTER or (last.fault in REQUEST_FAULTS and not may_pass):
        return _providers_refusal(last)
    statuses = {_STATUSES.get(failure.error.fault, 502) for failure in failures}
    status = statuses.pop() if len(statuses) == 1 else 502
    waits = [failure.error.retry_after_s for failure in failures if failure.error.retry_after_s]
    headers = {"Retry-After": str(math.ceil(min(waits)))} if waits and status == 429 else {}
    reasons = " ".join(map(str, failures))
    return GatewayError(status, "no_model_answered", f"No model in the plan answered. {reasons}", headers=headers)


def _providers_refusal(error: CallError) -> GatewayError:
    said = error.reported
    usual_code = REQUEST_FAULTS[error.fault]
    code = said.get("code", usual_code) if error.fault is Fault.REJECTED else usual_code
    return GatewayError(400, code, said.get("message", error.fault.advice), param=said.get("param"))
