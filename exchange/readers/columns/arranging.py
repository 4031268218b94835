"""Bring a table into the plain form that a layout describes: one value in a cell, and one vote in a row."""

from exchange.readers.cells.values import listed, quote
from exchange.readers.columns.layout import Layout
from exchange.readers.columns.pairs import compare_scores, split_pairs
from exchange.readers.columns.spreading import spread_votes
from exchange.readers.columns.unfolding import NAMES, unfold
from exchange.readers.columns.view import View
from exchange.readers.problems import Code, ReadError
from exchange.readers.report import Role


def arrange(view: View, *, model_is_given: bool = False) -> None:
    unfold(view, model_is_given=model_is_given)
    compare_scores(view)
    spread_votes(view)
    split_pairs(view)


def require_clear_columns(view: View, layout: Layout, *, judge_is_given: bool) -> None:
    if layout.doubts:
        raise ReadError("\n".join(layout.doubts.values()), Code.COLUMNS_UNCLEAR)
    index = {role: column for role, column in layout.index.items() if role is not Role.VOTER or not judge_is_given}
    _require_single_values(view, index)


def _require_single_values(view: View, index: dict[Role, int]) -> None:
    """Where a column of names holds lists or objects throughout, say which of its fields could take its place."""
    table = view.table
    for role in (*NAMES, Role.PROMPT):
        if role not in index:
            continue
        cells = table.sampled(index[role])
        kinds = (dict,) if role is Role.PROMPT else (dict, list)
        inner = [field.name for field in view.fields if field.column == index[role]]
        if inner and cells and all(cell and isinstance(cell, kinds) for cell in cells):
            column = quote(table.columns[index[role]])
            raise ReadError(
                f"{table.title}: {column} holds several values. Map one of them to {role}: {listed(inner, 20)}.",
                Code.COLUMNS_UNCLEAR,
            )
