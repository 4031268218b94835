"""Chats as release 0.1 read them, which dropped their tool steps. Studies hold prompts and vote keys made so."""

import re
from collections.abc import Iterator
from typing import Any

from exchange.readers.cells.calls import is_stored_call
from exchange.readers.cells.messages import (
    CALLERS,
    RESPONDERS,
    as_messages,
    calls_in,
    content_of,
    is_tool_block,
    mentions_calls,
    speaker_of,
)

_MENTION = re.compile("tool|function|observation", re.I)


def traces_in(value: Any) -> Iterator[list[dict[str, Any]]]:
    """The lists of messages with tool steps that a cell or a record holds."""
    if isinstance(value, dict):
        for inner in value.values():
            yield from traces_in(inner)
    elif trace := _as_trace(value):
        yield trace


def without_tool_steps(value: Any) -> Any:
    """A cell or a record from which today's readers get what that release got."""
    if isinstance(value, dict):
        return {key: without_tool_steps(inner) for key, inner in value.items()}
    if trace := _as_trace(value):
        return [_without_calls(message) for message in trace if _was_read(message)]
    return value


def _as_trace(value: Any) -> list[dict[str, Any]] | None:
    if isinstance(value, str) and not (value.startswith("[") and _MENTION.search(value)):  # Spares parsing it.
        return None
    messages = as_messages(value)
    return messages if messages and any(map(_is_tool_step, messages)) else None


def _is_tool_step(message: dict[str, Any]) -> bool:
    if speaker_of(message) in CALLERS + RESPONDERS:
        return True
    if not all(map(is_stored_call, calls_in(message))):
        return True
    content = content_of(message)
    return isinstance(content, list) and any(map(is_tool_block, content))


def _was_read(message: dict[str, Any]) -> bool:
    if speaker_of(message) in CALLERS + RESPONDERS:
        return False
    return bool(content_of(message)) or not mentions_calls(message)


def _without_calls(message: dict[str, Any]) -> dict[str, Any]:
    content = content_of(message)
    if isinstance(content, list):
        content = [block for block in content if not is_tool_block(block)]
    return {"role": speaker_of(message), "content": content}
