"""What a person sends with a task or a follow-up."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError

from providers.tools import BadTools, read_tools
from studies.models import Attachment, Prompt

MAX_MESSAGE_CHARACTERS = 100_000


@dataclass(frozen=True)
class Asking:
    """One message, checked. Only a task's first has a system prompt, tools or earlier messages."""

    text: str
    files: Sequence[Attachment] = ()
    system: str = ""
    tools: Sequence[dict[str, Any]] = ()
    earlier: Sequence[dict[str, Any]] = ()  # Of a conversation that began elsewhere, as Prompt.context holds them.

    @property
    def has_pictures(self) -> bool:
        return any(file.is_picture for file in self.files)

    def as_prompt(self) -> Prompt:
        """Not saved, and so without its files."""
        context = [{"role": "system", "content": self.system}] if self.system else []
        return Prompt(turns=[self.text], context=[*context, *self.earlier], tools=list(self.tools))

    def repeats(self, prompt: Prompt, turn: int) -> bool:
        return prompt.turns[turn - 1] == self.text and _marks(prompt.files_of(turn)) == _marks(self.files)

    @property
    def contents(self) -> list[Any]:
        """All that tells it from another message. Text alone stands as it does in version 1's fingerprints."""
        extras = [_marks(self.files), self.system, list(self.tools), *self.earlier]
        return [self.text, *extras] if any(extras) else [self.text]


def clean_message(text: str, *, files: Sequence[Attachment] = (), system: str = "", tools: Any = None) -> Asking:
    text = _clean_text(text, "This message")
    if not text and not files:
        raise ValidationError("Type a message first.")
    try:
        return Asking(text, files, _clean_text(system, "The system prompt"), read_tools(tools))
    except BadTools as error:
        raise ValidationError(str(error)) from None


def fingerprint_of(key: str, contents: list[Any]) -> str:
    return hashlib.sha256(ascii([key, contents]).encode()).hexdigest() if key else ""


def storable(text: str) -> str:
    """PostgreSQL can store neither a null nor half of a surrogate pair."""
    return text.replace("\0", "").encode(errors="replace").decode()


def _marks(files: Sequence[Attachment]) -> list[tuple[str, str]]:
    return [(file.name, file.digest) for file in files]


def _clean_text(text: str, subject: str) -> str:
    text = text.replace("\r\n", "\n").strip("\n").rstrip()
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise ValidationError(f"{subject} has {len(text):,} characters, and the limit is {MAX_MESSAGE_CHARACTERS:,}.")
    return storable(text)
