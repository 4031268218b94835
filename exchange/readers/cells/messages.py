"""Chat messages, in OpenAI's, Anthropic's or ShareGPT's spelling, to context, turns and replies."""

import ast
import json
import re
import warnings
from typing import Any, NamedTuple

from exchange.readers import limits
from exchange.readers.cells.values import cell_text, quote, to_text
from exchange.readers.problems import BadValue

_SPEAKERS = {
    **dict.fromkeys(("user", "human", "prompter"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "bot", "model", "ai", "bard", "bing"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}
Message = tuple[str, str]


class Conversation(NamedTuple):
    context: list[Message]
    turns: list[str]
    replies: list[str]


def _parsed(text: str) -> Any:
    """JSON, or the Python literal that pandas writes into a CSV cell, with or without commas between messages."""
    if len(text) > limits.CELL_CHARS:
        return None
    try:
        if not text.startswith("[{'"):
            return json.loads(text)
        with warnings.catch_warnings(action="ignore"):
            return json.loads(json.dumps(ast.literal_eval(text.replace("}\n {", "}, {"))))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def reply_in(cell: dict[str, Any]) -> Any:
    """The text of a stored chat completion or message. Any other object is itself the answer."""
    choices = cell.get("choices")
    first = cell
    if isinstance(choices, list) and choices and isinstance(choices[0], dict):
        first = choices[0]
    message = first.get("message", first)
    if isinstance(message, dict) and message.get("role") == "assistant" and "content" in message:
        return content_text(message["content"])
    return cell


def as_messages(cell: Any) -> list[dict[str, Any]] | None:
    """The cell's messages, if it holds a list of them, as such or as JSON text."""
    if isinstance(cell, str) and cell.startswith("[") and re.search(r"""(["'])(?:role|from)\1""", cell):
        cell = _parsed(cell)
    if isinstance(cell, list) and cell and all(map(_is_message, cell)):
        return cell
    return None


def _is_message(item: Any) -> bool:
    return isinstance(item, dict) and ("role" in item or "from" in item)


def content_text(content: Any) -> str:
    if isinstance(content, dict):
        texts = [content[key] for key in ("answer", "text", "content") if key in content]
        return cell_text(texts[0] if texts else content)
    if not isinstance(content, list):
        return cell_text(content)
    parts = [part if isinstance(part, dict) else {"text": part} for part in content]
    for part in parts:
        kind = cell_text(part.get("type"))
        if "image" in kind or "audio" in kind:
            raise BadValue("a message holds an image or sound, and Palate compares text only.")
    return "\n\n".join(cell_text(part["text"]) for part in parts if "text" in part)


def to_messages(raw: list[dict[str, Any]]) -> list[Message]:
    """Tool calls and their results are no part of what a voter compares."""
    if len(raw) > 2 * limits.TURNS + 1:
        raise BadValue(f"more than {limits.TURNS} turns, which is the limit.")
    messages = []
    for message in raw:
        speaker = cell_text(message.get("role", message.get("from"))).strip().lower()
        if speaker in ("tool", "function", "function_call", "observation"):
            continue
        if speaker not in _SPEAKERS:
            raise BadValue(f"a message is from {quote(speaker)}; expected system, user or assistant.")
        content = next((message[key] for key in ("content", "value", "text", "refusal") if message.get(key)), "")
        calls_a_tool = message.get("tool_calls") or message.get("function_call")
        if content or not calls_a_tool:
            messages.append((_SPEAKERS[speaker], to_text(content_text(content))))
    return messages


def to_conversation(raw: list[dict[str, Any]]) -> Conversation:
    """A chat that ends with the user is a request: all before its last message is fixed context."""
    messages = to_messages(raw)
    speakers = [speaker for speaker, _ in messages]
    if "user" not in speakers:
        raise BadValue("the conversation has no message from the user.")
    if speakers[-1] == "user":
        return Conversation(messages[:-1], [messages[-1][1]], [])
    return split_turns(messages)


def split_turns(messages: list[Message]) -> Conversation:
    """Split a chat into user turns and the reply to each, after whatever precedes the first turn."""
    chat = Conversation([], [], [])
    last = ""
    for speaker, text in messages:
        if speaker == "system" or (speaker == "assistant" and not chat.turns):
            chat.context.append((speaker, text))
            continue
        side = chat.turns if speaker == "user" else chat.replies
        if speaker == last:
            side[-1] += f"\n\n{text}"
        else:
            side.append(text)
        last = speaker
    return chat
