"""Rows as an import will leave them. Far lighter than model instances, of which a large file would need too many."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from exchange.readers.records import VoteRow
from providers.tools import ToolCall
from studies.models import Attachment
from studies.style import Style


@dataclass(slots=True, eq=False)
class Named:
    """A topic, a contestant or a voter. Every draft's `pk` is 0 until its row exists."""

    name: str
    pk: int = 0
    kind: str = ""  # Of a voter.


@dataclass(slots=True, eq=False)
class PromptDraft:
    pk: int = 0
    external_id: str = ""
    turns: list[str] = field(default_factory=list)
    context: list[dict[str, Any]] = field(default_factory=list)
    digest: str = ""
    topic: Named | None = None
    tools: str = ""  # As JSON text.
    reference: str = ""
    files: tuple[Attachment, ...] = ()
    is_retired: bool = False
    is_erased: bool = False
    previous: "PromptDraft | None" = None  # The version that it replaced.

    def versions(self) -> Iterator["PromptDraft"]:
        """This one, and then the earlier ones."""
        version: PromptDraft | None = self
        while version:
            yield version
            version = version.previous


@dataclass(slots=True)
class ReplyDraft:
    text: str
    status: str
    style: Style | None = None  # None for one that is stored already.
    latency_ms: int | None = None
    cost: float | None = None
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""


@dataclass(slots=True, eq=False)
class AnswerDraft:
    prompt: PromptDraft
    contestant: Named
    pk: int = 0
    stored_status: str = ""
    replies: list[ReplyDraft] = field(default_factory=list)


@dataclass(slots=True)
class VoteDraft:
    row: VoteRow
    voter: Named
    prompt: PromptDraft | None
    left: Named
    right: Named
    left_answer: AnswerDraft | None
    right_answer: AnswerDraft | None
