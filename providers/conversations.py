"""What is said to a model: messages, each made of parts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class TextPart:
    text: str


@dataclass(frozen=True)
class Message:
    role: str
    parts: tuple[TextPart, ...]

    @classmethod
    def from_text(cls, role: str, text: str) -> Self:
        return cls(role, (TextPart(text),))

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts)

    def to_json(self) -> dict[str, Any]:
        """Text goes as a plain string, as many servers and chat templates take no list of parts."""
        return {"role": self.role, "content": self.text}


@dataclass(frozen=True)
class Conversation:
    messages: tuple[Message, ...]

    @classmethod
    def from_question(cls, text: str) -> Self:
        return cls((Message.from_text("user", text),))

    @classmethod
    def from_stored(
        cls, context: Iterable[Mapping[str, str]], turns: Sequence[str] = (), replies: Sequence[str] = ()
    ) -> Self:
        """A prompt's context, and then each of its turns, followed by the reply to it where there is one."""
        messages = [Message.from_text(stored["role"], stored["content"]) for stored in context]
        for index, turn in enumerate(turns):
            messages.append(Message.from_text("user", turn))
            if index < len(replies):
                messages.append(Message.from_text("assistant", replies[index]))
        return cls(tuple(messages))

    @property
    def texts(self) -> list[str]:
        return [message.text for message in self.messages]

    @property
    def characters(self) -> int:
        return sum(map(len, self.texts))

    def with_system_prompt(self, text: str) -> "Conversation":
        """A blank one is left out."""
        if not text.strip():
            return self
        return Conversation((Message.from_text("system", text), *self.messages))

    def with_reply(self, text: str) -> "Conversation":
        return Conversation((*self.messages, Message.from_text("assistant", text)))

    def to_json(self) -> list[dict[str, Any]]:
        """The `messages` of OpenAI's chat API, which exports use too."""
        return [message.to_json() for message in self.messages]
