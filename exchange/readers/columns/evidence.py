"""What a column's cells show it to be, whatever its heading claims: votes, or ids."""

import re
from collections.abc import Collection
from typing import Any

from exchange.readers.cells.nested import nested_value
from exchange.readers.cells.outcomes import has_vote_events, to_winner
from exchange.readers.cells.values import cell_text, is_number
from exchange.readers.problems import BadValue

_OF_VOTES = re.compile(
    r"vot(?:e|ing)|winn|prefer|\bpref\b|choice|chosen|verdict|better|best|pick|select|label|judg|annotat|rater|review",
    re.I,
)
_OF_MEASURES = re.compile(
    r"score|rating|count|total|cancel|time|confidence|round|version|(?:\b|_)(?:id|n|num)(?:\b|_)", re.I
)
_ID = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:[a-z]+[-_])?(?=[a-z]*\d)(?=\d*[a-z])[0-9a-z]{16,}", re.I
)
_CODE = re.compile(r"https?://\S+|\S+@\S+\.\w+|(?=.*[a-z])(?=.*(?:_|\d\d|-\d))[\w./:-]+", re.I | re.A)
_LONGEST_CODE = 300


def is_outcome(cell: Any) -> bool:
    """Without knowing the models' names."""
    try:
        return not isinstance(cell, list | dict) and to_winner(cell, "", "") is not None
    except BadValue:
        return False


def items_in(cells: list[Any]) -> list[Any]:
    """With each list replaced by its items."""
    items = []
    for value in map(nested_value, cells):
        items += value if isinstance(value, list) else [value]
    return items


def are_outcomes(cells: list[Any], models: Collection[str] = ()) -> bool:
    """Most are. 0 is none by itself, but often stands among them."""
    texts = [cell_text(item).strip() for item in items_in(cells)]
    telling = [text for text in texts if text != "0"]
    return 2 * sum(text in models or is_outcome(text) for text in telling) > len(telling)


def look_like_votes(heading: str, cells: list[Any], models: Collection[str] = (), *, are_sought: bool = False) -> bool:
    """Bare numbers count only under a heading that speaks of votes. So do letters and names, unless none is read."""
    texts = [cell_text(item).strip() for item in items_in(cells)]
    if has_vote_events(texts):
        return True
    last_step = heading.rpartition(".")[2]
    if _OF_VOTES.search(last_step) and not _OF_MEASURES.search(last_step):
        return are_outcomes(cells, models)
    if are_sought:
        return are_outcomes(cells, models) and not all(map(is_number, texts))
    return are_outcomes(cells) and any(len(text) > 3 and is_outcome(text) for text in texts)


def name_columns(cells: list[Any], headings: Collection[str]) -> bool:
    """As votes do in a table with a column for each model."""
    return any(cell_text(cell).strip() in headings for cell in cells) and are_outcomes(cells, headings)


def are_ids(cells: list[Any]) -> bool:
    return _all_match(_ID, cells)


def are_codes(cells: list[Any]) -> bool:
    """Ids, links, addresses and names such as `task_12`, in which nobody answers a question."""
    return are_ids(cells) or _all_match(_CODE, cells)


def _all_match(pattern: re.Pattern[str], cells: list[Any]) -> bool:
    texts = [cell_text(cell).strip() for cell in cells]
    return bool(texts) and all(len(text) <= _LONGEST_CODE and pattern.fullmatch(text) for text in texts)
