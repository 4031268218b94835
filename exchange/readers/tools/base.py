"""What the reader of another tool's format consists of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from exchange.readers.cells.calls import calls_to_cell
from exchange.readers.cells.messages import Conversation
from exchange.readers.cells.values import cell_text
from exchange.readers.files.documents import Numbered, Record
from providers.tools import ToolCall


class LeftOut(Exception):
    """A sound record that holds nothing further for Palate. The message is the warning, without its place."""


class Remark(str):
    """A warning that follows a record's rows, without its place."""


FORMER = "\0former"  # In a row: that row as release 0.1 made it, by which a study knows its vote.


@dataclass(frozen=True)
class ToolFormat:
    name: str
    matches: Callable[[Record], bool]
    flatten: Callable[[Record], Iterable[Record | Remark]]  # To rows in Palate's own columns.
    gather: Callable[[Numbered], Numbered] = iter  # For formats that spread one vote over several records.
    caveat: str = ""  # A warning that holds for every such file.
    reads_chats: bool = False  # Each record gives one row, from messages that may hold tool steps.


def dig(value: Any, *path: str | int) -> Any:
    """The value at a path, or None where the record is built otherwise."""
    for step in path:
        if isinstance(step, str) and isinstance(value, dict):
            value = value.get(step)
        elif isinstance(step, int) and isinstance(value, list) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def texts_of(blocks: list[Any], kind: str | None, key: str) -> str:
    """What the blocks of one type, or of any, hold under that key."""
    wanted = [block for block in blocks if kind in (None, dig(block, "type"))]
    texts = [cell_text(dig(block, key)) for block in wanted]
    return "\n\n".join(filter(None, texts))


def has_fields(*keys: str) -> Callable[[Record], bool]:
    return lambda record: record.keys() >= set(keys)


def without(record: Record, *keys: str) -> Record:
    return {key: value for key, value in record.items() if key not in keys}


def prompt_columns(chat: Conversation) -> Record:
    context = []
    for message in chat.context:
        calls = {"tool_calls": [call.to_stored() for call in message.calls]} if message.calls else {}
        context.append({"role": message.speaker, "content": message.text} | calls)
    return {"prompt": chat.turns, "context": context}


def call_columns(**calls_by_column: Sequence[Sequence[ToolCall]]) -> Record:
    """Only those that have any, so that other files show no such column."""
    return {column: calls_to_cell(calls) for column, calls in calls_by_column.items() if any(calls)}
