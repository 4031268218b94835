"""A table with columns added to it, so that the later stages meet one vote or answer in each row."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from exchange.readers.columns.fields import Field
from exchange.readers.columns.layout import Layout
from exchange.readers.columns.matching import Matcher
from exchange.readers.problems import BadValue
from exchange.readers.report import Role
from exchange.readers.table import Row, Table, too_many_rows

# From a row's number and cells, the added cells of each row that it becomes.
Deriving = Callable[[int, list[Any]], Iterable[list[Any]]]


@dataclass
class View:
    table: Table
    mapping: dict[str, str]
    max_rows: int
    fields: list[Field] = field(default_factory=list)  # Those on offer.
    sources: dict[str, Role] = field(default_factory=dict)  # The columns that added ones are worked out from.

    def matcher(self) -> Matcher:
        return Matcher(self.table, self.mapping)

    def mapped_to(self, role: Role) -> list[int]:
        return [index for index, mapped in sorted(self.matcher().mapped.items()) if mapped is role]

    def set_aside(self, layout: Layout, *roles: Role) -> None:
        """Ignore the columns that have these roles, since added ones are to take them."""
        for role in roles:
            if layout.has(role):
                self.mapping[self.table.columns[layout.index[role]]] = Role.IGNORE

    def replace_columns(self, sources: Mapping[int, Role], roles: list[Role], derive: Deriving) -> None:
        """The sources give way to a new column for each of the roles."""
        for index, role in sources.items():
            name = self.table.columns[index]
            self.sources[name] = role
            self.mapping[name] = Role.IGNORE
        self.add_columns({f"({role})": role for role in roles}, derive)

    def add_columns(self, added: Mapping[str, str | None], derive: Deriving) -> None:
        """`added` has the role of each, or None to leave that to the later stages."""
        source = self.table
        width = len(source.columns)

        def rows() -> Iterator[Row]:
            count = 0
            for number, cells in source.rows():
                own = cells[:width] + [None] * (width - len(cells))
                try:
                    derived = list(derive(number, own))
                except BadValue as cause:
                    source.refuse(number, cause)
                    continue
                count += len(derived)
                if count > self.max_rows:
                    raise too_many_rows(source.name, self.max_rows)
                for more in derived:
                    yield number, own + more

        columns = [*source.columns, *added]
        self.table = replace(source, columns=columns, rows=rows, added=source.added + len(added))
        self.mapping |= {name: role for name, role in added.items() if role}
