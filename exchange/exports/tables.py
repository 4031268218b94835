"""What every export is before it gets a file format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from exchange.prompt_ids import file_id
from exchange.readers.cells.calls import calls_to_cell
from studies.models import Attachment, Prompt, Reply
from voting.models import Voter

PAGE = 200
PROMPT_EXTRAS = ("reference", "tools", "files", "retired")
Row = dict[str, Any]
M = TypeVar("M", bound=Model)


class Turns(tuple[str, ...]):
    """A text for each turn of a conversation."""


@dataclass(frozen=True)
class Table:
    name: str
    columns: Sequence[str]
    rows: Iterable[Row]


def pages(rows: QuerySet[M]) -> Iterator[list[M]]:
    """A few rows at a time, oldest first. No cursor stays open while a slow download is waited for."""
    last = 0
    while page := list(rows.filter(pk__gt=last).order_by("pk")[:PAGE]):
        yield page
        last = page[-1].pk


def replies_of(answer_ids: Iterable[int]) -> dict[int, list[Reply]]:
    found: dict[int, list[Reply]] = {pk: [] for pk in answer_ids}
    for reply in Reply.objects.filter(answer__in=found).defer("reasoning", "error"):
        found[reply.answer_id].append(reply)
    return found


def prompt_cells(prompt: Prompt, *, with_text: bool = True, turns: int | None = None) -> Row:
    """The reference, tools and files go wherever the text goes, and nowhere else."""
    cells: Row = dict.fromkeys(("prompt_id", "prompt", "topic", "context", *PROMPT_EXTRAS))
    cells["prompt_id"] = file_id(prompt.pk, prompt.external_id)
    cells["topic"] = prompt.topic.name if prompt.topic else None
    cells["retired"] = not prompt.is_private and bool(prompt.retired_at or prompt.erased_at)
    if with_text:
        files = [file for file in prompt.attachments if turns is None or file.turn <= turns]
        cells["prompt"] = Turns(prompt.turns[:turns]) or None
        cells["context"] = prompt.context or None
        cells["reference"] = prompt.reference or None
        cells["tools"] = prompt.tools or None
        cells["files"] = list(map(file_cells, files)) or None
    return cells


def file_cells(file: Attachment) -> Row:
    """A picture is only named."""
    content = {"media_type": file.media_type} if file.is_picture else {"text": file.text}
    return {"name": file.name, "turn": file.turn, "extent": file.extent, "note": file.note} | content


def calls_cell(replies: Sequence[Reply]) -> list[list[Row]] | None:
    if not any(reply.tool_calls for reply in replies):
        return None
    return calls_to_cell([reply.message.tool_calls for reply in replies])


def voter_name(voter: Voter) -> str | None:
    if voter.person:
        return voter.person.email
    return voter.name or None
