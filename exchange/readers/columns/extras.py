"""Columns that add to a prompt or an answer: its reference, tools, files and tool calls.

Their headings tell nothing of a table's shape, and may mean something else, so their cells have a say too.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from exchange.readers.cells.documents import lists_files
from exchange.readers.cells.nested import is_nested
from exchange.readers.cells.outcomes import to_winner
from exchange.readers.cells.references import PROMPTFOO_COLUMN, expected_answer
from exchange.readers.cells.values import cell_text, quote
from exchange.readers.columns.layout import Layout
from exchange.readers.columns.matching import Matcher
from exchange.readers.own_exports import holds_own_prompts
from exchange.readers.problems import BadValue, Code
from exchange.readers.report import Role
from exchange.readers.table import Table

_QUALITIES = ("reference", "expected", "ideal", "gold", "golden", "groundtruth", "correct", "target", "ref")
_THINGS = ("answer", "answers", "response", "output", "completion")
_REFERENCES = [
    "reference",
    *(quality + thing for quality in _QUALITIES for thing in _THINGS),
    *("参考答案", "参考回答", "标准答案", "musterlösung", "musterantwort", "referenzantwort", "réponseattendue"),
    *("respuestaesperada", "эталонныйответ"),
]
_BARE_REFERENCES = ["expected", "ideal", "gold", "groundtruth", "expectedresult"]
_MOST_WORDS_IN_A_LABEL = 4
_NO_ANSWER = re.compile(r"https?://\S+|(?:[A-Z]{2,10}[-_/ ]?|#)\d{2,}[-/\d]*|(?i:pass|fail)")
_CALLS = {
    Role.TOOL_CALLS: ["toolcalls"],
    Role.TOOL_CALLS_A: ["toolcallsa"],
    Role.TOOL_CALLS_B: ["toolcallsb"],
}


def take_extras(matcher: Matcher) -> None:
    """Call it before columns of answers are looked for, so that none of these is taken for a model."""
    is_own = holds_own_prompts(matcher.table)
    _take_reference(matcher)
    _take_if(matcher, Role.TOOLS, ["tools", "tooldefinitions", "functions"], is_nested)
    for role, names in _CALLS.items():
        _take_if(matcher, role, names, is_nested)
    if is_own:
        _take_if(matcher, Role.RETIRED, ["retired"], lambda cell: True)
        _take_if(matcher, Role.FILES, ["files"], lambda cell: True)
    elif "files" in matcher.names and matcher.table.sampled(matcher.names.index("files")):
        _take_if(matcher, Role.FILES, ["files"], lists_files)


def _take_if(matcher: Matcher, role: Role, names: list[str], fits: Callable[[Any], bool]) -> None:
    """Most cells must fit. One that does not is reported with its row."""
    for index in _columns_named(matcher, names):
        cells = matcher.table.sampled(index)
        if 2 * sum(map(fits, cells)) >= len(cells):
            matcher.layout.index.setdefault(role, index)


def _columns_named(matcher: Matcher, names: list[str]) -> list[int]:
    found = [index for index in matcher.free() if matcher.names[index] in names]
    return sorted(found, key=lambda index: names.index(matcher.names[index]))


def _take_reference(matcher: Matcher) -> None:
    found = _columns_named(matcher, _REFERENCES + _BARE_REFERENCES)
    found.sort(key=lambda index: not matcher.table.sampled(index))  # An empty column gives way.
    for index in found:
        if _holds_references(matcher, index):
            matcher.layout.index.setdefault(Role.REFERENCE, index)


def _holds_references(matcher: Matcher, index: int) -> bool:
    column = matcher.table.columns[index]
    name = matcher.names[index]
    cells = matcher.table.sampled(index)
    if column.startswith("__"):
        return column == PROMPTFOO_COLUMN and any(map(expected_answer, cells))
    holds_votes = matcher.layout.has(Role.WINNER) or matcher.layout.has(Role.A_WON)
    if holds_votes and name != "reference":  # It may name the right vote.
        others = [cell for cell in cells if not _is_outcome(matcher, cell)]
        if name in _BARE_REFERENCES:
            return any(len(cell_text(cell).split()) > _MOST_WORDS_IN_A_LABEL for cell in others)
        return bool(others) or not cells
    if name == "gold" and cells:  # Crowd platforms mark their test questions so.
        return not all(cell_text(cell).lower() in ("true", "false", "0", "1") for cell in cells)
    return True


def _is_outcome(matcher: Matcher, cell: Any) -> bool:
    index = matcher.layout.index
    sides = [index[role] for role in (Role.MODEL_A, Role.MODEL_B) if role in index]
    if cell in matcher.table.columns or cell in matcher.table.sampled(*sides):
        return True
    try:
        to_winner(cell, "", "")
    except BadValue:
        return False
    return True


def warn_of_doubtful_references(table: Table, layout: Layout, mapping: Mapping[str, str]) -> None:
    """In an office's sheet, a "Reference" is as often a ticket's number or a link."""
    if not layout.has(Role.REFERENCE) or Role.REFERENCE in mapping.values() or holds_own_prompts(table):
        return
    index = layout.index[Role.REFERENCE]
    cells = table.sampled(index)
    if cells and all(_NO_ANSWER.fullmatch(cell_text(cell).strip()) for cell in cells):
        column = quote(table.columns[index])
        message = f"took {column} for reference answers, which voters and judges get, though it holds codes or links."
        table.warn(message, code=Code.COLUMNS_UNCLEAR)
