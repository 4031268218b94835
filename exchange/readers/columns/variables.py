"""Which columns the {{variables}} of a table's prompts name."""

from collections.abc import Iterable, Mapping
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.headings import SYNONYMS
from exchange.readers.cells.variables import variables_in
from exchange.readers.columns.extras import take_extras
from exchange.readers.columns.matching import Matcher, columns_called
from exchange.readers.report import Role
from exchange.readers.table import Table

# In this order, since a column that an earlier one names is a value, and no template.
_TEMPLATES = (Role.PROMPT, Role.SYSTEM, Role.CONTEXT, Role.REFERENCE)
_TEMPLATE_HEADINGS = {"template", "prompttemplate", *SYNONYMS[Role.PROMPT]}
_ADDITIONS = (Role.SYSTEM, Role.CONTEXT, Role.INPUT)
_ALSO_A_VALUE = (Role.PROMPT, Role.PROMPT_ID, Role.TOPIC, Role.REFERENCE)


class Variables:
    def __init__(self, table: Table, mapping: Mapping[str, str], *, in_every_row: bool) -> None:
        self._table = table
        self._template = _find_template(Matcher(table, mapping))
        self._matcher = Matcher(table, {**mapping, **self._template})
        take_extras(self._matcher)
        self.columns: dict[str, int] = {}  # By the variable's name.
        templates = [self._matcher.layout.index[role] for role in _TEMPLATES if self._matcher.layout.has(role)]
        rows = (cells for _, cells in table.rows()) if in_every_row else table.sample
        for template, names in _names_by_column(rows, templates).items():
            if template not in self._values_only():
                self._find_columns(names, template)

    def _find_columns(self, names: Iterable[str], template: int) -> None:
        for name in names:
            found = columns_called(self._table.columns, name)
            if len(found) == 1 and found != [template]:
                self.columns[name] = found[0]

    def _values_only(self) -> set[int]:
        """A heading such as "input" or "model" loses its usual meaning, unless the user has chosen that."""
        index = self._matcher.layout.index
        keeping_their_role = {index.get(role) for role in _ALSO_A_VALUE} | set(self._matcher.mapped)
        return set(self.columns.values()) - keeping_their_role

    def usual_roles(self) -> dict[Role, int]:
        """Of the columns of values that would otherwise add to the prompt."""
        index = self._matcher.layout.index
        values = self._values_only()
        return {role: index[role] for role in _ADDITIONS if index.get(role) in values}

    def as_mapping(self) -> dict[str, str]:
        values = {self._table.columns[index]: Role.VARIABLE for index in self._values_only()}
        return self._template | values


def _find_template(matcher: Matcher) -> dict[str, str]:
    """Of "instruction" and "question", the one that says {{question}} is the prompt. As a mapping; empty if none."""
    table = matcher.table
    prompt = matcher.layout.index.get(Role.PROMPT)
    if prompt is not None and (prompt in matcher.mapped or any(variables_in(table.sampled(prompt)))):
        return {}
    for index in matcher.free():
        if matcher.names[index] not in _TEMPLATE_HEADINGS:
            continue
        names = set(variables_in(table.sampled(index)))
        named = {column for name in names for column in columns_called(table.columns, name)}
        if named and (prompt is None or prompt in named):
            return {table.columns[index]: Role.PROMPT}
    return {}


def _names_by_column(rows: Iterable[list[Any]], columns: list[int]) -> dict[int, dict[str, None]]:
    names: dict[int, dict[str, None]] = {column: {} for column in columns}
    for cells in rows:
        for column, found in names.items():
            if column < len(cells) and len(found) <= limits.COLUMNS:
                found |= dict.fromkeys(variables_in(cells[column]))
    return names
