"""A prompt as the API takes and gives it."""

import json
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any, Literal

from ninja import Field, Schema
from pydantic import BaseModel, BeforeValidator, StrictBool, WithJsonSchema

from exchange.editor.content import Content, StoredMessage, Turn
from exchange.editor.editing import Draft
from exchange.editor.forms import checked_tools
from exchange.prompt_ids import file_id
from providers.tools import ToolCall
from studies.files.api import FileOut
from studies.models import Prompt
from studies.schemas import without_defaults


class EarlierMessage(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str
    tool_calls: list[ToolCall] = []

    model_config = {"extra": "forbid"}

    def to_stored(self) -> StoredMessage:
        return self.model_dump(exclude=set() if self.tool_calls else {"tool_calls"})


def _from_json_text(given: Any) -> Any:
    """A multipart form has no lists."""
    try:
        return json.loads(given or "[]") if isinstance(given, str) else given
    except (ValueError, RecursionError):
        raise ValueError("it must be a list, or a list as JSON text") from None


# Described in place, since a body that is declared by hand cannot refer to other schemas.
_MESSAGES = WithJsonSchema({"type": "array", "items": {"type": "object", "required": ["role", "content"]}})
Texts = Annotated[list[str], BeforeValidator(_from_json_text)]
Messages = Annotated[list[EarlierMessage], BeforeValidator(_from_json_text), _MESSAGES]


class PromptIn(Schema):
    prompt: str = Field("", description="The first turn.")
    follow_ups: Texts = Field([], description="The later turns.")
    system: str | None = None
    context: Messages = Field([], description="Messages between the system prompt and the first turn.")
    tools: Any = Field(None, description="Definitions as for OpenAI, Anthropic or MCP, or their JSON text.")
    topic: str | None = None
    reference: str | None = Field(None, description="A good answer, for voters and judges.")

    model_config = {"extra": "forbid"}

    def applied_to(self, before: Draft) -> Draft:
        """Only the fields that were sent change. Each turn keeps its files."""
        sent = self.model_fields_set
        old = before.content
        first = self.prompt if "prompt" in sent else "".join(old.texts[:1])
        later = self.follow_ups if "follow_ups" in sent else old.texts[1:]
        files = dict(enumerate(turn.files for turn in old.turns))
        content = Content(
            turns=[Turn(text, files.get(index, ())) for index, text in enumerate([first, *later])],
            system=(self.system or "") if "system" in sent else old.system,
            earlier=[message.to_stored() for message in self.context] if "context" in sent else old.earlier,
            tools=checked_tools(self.tools) if "tools" in sent else old.tools,
        )
        topic = (self.topic or "") if "topic" in sent else before.topic
        reference = (self.reference or "") if "reference" in sent else before.reference
        return replace(before, content=content, topic=topic, reference=reference)


class PromptChanges(PromptIn):
    """Only the fields that are sent change."""

    retired: StrictBool = Field(False, description="True retires it, and false brings it back.")

    model_config = {"json_schema_extra": without_defaults}

    def applied_to(self, before: Draft) -> Draft:
        is_retired = self.retired if "retired" in self.model_fields_set else before.is_retired
        return replace(super().applied_to(before), is_retired=is_retired)


class PromptFile(FileOut):
    turn: int


class PromptOut(Schema):
    id: int
    prompt_id: str = Field(description="What it goes by in files.")
    prompt: str
    follow_ups: list[str]
    system: str
    context: list[dict[str, Any]]
    tools: list[dict[str, Any]]
    topic: str | None
    placed_in: str | None = Field(description="The topic where Palate has placed it, if it was given none.")
    reference: str
    files: list[PromptFile]
    answers: int = Field(validation_alias="answer_count", description="How many can be voted on.")
    is_shared_task: bool
    retired: bool
    retired_at: datetime | None
    previous_version: int | None = Field(validation_alias="previous_version_id")
    replaced_by: int | None

    @staticmethod
    def resolve_prompt_id(prompt: Prompt) -> str:
        return file_id(prompt.pk, prompt.external_id)

    @staticmethod
    def resolve_prompt(prompt: Prompt) -> str:
        return "".join(prompt.turns[:1])

    @staticmethod
    def resolve_follow_ups(prompt: Prompt) -> list[str]:
        return prompt.turns[1:]

    @staticmethod
    def resolve_system(prompt: Prompt) -> str:
        return Content.of(prompt).system

    @staticmethod
    def resolve_context(prompt: Prompt) -> list[StoredMessage]:
        return list(Content.of(prompt).earlier)

    @staticmethod
    def resolve_topic(prompt: Prompt) -> str | None:
        return prompt.topic.name if prompt.topic else None

    @staticmethod
    def resolve_files(prompt: Prompt) -> list[Any]:
        return prompt.attachments

    @staticmethod
    def resolve_is_shared_task(prompt: Prompt) -> bool:
        return prompt.author_id is not None

    @staticmethod
    def resolve_retired(prompt: Prompt) -> bool:
        return prompt.retired_at is not None
