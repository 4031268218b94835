"""Reading a client's JSON, of which nothing is trusted, into what an own task can carry."""

import base64
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gateway.kept.wrappers import unwrap
from providers.conversations import Conversation, PicturePart
from providers.tools import BadTools, ToolCall, read_tools
from studies.files.attaching import MOST_FILES
from studies.files.reading.kinds import Kind, kind_of
from studies.files.reading.results import Unfit
from voting.tasks.messages import MAX_MESSAGE_CHARACTERS, storable

MOST_MESSAGES = 500
MOST_CHARACTERS = 300_000  # With the earlier messages and the tools.
MOST_PICTURE_BYTES = 8 * 2**20  # Together.

_PICTURE_ADDRESS = re.compile(r"data:(image/(?:png|jpe?g|webp));base64,")
_SYSTEM_ROLES = ("system", "developer")


class LeftOut(Exception):
    """Two models could not be asked the same question as an own task."""


@dataclass(frozen=True)
class ChatRequest:
    text: str
    system: str = ""
    wrapper: str = ""  # What the client put around the text, such as passages from documents.
    earlier: list[dict[str, Any]] = field(default_factory=list)
    tools: list[dict[str, Any]] = field(default_factory=list)
    pictures: list[PicturePart] = field(default_factory=list)

    @property
    def whole_system(self) -> str:
        """The wrapper joins it, as under Open WebUI's RAG_SYSTEM_CONTEXT, and the message is the person's own words."""
        return "\n\n".join(filter(None, [self.system, self.wrapper]))


def read_request(body: Mapping[str, Any]) -> ChatRequest:
    """Raises LeftOut."""
    _check_settings(body)
    messages = body["messages"]
    if len(messages) > MOST_MESSAGES or not all(isinstance(message, dict) for message in messages):
        raise LeftOut
    systems = [_text_alone(message) for message in messages if message.get("role") in _SYSTEM_ROLES]
    dialogue = [message for message in messages if message.get("role") not in _SYSTEM_ROLES]
    if not dialogue or _is_continuation(dialogue):
        raise LeftOut
    *earlier, last = dialogue
    wrapper, text = unwrap(text_of(last))
    request = ChatRequest(
        text=text,
        system="\n\n".join(filter(None, systems)),
        wrapper=wrapper,
        earlier=_read_earlier(earlier),
        tools=_read_tools(body),
        pictures=[_read_picture(part) for part in other_parts(last)],
    )
    _check_size(request)
    return request


def _is_continuation(dialogue: list[dict[str, Any]]) -> bool:
    """The client goes on by itself. It sends a tool's pictures as a user's message, straight after the results."""
    roles = [message.get("role") for message in dialogue[-2:]]
    return roles[-1] != "user" or roles[0] == "tool"


def text_of(message: Mapping[str, Any]) -> str:
    content = message.get("content")
    if isinstance(content, list):
        content = "\n\n".join(part["text"] for part in content if _is_text(part))
    return storable(content) if isinstance(content, str) else ""


def other_parts(message: Mapping[str, Any]) -> list[Any]:
    """Whatever its content holds beside text."""
    content = message.get("content")
    if content is None or isinstance(content, str):
        return []
    if not isinstance(content, list):
        return [content]
    return [part for part in content if not _is_text(part)]


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "text" and isinstance(part.get("text"), str)


def _text_alone(message: Mapping[str, Any]) -> str:
    """A task's earlier messages can hold no picture."""
    if other_parts(message):
        raise LeftOut
    return text_of(message)


def _check_settings(body: Mapping[str, Any]) -> None:
    """These change what is asked, and an own task has no place for them."""
    if body.get("response_format") not in (None, {"type": "text"}):
        raise LeftOut
    if any(body.get(name) not in (None, "auto", "none") for name in ("tool_choice", "function_call")):
        raise LeftOut
    if any(body.get(name) is not None for name in ("audio", "web_search_options")):
        raise LeftOut


def _read_tools(body: Mapping[str, Any]) -> list[dict[str, Any]]:
    if "none" in (body.get("tool_choice"), body.get("function_call")):
        return []
    try:
        return read_tools(body.get("tools") or body.get("functions"))
    except BadTools:
        raise LeftOut from None


def _read_picture(part: Any) -> PicturePart:
    """Only one that came along. Palate fetches no address that a request names."""
    picture = part.get("image_url") if isinstance(part, dict) else None
    address = picture.get("url") if isinstance(picture, dict) else picture
    if not isinstance(address, str) or len(address) > 2 * MOST_PICTURE_BYTES:
        raise LeftOut
    start = _PICTURE_ADDRESS.match(address)
    if not start:
        raise LeftOut
    try:
        data = base64.b64decode(address[start.end() :])
        kind = kind_of(data)
    except (ValueError, Unfit):
        raise LeftOut from None
    if kind != Kind.PICTURE:
        raise LeftOut
    return PicturePart(start[1], data)


def _read_earlier(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    earlier: list[dict[str, Any]] = []
    unanswered: list[tuple[Any, dict[str, Any]]] = []  # The last message's calls, each with its id.
    for message in messages:
        role = message.get("role")
        text = _text_alone(message)
        if role == "tool":
            _give_result(unanswered, message.get("tool_call_id"), text)
        elif role not in ("user", "assistant") or message.get("function_call") or unanswered:
            raise LeftOut
        elif calls := message.get("tool_calls"):
            unanswered = _read_calls(calls, said=text)
            earlier.append({"role": "assistant", "content": "", "tool_calls": [call for _, call in unanswered]})
        elif text:
            earlier.append({"role": role, "content": text})
    return earlier


def _read_calls(calls: Any, *, said: str) -> list[tuple[Any, dict[str, Any]]]:
    if not isinstance(calls, list):
        raise LeftOut
    read: list[tuple[Any, dict[str, Any]]] = []
    for call in calls:
        function = call.get("function") if isinstance(call, dict) else None
        if not isinstance(function, dict):
            raise LeftOut
        name = function.get("name")
        arguments = function.get("arguments") or ""
        if isinstance(arguments, dict):
            arguments = _spelled_as_json(arguments)
        if not isinstance(name, str) or not isinstance(arguments, str):
            raise LeftOut
        made = ToolCall(storable(name), storable(arguments), said="" if read else said)
        read.append((call.get("id"), made.to_stored()))
    if len(read) > MOST_MESSAGES:
        raise LeftOut
    return read


def _spelled_as_json(arguments: dict[str, Any]) -> str:
    try:
        return json.dumps(arguments, ensure_ascii=False)
    except RecursionError:
        raise LeftOut from None


def _give_result(unanswered: list[tuple[Any, dict[str, Any]]], call_id: Any, result: str) -> None:
    if not isinstance(call_id, str | None):
        raise LeftOut
    for place, (its_id, call) in enumerate(unanswered):
        if its_id == call_id:
            call["result"] = result
            del unanswered[place]
            return
    raise LeftOut


def _check_size(request: ChatRequest) -> None:
    if not request.text and not request.pictures:
        raise LeftOut
    if max(len(request.text), len(request.whole_system)) > MAX_MESSAGE_CHARACTERS:
        raise LeftOut
    stored = Conversation.from_stored(request.earlier, [request.whole_system, request.text], tools=request.tools)
    if stored.characters > MOST_CHARACTERS:
        raise LeftOut
    picture_bytes = sum(len(picture.data) for picture in request.pictures)
    if len(request.pictures) > MOST_FILES or picture_bytes > MOST_PICTURE_BYTES:
        raise LeftOut
