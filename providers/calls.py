"""What goes into a model call and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

# Fields of a request that no setting can replace.
RESERVED_FIELDS = ("model", "messages", "stream", "n")


class Outcome(StrEnum):
    COMPLETE = "complete"
    TRUNCATED = "truncated"  # Some text, then the token cap or the size limit.
    EMPTY = "empty"
    FILTERED = "filtered"
    REFUSED = "refused"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Fault(StrEnum):
    """Why a call went wrong."""

    BAD_URL = "bad_url"
    BAD_HEADER = "bad_header"
    DNS = "dns"
    UNREACHABLE = "unreachable"
    TLS = "tls"
    TIMEOUT = "timeout"
    REDIRECT = "redirect"
    WRONG_KEY = "wrong_key"
    FORBIDDEN = "forbidden"
    WRONG_PATH = "wrong_path"
    WEB_PAGE = "web_page"
    UNKNOWN_MODEL = "unknown_model"
    NO_CREDIT = "no_credit"
    RATE_LIMITED = "rate_limited"
    TOO_LONG = "too_long"
    REJECTED = "rejected"
    CONTENT_FILTER = "content_filter"
    SERVER_ERROR = "server_error"
    CUT_OFF = "cut_off"
    UNREADABLE = "unreadable"
    TOO_LARGE = "too_large"

    @property
    def advice(self) -> str:
        """A fixed sentence. Unlike a server's own words, it cannot quote a private prompt."""
        return _ADVICE[self]


_ADVICE = {
    Fault.BAD_URL: "The base URL is not valid. It must start with http:// or https://, name a host and hold no login.",
    Fault.BAD_HEADER: "The API key or an extra header holds a line break or another character that cannot be sent.",
    Fault.DNS: "The server's name was not found. Check the spelling of the base URL.",
    Fault.UNREACHABLE: "The connection was refused or blocked. Check that the server is running, and the port.",
    Fault.TLS: "The secure (TLS) connection failed. Check the server's certificate, or whether it expects http://.",
    Fault.TIMEOUT: "The server took too long to answer.",
    Fault.REDIRECT: "The server redirects to another address, and the key is never sent on. Correct the base URL.",
    Fault.WRONG_KEY: "The API key is missing or was not accepted.",
    Fault.FORBIDDEN: "The server denied access. Check that the API key may use this model from this network.",
    Fault.WRONG_PATH: "The server has no such API at this path. Check the base URL; most end in /v1.",
    Fault.WEB_PAGE: "The server sent a web page, not an API reply. Check the base URL; most end in /v1.",
    Fault.UNKNOWN_MODEL: "The server does not know this model. Check the model's name.",
    Fault.NO_CREDIT: "The account is out of credit or over its budget.",
    Fault.RATE_LIMITED: "The server's rate limit was reached. Try later, or make fewer calls at once.",
    Fault.TOO_LONG: "The conversation is too long for this model.",
    Fault.REJECTED: "The server rejected the request. Check the model's settings.",
    Fault.CONTENT_FILTER: "The provider's content filter blocked the prompt or the answer.",
    Fault.SERVER_ERROR: "The server reported an error of its own.",
    Fault.CUT_OFF: "The reply was cut off before it was finished.",
    Fault.UNREADABLE: "The server's reply is not in the expected format.",
    Fault.TOO_LARGE: "The server's reply is over the size limit.",
}


class CallError(Exception):
    """A call that went wrong. `str()` is fit to show to an admin."""

    def __init__(self, fault: Fault, detail: str = "", *, retry_after_s: float | None = None) -> None:
        super().__init__(f"{fault.advice} {detail}".strip())
        self.fault = fault
        self.detail = detail
        self.retry_after_s = retry_after_s


@dataclass(frozen=True)
class Target:
    """One model behind one endpoint, with everything that is sent along."""

    base_url: str
    api_key: str = field(repr=False)
    model: str
    preset: str = "custom"
    system_prompt: str = ""
    # Chat parameters. `max_tokens` is sent under the preset's name for it, and None is not sent.
    settings: Mapping[str, Any] = field(default_factory=dict)
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    # The model reasons first and sends only `</think>`, so text is held back until that tag.
    unopened_reasoning: bool = False


@dataclass(frozen=True)
class Completion:
    """How a call ended, and what it gave."""

    outcome: Outcome
    # What a voter may see. After a failure or a stop, as much of it as had arrived.
    text: str = ""
    reasoning: str = ""
    refusal: str = ""  # The model's own words, where the provider sends a refusal apart from the text.
    value: float | None = None  # From a judge: its score, or which answer it picked.
    # For admins. It can quote the server, which can quote the prompt: for a private task, use `fault.advice`.
    error: str = ""
    served_model: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    latency_ms: int = 0
    out_of_money: bool = False
    fault: Fault | None = None
    # How long the server asked to be left alone, when the call gave up rather than wait.
    retry_after_s: float | None = None
    # A `</think>` came with no opening tag: set `Target.unopened_reasoning` for this model from now on.
    unopened_reasoning: bool = False
