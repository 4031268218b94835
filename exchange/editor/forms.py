"""What the editor's pages send."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from pydantic import TypeAdapter

from accounts.models import Person
from exchange.editor.content import Content, StoredMessage, Turn, plain_lines
from exchange.editor.editing import Draft
from exchange.editor.splitting import MOST_PROMPTS, Separator, split_prompts
from providers.tools import BadTools, ToolCall, read_tools
from rankings.topics.placements import MAX_NAME
from studies.files.access import find_files
from studies.models import Attachment

ROLES = {"user": "User", "assistant": "Assistant", "system": "System"}
_CALLS = TypeAdapter(list[ToolCall])


def checked_tools(given: Any) -> list[dict[str, Any]]:
    try:
        return read_tools(given)
    except BadTools as problem:
        raise ValidationError(str(problem)) from None


def _rows(data: QueryDict, kind: str) -> Iterator[tuple[int, str]]:
    """Each row's number and text. A box needs a name of its own for the browser to keep its draft."""
    number = 1
    while (text := data.get(f"{kind}_{number}")) is not None:
        yield number, text
        number += 1


@dataclass
class EarlierRow:
    role: str
    text: str = ""
    calls: str = ""  # An imported message's tool steps as JSON, which the page carries and does not change.
    keeps_calls: bool = True

    def to_stored(self) -> StoredMessage | None:
        """None if it has been emptied."""
        if self.role not in ROLES:
            raise ValidationError("An earlier message must be the user’s, the assistant’s or the system’s.")
        message: StoredMessage = {"role": self.role, "content": self.text}
        if self.calls and self.keeps_calls:
            try:
                calls = _CALLS.validate_json(self.calls)
            except ValueError:
                raise ValidationError("The tool steps of an earlier message cannot be read.") from None
            message["tool_calls"] = [call.to_stored() for call in calls]
        return message if self.text.strip() or message.get("tool_calls") else None


@dataclass
class PromptForm:
    """The boxes of one prompt, as they were typed. Its rows come and go, which suits no Django form."""

    prompt: str = ""
    follow_ups: list[Turn] = field(default_factory=list)
    system: str = ""
    earlier: list[EarlierRow] = field(default_factory=list)
    tools: str = ""
    topic: str = ""
    reference: str = ""
    seen: str = ""
    has_lost_files: bool = False

    @classmethod
    def showing(cls, draft: Draft) -> Self:
        content = draft.content
        earlier = []
        for message in content.earlier:
            calls = json.dumps(message["tool_calls"]) if message.get("tool_calls") else ""
            earlier.append(EarlierRow(message["role"], message["content"], calls))
        return cls(
            prompt="".join(content.texts[:1]),
            follow_ups=list(content.turns[1:]),
            system=content.system,
            earlier=earlier,
            tools=json.dumps(content.tools, ensure_ascii=False, indent=2) if content.tools else "",
            topic=draft.topic,
            reference=draft.reference,
            seen=draft.stamp,
        )

    @classmethod
    def sent(cls, data: QueryDict, *, by: Person) -> Self:
        boxes = ("prompt", "system", "tools", "topic", "reference", "seen")
        typed: dict[str, Any] = {name: plain_lines(data.get(name, "")) for name in boxes}
        form = cls(**typed)
        for number, text in _rows(data, "follow_up"):
            try:
                files = find_files(by, data.getlist(f"follow_up_{number}_files"))
            except ValidationError:
                files = []
                form.has_lost_files = True
            form.follow_ups.append(Turn(plain_lines(text), files))
        for number, text in _rows(data, "earlier"):
            role = data.get(f"earlier_{number}_role", "")
            calls = data.get(f"earlier_{number}_calls", "")
            form.earlier.append(EarlierRow(role, plain_lines(text), calls, f"earlier_{number}_keeps_calls" in data))
        return form

    def add_row(self, kind: str) -> None:
        if kind == "follow_up":
            self.follow_ups.append(Turn(""))
        else:
            follows_user = bool(self.earlier) and self.earlier[-1].role == "user"
            self.earlier.append(EarlierRow("assistant" if follows_user else "user"))

    def content(self, files: list[Attachment]) -> Content:
        """With the first turn's files. Rows that were left empty are no part of it."""
        if self.has_lost_files:
            raise ValidationError("A follow-up’s files are no longer there. Save again to go on without them.")
        turns = [Turn(self.prompt, files), *(turn for turn in self.follow_ups if not turn.is_blank)]
        earlier = [message for row in self.earlier if (message := row.to_stored())]
        return Content(turns, self.system, earlier, checked_tools(self.tools))


class ManyPromptsForm(forms.Form):
    text = forms.CharField(
        label="Prompts",
        strip=False,
        widget=forms.Textarea({"rows": 12, "dir": "auto"}),
        help_text=f"Up to {MOST_PROMPTS:,}. You will see how they were read before anything is added.",
    )
    separator = forms.ChoiceField(
        label="Where one ends and the next begins", choices=Separator, initial=Separator.LINE, widget=forms.RadioSelect
    )
    topic = forms.CharField(
        label="Topic for all of them",
        required=False,
        max_length=MAX_NAME,
        widget=forms.TextInput({"list": "topics", "autocomplete": "off"}),
    )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if "text" in given and "separator" in given:
            given["texts"] = split_prompts(given["text"], given["separator"])
        return given

    @property
    def stamp(self) -> str:
        """Of how the text was read, so that only what has been previewed is added."""
        return hashlib.sha256(json.dumps(self.cleaned_data["texts"]).encode()).hexdigest()[:32]
