"""How text is put into a cell and taken out again. Exports and imports share these, so that any text survives."""

import json
import re
from collections.abc import Sequence

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_OWN_COLUMNS = (
    {"prompt_id", "prompt", "topic", "context"},
    {"ballot_id", "voter", "winner"},
    {"ballot_id", "reference", "retired"},
)
_LIST_START = re.compile(r'\[\s*(?:"|null)')


def listed_turns(cell: str) -> tuple[str, ...] | None:
    """The items of a cell that holds a JSON list of texts, else None."""
    if not _LIST_START.match(cell):
        return None
    try:
        items = json.loads(cell)
    except (ValueError, RecursionError):
        return None
    if all(item is None or isinstance(item, str) for item in items):
        return tuple(item or "" for item in items)
    return None


def turns_to_cell(turns: Sequence[str]) -> str:
    """One turn as it is; several, or one that would be taken for several, as a JSON list."""
    if not turns:
        return ""
    if len(turns) == 1 and listed_turns(turns[0]) is None:
        return turns[0]
    return json.dumps(list(turns), ensure_ascii=False)


def escape_formula(cell: str) -> str:
    """Keep a spreadsheet from running a CSV cell. Text that already looks escaped gains an apostrophe too."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def is_own_export(columns: Sequence[str]) -> bool:
    """Only Palate's own CSV files are unescaped: in any other, a leading apostrophe is part of the text."""
    names = set(columns)
    return any(marks <= names for marks in _OWN_COLUMNS)
