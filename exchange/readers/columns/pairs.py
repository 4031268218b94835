"""A pair's two models from one column that names both, and its winner from a score for each side."""

import re
from collections.abc import Iterator
from typing import Any

from exchange.readers.cells.nested import nested_value
from exchange.readers.cells.values import cell_text, quote, to_number
from exchange.readers.columns.evidence import are_ids
from exchange.readers.columns.matching import Matcher
from exchange.readers.columns.view import View
from exchange.readers.problems import BadValue, Code, ReadError
from exchange.readers.records import Winner
from exchange.readers.report import Role

_HEADINGS = ("pair", "modelpair", "models", "modelnames", "matchup", "cmpkey")
_SEPARATORS = [re.compile(mark, re.I) for mark in (r"[ _-](?:vs\.?|versus)[ _-]", r"[|,;]", "__", "_")]
_LONGEST_PAIR = 500
_NAME = re.compile(r"[^\W\d_]{2}|^o\d")


def split_pairs(view: View) -> None:
    matcher = view.matcher()
    column = matcher.layout.index.get(Role.PAIR)
    if column is None:
        column = _find_pair_column(matcher)
    if column is None:
        return

    def derive(number: int, cells: list[Any]) -> Iterator[list[Any]]:
        models = _two_models(cells[column])
        if not models:
            raise BadValue(f'{quote(cells[column])} does not name two models clearly. Write it as "one vs other".')
        yield models

    view.set_aside(matcher.layout, Role.MODEL_A, Role.MODEL_B)
    view.replace_columns({column: Role.PAIR}, [Role.MODEL_A, Role.MODEL_B], derive)


def _find_pair_column(matcher: Matcher) -> int | None:
    layout = matcher.layout
    table = matcher.table
    if any(map(layout.has, (Role.MODEL_A, Role.MODEL_B, Role.LOSER))) or layout.answer_columns:
        return None
    if not layout.has(Role.ANSWER_A, Role.ANSWER_B) and (layout.has(Role.PROMPT) or not layout.has(Role.WINNER)):
        return None  # It may have a column for each model.
    for index in matcher.free():
        if matcher.names[index] not in _HEADINGS:
            continue
        pairs = [_two_models(cell) for cell in table.sampled(index)]
        names = [name for pair in pairs for name in pair]
        if 2 * sum(map(bool, pairs)) > len(pairs) and all(map(_NAME.search, names)) and not are_ids(names):
            first, second = map(quote, names[:2])
            message = f"took {quote(table.columns[index])} for the two models in order, such as {first} and {second}."
            table.warn(message, code=Code.COLUMNS_UNCLEAR)
            return index
    return None


def _two_models(cell: Any) -> list[str]:
    """Empty unless the cell parts in just one way."""
    parts = nested_value(cell)
    if not isinstance(parts, list):
        text = cell_text(cell)
        marks = [mark for mark in _SEPARATORS if len(text) <= _LONGEST_PAIR and mark.search(text)]
        parts = marks[0].split(text) if marks else []
    names = [part.strip() for part in parts if isinstance(part, str)]
    return names if len(parts) == len(names) == 2 and all(names) else []


def compare_scores(view: View) -> None:
    """Only on request, as a lower score may be the better one."""
    layout = view.matcher().layout
    table = view.table
    sources = {layout.index[role]: role for role in (Role.SCORE_A, Role.SCORE_B) if layout.has(role)}
    if not sources:
        return
    if len(sources) == 1:
        raise ReadError(f"{table.title}: map one column to score_a and another to score_b.", Code.COLUMNS_UNCLEAR)

    def derive(number: int, cells: list[Any]) -> Iterator[list[Any]]:
        left, right = (to_number(cells[column], decimal_comma=table.decimal_comma) for column in sources)
        if left is None or right is None:
            yield [None]
        elif left == right:
            yield [Winner.TIE]
        else:
            yield [Winner.MODEL_A if left > right else Winner.MODEL_B]

    view.set_aside(layout, Role.WINNER)
    view.replace_columns(sources, [Role.WINNER], derive)


def name_by_outcome(view: View) -> None:
    """Files for preference tuning seldom say who wrote an answer, and one model may have written both."""
    matcher = view.matcher()
    if (matcher.guessed(Role.ANSWER_A), matcher.guessed(Role.ANSWER_B)) != ("chosen", "rejected"):
        return
    view.set_aside(matcher.layout, Role.WINNER, Role.LOSER)
    view.replace_columns({}, [Role.WINNER, Role.LOSER], lambda number, cells: [["chosen", "rejected"]])
