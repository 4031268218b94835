"""Filling a text's {{variables}} from the other cells of its row."""

from typing import Any

from exchange.readers import limits
from exchange.readers.cells.values import quote, to_text
from exchange.readers.cells.variables import fill_variables, needs_a_template_engine, variables_in
from exchange.readers.columns.layout import Layout
from exchange.readers.problems import BadValue, ReadError
from exchange.readers.report import Role
from exchange.readers.table import Table, is_blank

_GIVEN_TO_MODELS = (Role.PROMPT, Role.SYSTEM, Role.CONTEXT)


class Filler:
    def __init__(self, table: Table, layout: Layout) -> None:
        self._table = table
        self._layout = layout
        self._added = 0

    def is_named(self, column: int, cells: list[Any]) -> bool:
        """Whether what a model gets in this row has that column's variable."""
        variables = self._layout.variables or {}
        templates = [cells[self._layout.index[role]] for role in _GIVEN_TO_MODELS if self._layout.has(role)]
        return any(variables.get(name) == column for name in variables_in(templates))

    def filled(self, text: str, role: Role, number: int | None, cells: list[Any]) -> str:
        """`role` is that of the text's own column."""
        variables = self._layout.variables
        if variables is None or "{" not in text:
            return text
        if needs_a_template_engine(text):
            self._table.warn("only plain {{variables}} are filled. Check the text, which has more.", number)

        def value_of(name: str) -> str:
            column = variables.get(name)
            if column is None or column == self._layout.index.get(role):
                raise BadValue(f"the variable {quote(name)} needs exactly one other column of that name.")
            if is_blank(cells[column]):
                self._table.warn(f"the variable {quote(name)} is filled with nothing, as its cell is empty.", number)
                return ""
            return to_text(cells[column])

        filled = to_text(fill_variables(text, value_of))
        self._added += max(len(filled) - len(text), 0)
        if self._added > limits.FILLED_CHARS:
            raise ReadError(
                f"{self._table.title}: its variables add more than {limits.FILLED_CHARS:,} characters, "
                "which is the limit. Split the file."
            )
        return filled
