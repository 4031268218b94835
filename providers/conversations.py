"""What is said to a model: messages, each made of parts."""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Self

from providers.tools import ToolCall

# Servers refuse a conversation that goes on after a call without its result.
NOT_RUN = "This tool was not run, so there is no result."


@dataclass(frozen=True)
class TextPart:
    text: str

    def to_json(self) -> dict[str, Any]:
        return {"type": "text", "text": self.text}


def document_part(name: str, text: str) -> TextPart:
    """A document goes under its name, in a code block that nothing in it can close."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return TextPart(f"{name}:\n\n{fence}\n{text}\n{fence}")


@dataclass(frozen=True)
class PicturePart:
    media_type: str
    data: bytes = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        encoded = base64.b64encode(self.data).decode()
        return {"type": "image_url", "image_url": {"url": f"data:{self.media_type};base64,{encoded}"}}


@dataclass(frozen=True)
class Message:
    role: str
    parts: tuple[TextPart | PicturePart, ...]
    tool_calls: tuple[ToolCall, ...] = ()

    @classmethod
    def from_text(cls, role: str, text: str) -> Self:
        return cls(role, (TextPart(text),))

    @classmethod
    def from_stored(cls, role: str, content: str, tool_calls: Iterable[Mapping[str, Any]] | None = None) -> Self:
        return cls(role, (TextPart(content),), tuple(map(ToolCall.from_stored, tool_calls or ())))

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if isinstance(part, TextPart))

    @property
    def steps(self) -> list[ToolCall]:
        """The calls that were answered, which come before the text."""
        return [call for call in self.tool_calls if call.result is not None]

    @property
    def open_calls(self) -> list[ToolCall]:
        """The calls with which the message ends."""
        return [call for call in self.tool_calls if call.result is None]

    @property
    def spelled_out(self) -> str:
        """The text with its tool calls, for a reader that takes only text."""
        before = [call.spelled_out for call in self.steps]
        after = [call.spelled_out for call in self.open_calls]
        return "\n\n".join(filter(None, [*before, self.text, *after]))

    def to_json(self) -> dict[str, Any]:
        """Without its tool calls. Text alone goes as a plain string, as many servers take no list of parts."""
        pictures = [part for part in self.parts if isinstance(part, PicturePart)]
        if not pictures:
            return {"role": self.role, "content": self.text}
        parts = [picture.to_json() for picture in pictures]
        if self.text:
            parts.append(TextPart(self.text).to_json())
        return {"role": self.role, "content": parts}


@dataclass(frozen=True)
class Conversation:
    messages: tuple[Message, ...]
    tools: Sequence[Mapping[str, Any]] = ()  # As providers.tools.read_tools gives them.

    @classmethod
    def from_question(cls, text: str) -> Self:
        return cls((Message.from_text("user", text),))

    @classmethod
    def from_stored(
        cls,
        context: Iterable[Mapping[str, Any]],
        turns: Sequence[str | Message] = (),
        replies: Sequence[str | Message] = (),
        *,
        tools: Sequence[Mapping[str, Any]] = (),
    ) -> Self:
        """A prompt's context, and then each of its turns, followed by the reply to it where there is one."""
        messages = [Message.from_stored(each["role"], each["content"], each.get("tool_calls")) for each in context]
        for index, turn in enumerate(turns):
            messages.append(_as_message("user", turn))
            if index < len(replies):
                messages.append(_as_message("assistant", replies[index]))
        return cls(tuple(messages), tuple(tools))

    @property
    def texts(self) -> list[str]:
        """All the words that a model is given."""
        definitions = [json.dumps(self.tools, ensure_ascii=False)] if self.tools else []
        return definitions + [message.spelled_out for message in self.messages]

    @property
    def characters(self) -> int:
        return sum(map(len, self.texts))

    def with_system_prompt(self, text: str) -> "Conversation":
        """A blank one is left out. It joins the prompt's own, since many chat templates allow only one."""
        if not text.strip():
            return self
        if self.messages and self.messages[0].role == "system":
            own, *rest = self.messages
            return replace(self, messages=(Message("system", (TextPart(text), *own.parts)), *rest))
        return replace(self, messages=(Message.from_text("system", text), *self.messages))

    def with_reply(self, text: str) -> "Conversation":
        return replace(self, messages=(*self.messages, Message.from_text("assistant", text)))

    def in_words(self) -> list[dict[str, str]]:
        """Each message's role and content, with its tool calls spelled out."""
        return [{"role": message.role, "content": message.spelled_out} for message in self.messages]

    def to_json(self) -> list[dict[str, Any]]:
        """The `messages` of OpenAI's chat API, which exports use too."""
        call_ids = (f"call{number:05d}" for number in count(1))  # Mistral takes only nine letters and digits.
        sent = []
        for place, message in enumerate(self.messages, start=1):
            sent += _with_calls(message, call_ids, is_last=place == len(self.messages))
        return sent


def _as_message(role: str, given: str | Message) -> Message:
    return Message.from_text(role, given) if isinstance(given, str) else given


def _with_calls(message: Message, call_ids: Iterator[str], *, is_last: bool) -> list[dict[str, Any]]:
    sent = []
    for step in message.steps:
        sent += _exchange(step.said, [step], call_ids)
    if message.open_calls:
        said = "\n\n".join(filter(None, [message.text, *(call.said for call in message.open_calls)]))
        calling, *results = _exchange(said, message.open_calls, call_ids)
        sent += [calling] if is_last else [calling, *results]
    elif message.text or not message.steps:
        sent.append(message.to_json())
    return sent


def _exchange(said: str, calls: list[ToolCall], call_ids: Iterator[str]) -> list[dict[str, Any]]:
    """The assistant's message that makes the calls, and a message with the result of each."""
    made = []
    results = []
    for call in calls:
        call_id = next(call_ids)
        function = {"name": call.name, "arguments": call.arguments or "{}"}
        made.append({"id": call_id, "type": "function", "function": function})
        result = NOT_RUN if call.result is None else call.result
        results.append({"role": "tool", "tool_call_id": call_id, "content": result})
    return [{"role": "assistant", "content": said, "tool_calls": made}, *results]
