"""What goes into a model call and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from providers.tools import ToolCall

# Fields of a request that no setting can replace.
RESERVED_FIELDS = ("model", "messages", "stream", "n")
DEADLINE_S = 300.0
# A server that asks for a longer wait is given up on.
LONGEST_PAUSE_S = 300.0


class Outcome(StrEnum):
    COMPLETE = "complete"
    TRUNCATED = "truncated"  # Some text, then the token cap or the size limit.
    EMPTY = "empty"
    FILTERED = "filtered"
    REFUSED = "refused"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Concern(StrEnum):
    """What a fault is about, and so the most that may be paused or stopped for it."""

    CALL = "call"
    MODEL = "model"
    ENDPOINT = "endpoint"
    MONEY = "money"  # That of the endpoint's account.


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
    MODEL_UNAVAILABLE = "model_unavailable"
    NO_CREDIT = "no_credit"
    TOO_DEAR = "too_dear"
    QUOTA_SPENT = "quota_spent"
    RATE_LIMITED = "rate_limited"
    TOO_LONG = "too_long"
    PROMPT_CUT = "prompt_cut"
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

    @property
    def concern(self) -> Concern:
        """As a rule. A server's reply can show otherwise, so for one call see `Completion.concern`."""
        return _CONCERNS.get(self, Concern.CALL)

    @property
    def is_passing(self) -> bool:
        """The same call may well succeed a little later."""
        return self in (Fault.RATE_LIMITED, Fault.SERVER_ERROR, Fault.CUT_OFF)

    @property
    def is_lasting(self) -> bool:
        """Whatever it concerns will go on failing until somebody mends it."""
        return self in _LASTING

    @property
    def is_about_the_prompt(self) -> bool:
        """The model and its server are working."""
        return self in (Fault.CONTENT_FILTER, Fault.TOO_LONG, Fault.PROMPT_CUT)


_LASTING = {
    Fault.BAD_HEADER: Concern.MODEL,
    Fault.UNKNOWN_MODEL: Concern.MODEL,
    Fault.MODEL_UNAVAILABLE: Concern.MODEL,
    Fault.QUOTA_SPENT: Concern.MODEL,
    Fault.BAD_URL: Concern.ENDPOINT,
    Fault.REDIRECT: Concern.ENDPOINT,
    Fault.WRONG_KEY: Concern.ENDPOINT,
    Fault.WRONG_PATH: Concern.ENDPOINT,
    Fault.NO_CREDIT: Concern.MONEY,
}
_CONCERNS = _LASTING | {
    Fault.FORBIDDEN: Concern.MODEL,
    Fault.RATE_LIMITED: Concern.MODEL,  # Providers set their limits model by model.
    Fault.DNS: Concern.ENDPOINT,
    Fault.UNREACHABLE: Concern.ENDPOINT,
    Fault.TLS: Concern.ENDPOINT,
    Fault.WEB_PAGE: Concern.ENDPOINT,
}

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
    Fault.MODEL_UNAVAILABLE: "The server does not offer this model for chat, or not to this key. Choose another model.",
    Fault.NO_CREDIT: "The account is out of credit or over its budget.",
    Fault.TOO_DEAR: "The account's credit does not cover a request of this size. Lower the token cap, or add credit.",
    Fault.QUOTA_SPENT: "This model's quota for the day is used up. Try tomorrow, or raise the quota.",
    Fault.RATE_LIMITED: "The server's rate limit was reached. Try later, or make fewer calls at once.",
    Fault.TOO_LONG: "The conversation is too long for this model.",
    Fault.PROMPT_CUT: "The server cut the conversation short, so the model did not read all of it. "
    "Give the model a longer context; on Ollama, set OLLAMA_CONTEXT_LENGTH.",
    Fault.REJECTED: "The server rejected the request. Check the model's settings.",
    Fault.CONTENT_FILTER: "The provider's content filter blocked the prompt or the answer.",
    Fault.SERVER_ERROR: "The server reported an error of its own.",
    Fault.CUT_OFF: "The reply was cut off before it was finished.",
    Fault.UNREADABLE: "The server's reply is not in the expected format.",
    Fault.TOO_LARGE: "The server's reply is over the size limit.",
}


class CallError(Exception):
    """A call that went wrong. `str()` is fit to show to an admin."""

    def __init__(
        self, fault: Fault, detail: str = "", *, retry_after_s: float | None = None, concern: Concern | None = None
    ) -> None:
        super().__init__(f"{fault.advice} {detail}".strip())
        self.fault = fault
        self.detail = detail
        self.retry_after_s = retry_after_s
        self.concern = concern or fault.concern
        self.reported: dict[str, str] = {}  # The server's own `message`, `code` and `param`, without secrets.

    @property
    def rejects_stream_options(self) -> bool:
        return self.fault is Fault.REJECTED and "stream_options" in self.detail

    @property
    def asks_for_a_pause(self) -> bool:
        """The server has named a time to come back, and it is near enough to wait for."""
        return self.retry_after_s is not None and self.retry_after_s <= LONGEST_PAUSE_S and self.fault.is_passing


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
    # For a whole call, with its retries.
    deadline_s: float = DEADLINE_S

    def time_allowed(self, at_most_s: float | None) -> float:
        return self.deadline_s if at_most_s is None else min(self.deadline_s, at_most_s)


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
    cached_tokens: int = 0  # Those of the input tokens that the provider had in its cache.
    latency_ms: int = 0  # Of the last attempt alone.
    out_of_money: bool = False
    fault: Fault | None = None
    # How long the server asked to be left alone, when the call gave up rather than wait.
    retry_after_s: float | None = None
    # A `</think>` came with no opening tag: set `Target.unopened_reasoning` for this model from now on.
    unopened_reasoning: bool = False
    tool_calls: tuple[ToolCall, ...] = ()
    # What the fault concerns. Left out, it is what such a fault does as a rule.
    concern: Concern | None = None

    def __post_init__(self) -> None:
        if self.fault and not self.concern:
            object.__setattr__(self, "concern", self.fault.concern)

    @property
    def is_put_off(self) -> bool:
        """The server asked for a wait, which is left to the caller. That is no failure of the model's."""
        return self.outcome is Outcome.CANCELLED and self.retry_after_s is not None

    def with_error(self, error: CallError, *, is_put_off: bool = False) -> "Completion":
        outcome = Outcome.FILTERED if error.fault is Fault.CONTENT_FILTER else Outcome.FAILED
        return replace(
            self,
            outcome=Outcome.CANCELLED if is_put_off else outcome,
            error=str(error),
            fault=error.fault,
            concern=error.concern,
            out_of_money=error.fault is Fault.NO_CREDIT,
            retry_after_s=error.retry_after_s,
        )
