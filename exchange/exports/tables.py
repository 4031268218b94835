"""What every export is before it gets a file format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from exchange.prompt_ids import file_id
from studies.models import Prompt, Reply
from voting.models import Voter

PAGE = 200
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
    return {
        "prompt_id": file_id(prompt.pk, prompt.external_id),
        "prompt": Turns(prompt.turns[:turns]) if with_text and prompt.turns else None,
        "topic": prompt.topic.name if prompt.topic else None,
        "context": prompt.context if with_text and prompt.context else None,
    }


def voter_name(voter: Voter) -> str | None:
    if voter.person:
        return voter.person.email
    return voter.name or None
