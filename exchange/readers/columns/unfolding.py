"""Nested fields as columns. Only those in use are added, so a file that reads without them reads as if it had none."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exchange.readers.cells.messages import replies_in
from exchange.readers.cells.values import quote
from exchange.readers.columns.fields import Each, Field, as_one_value, field_called, find_fields
from exchange.readers.columns.guessing import guess_fields
from exchange.readers.columns.matching import OF_PAIRS, Matcher, columns_called
from exchange.readers.columns.shapes import find_layout
from exchange.readers.columns.sides import speaks_of_order
from exchange.readers.columns.view import View
from exchange.readers.problems import BadValue, Code, ReadError
from exchange.readers.report import Role, Shape
from exchange.readers.table import Table, is_blank

NAMES = (Role.MODEL, Role.MODEL_A, Role.MODEL_B, Role.VOTER, Role.PROMPT_ID)
_ANSWERS = (Role.ANSWER, Role.ANSWER_A, Role.ANSWER_B)
_READ_WHOLE = {"tools", "tooldefinitions", "functions", "files", "toolcalls", "toolcallsa", "toolcallsb", "context"}


def unfold(view: View, *, model_is_given: bool) -> None:
    table = view.table
    table.sample_late_columns()
    view.fields = find_fields(table, _columns_to_open(view.matcher()))
    chosen = _chosen_fields(view)
    table.nested = [field.name for field in view.fields]
    if not view.fields:
        return
    flat = view.matcher()
    guessed = _guessed_fields(view, flat, chosen, model_is_given)
    if guessed:
        readings = ", ".join(f"{quote(field.name)} as {role}" for field, role in guessed.items())
        table.warn(f"read the nested fields {readings}.", code=Code.COLUMNS_UNCLEAR)
    used: dict[Field, str | None] = {field: None for field in view.fields if speaks_of_order(field.name)}
    used = {field: role for field, role in (used | guessed | chosen).items() if role != Role.IGNORE}
    unused = [field for field in view.fields if field not in {*used, *chosen} and not field.is_numbered]
    table.unused_fields = {
        field.name: list(map(as_one_value, field.sampled(table))) for field in unused if _is_open(flat, field)
    }
    if not used:
        return
    for field, role in used.items():
        if role and field.column not in flat.mapped and not _is_stored_reply(table, field.column):
            view.mapping[table.columns[field.column]] = Role.IGNORE
        if role == Role.WINNER:
            _mention_other_items(table, field)
    _add_fields(view, used)


def _columns_to_open(matcher: Matcher) -> Iterator[int]:
    """A list in a column of prompts or answers is its turns, and JSON text there is only text."""
    roles = {index: role for role, index in matcher.layout.index.items() if role not in NAMES}
    for index, name in enumerate(matcher.names):
        has_objects = any(isinstance(cell, dict) for cell in matcher.table.sampled(index))
        is_text = index in roles or index in matcher.layout.answer_columns
        if name not in _READ_WHOLE and (has_objects or not is_text):
            yield index


def _is_open(matcher: Matcher, field: Field) -> bool:
    """Whoever ignores a column ignores what is in it."""
    return matcher.mapped.get(field.column) is not Role.IGNORE


def _chosen_fields(view: View) -> dict[Field, str]:
    """Takes them out of the mapping, and spells what stays there as the table does."""
    table = view.table
    chosen = {}
    mapping: dict[str, str] = {}
    for name, role in view.mapping.items():
        field = None if name in table.columns else field_called(table, name, view.fields)
        if field:
            chosen[field] = role
        else:
            mapping |= {table.columns[index]: role for index in columns_called(table.columns, name)}
    view.mapping = mapping
    view.fields += [field for field in chosen if field not in view.fields]
    return chosen


def _guessed_fields(view: View, flat: Matcher, chosen: dict[Field, str], model_is_given: bool) -> dict[Field, Role]:
    table = view.table
    unfit = {role for role, index in flat.layout.index.items() if _is_unfit(flat, role, index)}
    known = set(flat.layout.index) - unfit
    known |= _implied_by([*chosen.values(), *view.mapping.values()])
    if model_is_given:
        known.add(Role.MODEL)
    free = [field for field in view.fields if field not in chosen and _is_open(flat, field)]
    guesses = guess_fields(table, free, {Role(role): field for field, role in chosen.items()}, known)
    shape = _shape_without_fields(view)
    if shape is Shape.UNKNOWN or unfit & {*NAMES, Role.PROMPT, Role.WINNER}:
        wanted = set(guesses)
    elif shape is Shape.ANSWERS:
        wanted = {Role.MODEL, *unfit} if Role.MODEL in guesses else set()
    elif shape is not Shape.VOTES and {Role.WINNER, *OF_PAIRS} & {*guesses, *chosen.values()}:
        wanted = set(guesses) if {Role.MODEL_A, Role.MODEL_B} <= {*known, *guesses, *chosen.values()} else set()
    else:
        wanted = set()
    return {field: role for role, field in guesses.items() if role in wanted}


def _implied_by(mapped: list[str]) -> set[Role]:
    """The roles that others stand in for."""
    implied = set()
    if Role.VOTER_VOTES in mapped:
        implied |= {Role.WINNER, Role.VOTER}
    if Role.SCORE_A in mapped:
        implied.add(Role.WINNER)
    if Role.PAIR in mapped:
        implied |= {Role.MODEL_A, Role.MODEL_B}
    if mapped.count(Role.MODEL_ANSWERS) == 2:
        implied |= OF_PAIRS
    return implied


def _shape_without_fields(view: View) -> Shape:
    unheard = replace(view.table, _warnings={})
    unheard.sample = view.table.sample
    try:
        return find_layout(unheard, view.mapping).shape
    except ReadError:  # The reading that counts raises it again, if it still holds.
        return Shape.UNKNOWN


def _is_unfit(matcher: Matcher, role: Role, index: int) -> bool:
    """Its heading names the role, but its cells are objects, with the value somewhere inside."""
    if index in matcher.mapped or (role in _ANSWERS and _is_stored_reply(matcher.table, index)):
        return False
    return any(isinstance(cell, dict) and cell for cell in matcher.table.sampled(index))


def _is_stored_reply(table: Table, index: int) -> bool:
    try:
        return any(isinstance(cell, dict) and replies_in(cell) for cell in table.sampled(index))
    except BadValue:
        return True


def _mention_other_items(table: Table, winner: Field) -> None:
    if not winner.is_numbered:
        return
    steps = tuple(step for step in winner.steps if not step.isdecimal())
    every = Field(".".join([table.columns[winner.column], *steps]), winner.column, steps)
    values = map(as_one_value, every.sampled(table))
    if any(isinstance(value, list) and len(value) > 1 for value in values):
        table.warn(
            f"{quote(winner.name)} is one item of a list that seems to hold more votes, which are not read. "
            f"To read them all, map {quote(every.name)} to winner instead.",
            code=Code.COLUMNS_UNCLEAR,
        )


def _add_fields(view: View, used: dict[Field, str | None]) -> None:
    table = view.table
    fields = [field for field in view.fields if field in used]  # In the file's order, which decides the sides.
    sides = [place for place, field in enumerate(fields) if used[field] in (Role.MODEL_A, Role.MODEL_B)]

    def derive(number: int, cells: list[Any]) -> Iterator[list[Any]]:
        values = [field.read(cells) for field in fields]
        if len(sides) == 2 and all(is_blank(cells[fields[place].column]) for place in sides):
            table.warn("left out, because it is not about two models.", number)  # A log has other events too.
            return
        for item in range(_count_items(fields, values)):
            yield [_item_of(value, item) for value in values]

    is_spread = any(field.list_in(table) for field in fields if used[field])
    view.add_columns({field.name: used[field] for field in fields}, derive)
    view.table.is_spread = is_spread


def _count_items(fields: list[Field], values: list[Any]) -> int:
    """A row for each item of a list. What stands beside that list holds for all of them."""
    lists = {}
    for field, value in zip(fields, values, strict=True):
        if isinstance(value, Each) and len(value.values) > 1:
            lists[field.column, field.steps[: value.depth]] = (field.name, len(value.values))
    if len(lists) > 1:
        first, second, *_ = (quote(name) for name, _ in lists.values())
        raise BadValue(f"{first} and {second} are in different lists. Ignore one, or name its item by number.")
    return max((length for _, length in lists.values()), default=1)


def _item_of(value: Any, item: int) -> Any:
    if not isinstance(value, Each):
        return value
    if len(value.values) > 1:
        return value.values[item]
    return value.values[0] if value.values else None
