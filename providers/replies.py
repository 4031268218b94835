"""Gather a chat reply from its chunks, trusting no field to be present or of the right type."""

import time
from typing import Any

from providers import faults
from providers.calls import CallError, Completion, Fault, Outcome, Target
from providers.incoming_calls import IncomingCalls
from providers.reasoning import Split, split_reasoning
from providers.usage import Usage, read_usage

# Answer and reasoning together: about 100,000 tokens.
MAX_REPLY_CHARS = 400_000
MAX_MODEL_NAME_CHARS = 200

_OVERSIZED = "oversized"
_CAPPED = {"length", "max_tokens", "model_length", "model_context_window_exceeded", _OVERSIZED}
_FILTERED = {"content_filter", "safety", "recitation", "blocklist", "prohibited_content", "spii"}
_BROKEN = {"error", "abort", "insufficient_system_resource"}


class IncomingReply:
    """Written by the event loop, and read by the caller's thread while it grows."""

    def __init__(self, target: Target, *, prompt_quotes_tags: bool = False) -> None:
        self.target = target
        self.prompt_quotes_tags = prompt_quotes_tags
        self.content: list[str] = []
        self.reasoning: list[str] = []
        self.refusal: list[str] = []
        self.calls = IncomingCalls()
        self.size = 0
        self.finish_reason = ""
        self.served_model = ""
        self.input_tokens: int | None = None
        self.output_tokens: int | None = None
        self.cached_tokens = 0
        self.tokens_read: int | None = None  # Also those that a server leaves out of `input_tokens`.
        self.asked_at = time.monotonic()  # Set again for each attempt.
        self.finished_at: float | None = None

    @property
    def oversized(self) -> bool:
        return self.finish_reason == _OVERSIZED

    def add(self, chunk: Any) -> None:
        """Take one chunk of a stream, or a whole reply that was not streamed."""
        if not isinstance(chunk, dict):
            raise CallError(Fault.UNREADABLE)
        if model := _string(chunk.get("model")):
            self.served_model = model
        if usage := read_usage(chunk.get("usage")):
            self._add_usage(usage)
        choices = chunk.get("choices")
        if isinstance(choices, list) and choices:
            self._add_choice(_object(choices[0]))
        if self.finish_reason and self.finished_at is None:
            self.finished_at = time.monotonic()

    def _add_usage(self, usage: Usage) -> None:
        self.input_tokens = usage.input_tokens
        self.output_tokens = usage.output_tokens
        self.cached_tokens = usage.cached_tokens
        self.tokens_read = usage.tokens_read

    def _add_choice(self, choice: dict[str, Any]) -> None:
        reason = _string(choice.get("finish_reason")).partition(":")[0].lower()
        if self.finish_reason:
            # Azure's asynchronous filter gives its verdict after the stop.
            if reason in _FILTERED:
                self.finish_reason = reason
            return
        if choice.get("error") or reason in _BROKEN:
            raise faults.error_from_body(choice.get("error") or "", self.target)
        delta = _object(choice.get("delta") or choice.get("message"))
        self._append(self.reasoning, _string(delta.get("reasoning_content")) or _string(delta.get("reasoning")))
        self._append(self.refusal, _string(delta.get("refusal")))
        content = delta.get("content")
        self._append(self.content, _text_of(content))
        if isinstance(content, list):
            for part in content:
                self._append(self.reasoning, _text_of(_object(part).get("thinking")))
        self.size += self.calls.add(delta, room=MAX_REPLY_CHARS - self.size)
        self.finish_reason = _OVERSIZED if self.size > MAX_REPLY_CHARS else reason

    def _append(self, pieces: list[str], piece: str) -> None:
        if piece:
            room = max(0, MAX_REPLY_CHARS - self.size)
            pieces.append(piece[:room])
            self.size += len(piece)

    def split(self, *, finished: bool = False) -> Split:
        raw = "".join(self.content)
        if not finished and "\ud800" <= raw[-1:] <= "\udbff":
            raw = raw[:-1]  # The pair's other half is in the next chunk.
        return split_reasoning(
            faults.storable(raw),
            finished=finished,
            # A server that sends reasoning in a field of its own has already taken it out of the content.
            starts_inside=self.target.unopened_reasoning and not self.reasoning,
            quoted=self.prompt_quotes_tags,
        )

    def completion(self, error: CallError | None = None, *, stopped: bool = False) -> Completion:
        if self.finish_reason:
            # The answer is whole and paid for, whatever ended the wait for its token counts.
            stopped = False
            error = CallError(Fault.CONTENT_FILTER) if self.finish_reason in _FILTERED else None
        was_cut_short = error or stopped or self.finish_reason in _CAPPED
        split = self.split(finished=not was_cut_short)
        sent_apart = faults.storable("".join(self.reasoning)).strip()
        reasoning = "\n\n".join(filter(None, [sent_apart, split.reasoning]))
        tool_calls = self.calls.finished()
        has_answer = bool(split.text or tool_calls)
        outcome, explanation = (Outcome.CANCELLED, "") if stopped else self._classify(has_answer, reasoning)
        ended_at = self.finished_at or time.monotonic()
        completion = Completion(
            outcome=outcome,
            text=split.text,
            reasoning=reasoning,
            refusal=faults.quote("".join(self.refusal), self.target),
            error=explanation,
            served_model=faults.storable(self.served_model)[:MAX_MODEL_NAME_CHARS],
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
            cached_tokens=self.cached_tokens,
            latency_ms=round((ended_at - self.asked_at) * 1000),
            unopened_reasoning=split.unopened,
            tool_calls=tool_calls,
        )
        return completion.with_error(error) if error else completion

    def _classify(self, has_answer: bool, reasoning: str) -> tuple[Outcome, str]:
        refusal = faults.quote("".join(self.refusal), self.target)
        if refusal:
            return Outcome.REFUSED, f"The model refused: “{refusal}”"
        if self.finish_reason == "refusal":
            return Outcome.REFUSED, "The model refused."
        if self.finish_reason not in _CAPPED:
            return (Outcome.COMPLETE, "") if has_answer else (Outcome.EMPTY, "The model finished without an answer.")
        limit = f"the limit of {MAX_REPLY_CHARS:,} characters" if self.oversized else "the token cap"
        if has_answer:
            return Outcome.TRUNCATED, f"The answer reached {limit}."
        if reasoning:
            return Outcome.EMPTY, f"Reasoning used up {limit} before any answer."
        return Outcome.EMPTY, f"The model, perhaps by hidden reasoning, used up {limit} before any answer."


def _string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text_of(content: Any) -> str:
    """Content is a string or a list of typed parts."""
    if isinstance(content, list):
        parts = map(_object, content)
        return "".join(_string(part.get("text")) for part in parts if part.get("type") == "text")
    return _string(content)
