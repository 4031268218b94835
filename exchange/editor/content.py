"""All that the models are given for a prompt, and how large it may be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from django.core.exceptions import ValidationError

from providers.conversations import Conversation, Message
from providers.faults import storable
from studies.files.attaching import drop_files, set_files
from studies.models import Attachment, Prompt

MOST_CHARACTERS = 100_000  # Of each message, and of the reference answer.
MOST_TURNS = 20
MOST_EARLIER = 100

StoredMessage = dict[str, Any]


@dataclass(frozen=True)
class Turn:
    text: str
    files: Sequence[Attachment] = ()

    @property
    def is_blank(self) -> bool:
        return not (self.text.strip() or self.files)


@dataclass(frozen=True)
class Content:
    turns: Sequence[Turn]
    system: str = ""
    earlier: Sequence[StoredMessage] = ()  # The context after the system prompt.
    tools: Sequence[dict[str, Any]] = ()

    @classmethod
    def of(cls, prompt: Prompt) -> Self:
        turns = [Turn(text, prompt.files_of(number)) for number, text in enumerate(prompt.turns, start=1)]
        if prompt.context and prompt.context[0]["role"] == "system":
            return cls(turns, prompt.context[0]["content"], prompt.context[1:], prompt.tools)
        return cls(turns, "", prompt.context, prompt.tools)

    @property
    def texts(self) -> list[str]:
        """Beside files, a stray space or line end is nothing typed."""
        return [turn.text if turn.text.strip() else "" for turn in self.turns]

    @property
    def context(self) -> list[StoredMessage]:
        system = [{"role": "system", "content": self.system}] if self.system.strip() else []
        return [*system, *self.earlier]

    @property
    def digest(self) -> str:
        files = [file.digest for turn in self.turns for file in turn.files]
        return Prompt.digest_of(self.texts, self.context, tools=self.tools, files=files)

    @property
    def essence(self) -> list[Any]:
        """Equal for two contents that differ only as a trip through a form makes them: in line ends and empty boxes."""
        messages = Conversation.from_stored(self.context).messages
        context = [(each.role, plain_lines(each.text), each.tool_calls) for each in messages if not _is_blank(each)]
        turns = []
        for turn, text in zip(self.turns, self.texts, strict=True):
            if not turn.is_blank:
                turns.append((plain_lines(text), [(file.name, file.digest) for file in turn.files]))
        return [context, turns, list(self.tools)]

    def check(self) -> None:
        if not self.turns or self.turns[0].is_blank:
            raise ValidationError("Type a prompt, or attach a file.")
        if len(self.turns) > MOST_TURNS:
            raise ValidationError(f"A prompt can have {MOST_TURNS} turns, and this one has {len(self.turns):,}.")
        if len(self.earlier) > MOST_EARLIER:
            raise ValidationError(
                f"A prompt can have {MOST_EARLIER} earlier messages, and this one has {len(self.earlier):,}."
            )
        check_text(self.system, "The system prompt")
        for number, message in enumerate(Conversation.from_stored(self.earlier).messages, start=1):
            check_text(message.text, f"Earlier message {number}")
            for call in message.tool_calls:
                for text in (call.name, call.arguments, call.result or "", call.said):
                    check_text(text, f"A tool step of earlier message {number}")
        check_text(self.turns[0].text, "The prompt")
        for number, turn in enumerate(self.turns[1:], start=1):
            if turn.is_blank:
                raise ValidationError(f"Follow-up {number} is empty.")
            check_text(turn.text, f"Follow-up {number}")

    def write_to(self, prompt: Prompt) -> None:
        """Saves it. Call it in a transaction."""
        prompt.turns = self.texts
        prompt.context = self.context
        prompt.tools = list(self.tools)
        prompt.digest = self.digest
        prompt.save()
        for number, turn in enumerate(self.turns, start=1):
            set_files(prompt, number, turn.files)
        if prompt.has_files:
            drop_files(prompt, after_turn=len(self.turns))


def _is_blank(message: Message) -> bool:
    return not (message.text.strip() or message.tool_calls)


def plain_lines(text: str) -> str:
    """A browser sends every line end as CR LF, whatever it was given."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_text(text: str, name: str, *, most: int = MOST_CHARACTERS) -> None:
    if len(text) > most:
        raise ValidationError(f"{name} has {len(text):,} characters, and the limit is {most:,}.")
    if storable(text) != text:
        raise ValidationError(f"{name} holds a character that cannot be stored, such as a null.")
