"""Ask a model for one reply, through any server that speaks OpenAI's chat API."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx2

from providers import transport
from providers.calls import RESERVED_FIELDS, CallError, Completion, Fault, Outcome, Target
from providers.conversations import Conversation
from providers.cut_prompts import find_cut
from providers.presets import preset_named
from providers.replies import IncomingReply

# How long to wait for the token counts once the answer has finished.
USAGE_GRACE_S = 3.0

# Base URLs and models whose servers rejected `stream_options`, so that each costs one wasted request, not one a call.
_without_stream_options: set[tuple[str, str]] = set()


def complete(
    target: Target,
    conversation: Conversation,
    *,
    on_text: Callable[[str], None] | None = None,
    should_stop: Callable[[], bool] | None = None,
    deadline_s: float | None = None,
    attempts: int = transport.ATTEMPTS,
    leaves_pauses: bool = False,
) -> Completion:
    """Stream one reply. A provider's fault is reported in the result, never raised. Safe to call from many threads.

    Both callbacks run on the caller's thread, at most 20 times a second; `should_stop` runs even while the server is
    silent. `on_text` gets the whole visible text whenever that changes. The text only grows, except when a `</think>`
    shows that it was reasoning: see `Target.unopened_reasoning`. `deadline_s` can shorten the target's deadline.
    `leaves_pauses` is for a caller with other work to do while a server wants a rest: see `Completion.is_put_off`.
    """
    deadline_s = target.time_allowed(deadline_s)
    quotes_tags = any("think>" in text for text in conversation.texts)
    reply = IncomingReply(target, prompt_quotes_tags=quotes_tags)
    shown = ""
    seen_size = 0

    def show(text: str) -> None:
        nonlocal shown
        if on_text and text != shown:
            shown = text
            on_text(text)

    def poll() -> None:
        nonlocal seen_size
        if should_stop and should_stop():
            raise transport.Stopped
        if on_text and reply.size != seen_size:
            seen_size = reply.size
            show(reply.split().text)

    error = None
    stopped = False
    try:
        poll()
        # Once a model has written anything, the call is billed and may have been shown, so it is not made again.
        call = transport.with_retries(
            lambda: _ask(conversation, reply),
            deadline_s,
            attempts,
            may_repeat=lambda: not reply.size,
            leaves_pauses=leaves_pauses,
        )
        transport.run(call, deadline_s, poll)
    except CallError as raised:
        error = raised
    except transport.Stopped:
        stopped = True
    completion = reply.completion(error, stopped=stopped)
    if leaves_pauses and error and error.asks_for_a_pause and not reply.size:
        completion = completion.with_error(error, is_put_off=True)
    has_finished = not completion.fault and completion.outcome is not Outcome.CANCELLED
    if has_finished and (cut := find_cut(target, conversation, reply.tokens_read, reply.cached_tokens)):
        completion = completion.with_error(cut)
    show(completion.text)
    return completion


def _request_body(target: Target, conversation: Conversation) -> dict[str, Any]:
    cap = preset_named(target.preset).token_cap_parameter
    chosen = {cap if name == "max_tokens" else name: value for name, value in target.settings.items()}
    fields = {"stream_options": {"include_usage": True}, **chosen, **target.extra_body}
    if (target.base_url, target.model) in _without_stream_options:
        del fields["stream_options"]
    body = {
        "model": target.model,
        "messages": conversation.with_system_prompt(target.system_prompt).to_json(),
        "stream": True,
    }
    for name, value in fields.items():
        if value is not None and name not in RESERVED_FIELDS:
            body[name] = value
    if conversation.tools:
        body["tools"] = list(conversation.tools)
    return body


async def _ask(conversation: Conversation, reply: IncomingReply) -> None:
    target = reply.target
    body = _request_body(target, conversation)
    try:
        await _receive(body, reply)
    except CallError as error:
        if not error.rejects_stream_options or reply.size:
            raise
        body.pop("stream_options", None)
        await _receive(body, reply)
        _without_stream_options.add((target.base_url, target.model))


async def _receive(body: dict[str, Any], reply: IncomingReply) -> None:
    reply.asked_at = time.monotonic()
    try:
        async with transport.request(reply.target, "chat/completions", body) as response:
            if "json" in response.headers.get("content-type", "").lower():
                await _read_whole(response, reply)
            else:
                await _read_stream(response, reply)
    except CallError:
        # A fault after the finish costs the token counts at most.
        if not reply.finish_reason:
            raise


async def _read_whole(response: httpx2.Response, reply: IncomingReply) -> None:
    """The reply of a server that ignores `stream`."""
    whole = transport.parse_json(await response.aread(), reply.target)
    reply.add(whole)
    if not whole.get("choices"):
        raise CallError(Fault.UNREADABLE)
    # JSON that parses has arrived in full, so it needs no finish reason to prove that.
    reply.finish_reason = reply.finish_reason or "stop"


async def _read_stream(response: httpx2.Response, reply: IncomingReply) -> None:
    labelled = "event-stream" in response.headers.get("content-type", "")
    response.headers["content-type"] = "text/event-stream"  # Home-made servers often say text/plain.
    with suppress(TimeoutError):
        async with asyncio.timeout(None) as grace:
            async for event in httpx2.EventSource(response):
                if event.data.strip() == "[DONE]":
                    # Reading to the end lets the connection be used again.
                    grace.reschedule(asyncio.get_running_loop().time() + transport.POLL_S)
                elif event.data.strip():
                    reply.add(transport.parse_json(event.data, reply.target))
                if reply.oversized:
                    return
                if reply.finish_reason and grace.when() is None:
                    grace.reschedule(asyncio.get_running_loop().time() + USAGE_GRACE_S)
    if not reply.finish_reason:
        raise CallError(Fault.CUT_OFF if labelled or reply.size else Fault.UNREADABLE)
