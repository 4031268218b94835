"""The files of a prompt, as Palate's exports list them."""

from collections.abc import Sequence
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.nested import nested_value
from exchange.readers.cells.values import shorten, to_text
from exchange.readers.problems import BadValue
from exchange.readers.records import FileRow
from exchange.readers.table import is_blank


def lists_files(cell: Any) -> bool:
    files = nested_value(cell)
    return isinstance(files, list) and all(map(_is_file, files))


def _is_file(item: Any) -> bool:
    if not isinstance(item, dict) or not isinstance(item.get("name"), str):
        return False
    return isinstance(item.get("text"), str) or bool(item.get("media_type"))


def to_files(cell: Any) -> tuple[FileRow, ...]:
    if is_blank(cell):
        return ()
    listed = nested_value(cell)
    if not lists_files(listed):
        raise BadValue("the files should be a JSON list, with the name and text of each.")
    return tuple(sorted(map(_to_file, listed), key=lambda file: file.turn))


def _to_file(item: dict[str, Any]) -> FileRow:
    turn = item.get("turn", 1)
    if type(turn) is not int or not 1 <= turn <= limits.TURNS:
        raise BadValue("a file's turn should be a whole number, counted from 1.")
    text = item.get("text")
    return FileRow(
        name=to_text(item["name"]),
        turn=turn,
        text=to_text(text) if isinstance(text, str) else None,
        extent=shorten(item.get("extent"), 60),
        note=to_text(item.get("note")),
    )


def as_typed(turns: Sequence[str], files: Sequence[FileRow]) -> tuple[str, ...]:
    """Pairs and battles also hold each document at the end of its turn, as the models got it."""
    typed = list(turns)
    for file in reversed(files):
        if file.turn > len(typed):
            raise BadValue(f"a file belongs to turn {file.turn}, which the prompt does not have.")
        turn = typed[file.turn - 1]
        fence = turn.rpartition("\n")[2]
        block = f"{file.name}:\n\n{fence}\n{file.text}\n{fence}"
        if fence.startswith("```") and turn.endswith(block):
            typed[file.turn - 1] = turn.removesuffix(block).removesuffix("\n\n")
    return tuple(typed)
