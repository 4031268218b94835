"""What the reader of another tool's format consists of."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from exchange.readers.cells.messages import Conversation
from exchange.readers.files.documents import Numbered, Record


class LeftOut(Exception):
    """A sound record that holds nothing for Palate. The message is the warning, without its place."""


@dataclass(frozen=True)
class ToolFormat:
    name: str
    matches: Callable[[Record], bool]
    flatten: Callable[[Record], Iterable[Record]]  # To rows in Palate's own columns.
    gather: Callable[[Numbered], Numbered] = iter  # For formats that spread one vote over several records.
    caveat: str = ""  # A warning that holds for every such file.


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


def has_fields(*keys: str) -> Callable[[Record], bool]:
    return lambda record: record.keys() >= set(keys)


def without(record: Record, *keys: str) -> Record:
    return {key: value for key, value in record.items() if key not in keys}


def prompt_columns(chat: Conversation) -> Record:
    return {"prompt": chat.turns, "context": [{"role": role, "content": text} for role, text in chat.context]}
