"""The fields nested in a table's cells, each named by its dotted path, such as `data.prompt` or `judge.0`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

from exchange.readers import limits
from exchange.readers.cells.messages import as_messages, to_messages
from exchange.readers.cells.nested import nested_value
from exchange.readers.cells.values import is_number, to_number
from exchange.readers.files.documents import column_label
from exchange.readers.problems import BadValue
from exchange.readers.table import Table, is_blank

Steps = tuple[str, ...]
_ITEM_NAMES = ("from_name", "question_name")  # A form's results are a list in which each item names its question.
_OF_THE_FORM = {*_ITEM_NAMES, "to_name"}  # Its wiring, which is the same for every answer.
_WITHDRAWN = "was_cancelled"
_TUPLE_LENGTHS = ({2}, {3})
_ITEMS_LOOKED_AT = 1000


class Each(NamedTuple):
    """What a path without an item's number finds in a list: a value for each item."""

    values: list[Any]
    depth: int  # The steps that lead to the list.


class Turns(list[str]):
    """What one speaker says in a chat. It stays a list, however short."""


@dataclass(frozen=True)
class Field:
    name: str
    column: int
    steps: Steps

    @property
    def is_numbered(self) -> bool:
        return any(map(_is_place, self.steps))

    def read(self, cells: list[Any]) -> Any:
        if self.column >= len(cells):
            return None
        return _value_at(nested_value(cells[self.column]), self.steps)

    def sampled(self, table: Table) -> list[Any]:
        values = []
        for cells in table.sample:
            with suppress(BadValue):  # It is reported with its row, if the field is used.
                values.append(self.read(cells))
        return [value for value in values if _is_filled(value)]

    def list_in(self, table: Table) -> tuple[int, Steps] | None:
        """The list for each of whose items this field has a value, if there is one."""
        for value in self.sampled(table):
            if isinstance(value, Each):
                return self.column, self.steps[: value.depth]
        return None


def find_fields(table: Table, columns: Iterable[int]) -> list[Field]:
    """Those in the first rows of these columns. Past the limit, numbered and deep ones give way."""
    fields = []
    for column in columns:
        values = [nested_value(cell) for cell in table.sampled(column)]
        paths = filter(None, _paths(values, ()))
        for steps in islice(paths, limits.COLUMNS):
            name = ".".join(map(column_label, [table.columns[column], *steps]))
            fields.append(Field(name, column, steps))
    by_name = {field.name: field for field in fields if field.name not in table.columns}
    likeliest = sorted(by_name.values(), key=lambda field: (field.is_numbered, len(field.steps)))
    kept = set(likeliest[: limits.NESTED_COLUMNS])
    return [field for field in by_name.values() if field in kept]


def field_called(table: Table, name: str, offered: list[Field]) -> Field | None:
    """A path that is not on offer counts too, if any row has a value there."""
    for field in offered:
        if field.name.casefold() == name.casefold():
            return field
    for column, heading in enumerate(table.columns):
        if not name.casefold().startswith(f"{heading.casefold()}."):
            continue
        steps = tuple(name[len(heading) + 1 :].split("."))
        field = Field(name, column, steps)
        if len(steps) <= limits.NESTED_DEPTH and any(_holds(field, cells) for _, cells in table.rows()):
            return field
    return None


def as_one_value(value: Any) -> Any:
    if not isinstance(value, Each):
        return value
    filled = [item for item in value.values if not is_blank(item)]
    if not filled:
        return None
    return filled[0] if len(filled) == 1 else filled


def _holds(field: Field, cells: list[Any]) -> bool:
    try:
        return _is_filled(field.read(cells))
    except BadValue:
        return True


def _is_filled(value: Any) -> bool:
    return not is_blank(as_one_value(value))


def _is_place(step: str) -> bool:
    return step.isdecimal() and len(step) < 10


def _paths(values: list[Any], steps: Steps, *, is_item: bool = False) -> Iterator[Steps]:
    """The paths to plain values, in all that several rows hold at one place."""
    objects = [value for value in values if isinstance(value, dict)]
    lists = [value for value in values if isinstance(value, list) and not isinstance(value, Turns)]
    if not is_item and any(map(_is_plain, values)):
        yield steps
    if len(steps) == limits.NESTED_DEPTH:
        return
    unnamed = []
    for items in lists:
        with suppress(BadValue):
            if members := _by_name(items):
                objects.append(members)
            elif items:
                unnamed.append(items)
    for key in dict.fromkeys(chain.from_iterable(objects)):
        members_there = [_member(members, key) for members in objects if key in members]
        yield from _paths(members_there, (*steps, str(key)))
    if unnamed and not is_item:
        yield from _paths(list(islice(chain.from_iterable(unnamed), _ITEMS_LOOKED_AT)), steps, is_item=True)
        if set(map(len, unnamed)) in _TUPLE_LENGTHS:
            for place, items_there in enumerate(zip(*unnamed, strict=True)):
                yield from _paths(list(items_there), (*steps, str(place)))


def _is_plain(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return not is_blank(value) and not any(isinstance(item, dict | list) for item in items)


def _value_at(value: Any, steps: Steps) -> Any:
    for depth, step in enumerate(steps):
        if isinstance(value, list) and _is_place(step):
            value = value[int(step)] if int(step) < len(value) else None
            continue
        if isinstance(value, list):
            members = _by_name(value)
            if members is None:
                return Each([_value_in_item(item, steps[depth:]) for item in value], depth)
            value = members
        if not isinstance(value, dict):
            return None
        by_place_next = any(map(_is_place, steps[depth + 1 : depth + 2]))
        value = value.get(step) if by_place_next else _member(value, step)
    is_list_of_one = isinstance(value, list) and len(value) == 1 and not isinstance(value, Turns)
    return value[0] if is_list_of_one and _is_plain(value) else value


def _value_in_item(item: Any, steps: Steps) -> Any:
    if isinstance(item, dict) and item.get(_WITHDRAWN) is True:
        return None
    return as_one_value(_value_at(item, steps))


def _member(members: dict[str, Any], key: str) -> Any:
    """Messages may be pairs of a speaker and a text, of which the first `offset` are a template's examples."""
    value = members.get(key)
    if key != "messages" or not isinstance(value, list):
        return value
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in value):
        return value
    offset = members.get("offset")
    pairs = value[int(to_number(offset) or 0) :] if is_number(offset) else value
    speakers = ("user", "assistant")
    return [{"role": speakers[place % 2], "content": text} for place, (_, text) in enumerate(pairs)]


def _without_wiring(item: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in item.items() if key not in _OF_THE_FORM}


def _by_name(items: list[Any]) -> dict[str, Any] | None:
    """A chat by its speakers, or a form's results by their questions. None for any other list."""
    for key in _ITEM_NAMES:
        if results := [item for item in items if isinstance(item, dict) and isinstance(item.get(key), str)]:
            named = {item[key]: _without_wiring(item) for item in results}
            return named if len(named) == len(results) else None
    messages = as_messages(items)
    if not messages or not all("content" in message or "value" in message for message in messages[:1]):
        return None
    said: dict[str, Any] = {}
    for message in to_messages(messages):
        said.setdefault(message.speaker, Turns()).append(message.text)
    if "system" in said:
        said["system"] = "\n\n".join(said["system"])
    return said
