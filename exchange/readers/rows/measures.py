"""An answer's latency, cost and score. One that cannot be read is left out with a warning."""

import re
from statistics import median
from typing import Any

from exchange.readers.cells.headings import heading_key
from exchange.readers.cells.values import is_number, quote, to_number
from exchange.readers.report import Role
from exchange.readers.table import BadValue, Table

_WITH_UNIT = re.compile(r"([\d.,]+) ?(ms|s|secs?|seconds?)", re.I)
_POINTS_BETWEEN_THOUSANDS = re.compile(r"[1-9]\d?\.\d{3}")
_LARGEST = 2e9


class Measures:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.decimal_comma = "semicolon" in table.format
        self.units: dict[int, int] = {}

    def number(self, row: int, cells: list[Any], index: dict[Role, int], role: Role) -> float | None:
        return self._checked(row, cells[index[role]], role) if role in index else None

    def latency_ms(self, row: int, cells: list[Any], index: dict[Role, int]) -> int | None:
        role = Role.LATENCY_S if Role.LATENCY_S in index else Role.LATENCY_MS
        if role not in index:
            return None
        cell, unit = cells[index[role]], 1000 if role is Role.LATENCY_S else self._unit(index[role])
        if isinstance(cell, str):
            if written := _WITH_UNIT.fullmatch(cell.strip()):
                cell, unit = written[1], 1 if written[2].lower() == "ms" else 1000
            if unit == 1 and _POINTS_BETWEEN_THOUSANDS.fullmatch(cell):  # Nothing answers in 1.25 ms.
                cell = cell.replace(".", "")
        latency = self._checked(row, cell, role, unit)
        return None if latency is None else round(latency)

    def _unit(self, column: int) -> int:
        """Milliseconds in one unit of a column. No model answers in 3 ms, so a bare "Latency" of 3 is seconds."""
        if column not in self.units:
            name = self.table.columns[column]
            numbers = [to_number(cell) or 0 for cell in self.table.sampled(column) if is_number(cell)]
            bare = re.search(r"latency|duration|time", heading_key(name)) and not re.search(
                r"ms|milli", heading_key(name)
            )
            self.units[column] = 1000 if bare and numbers and 0 < median(numbers) < 100 else 1
            if self.units[column] > 1:
                self.table.warn(f"column {quote(name)} names no unit, and was read as seconds.")
        return self.units[column]

    def _checked(self, row: int, cell: Any, role: Role, unit: int = 1) -> float | None:
        try:
            value = to_number(cell, decimal_comma=self.decimal_comma)
        except BadValue:
            self.table.warn(f"{role} is left out, because it is not a plain number.", row)
            return None
        if value is None or role is Role.SCORE:
            return value
        if not 0 <= value * unit < (1e6 if role is Role.COST else _LARGEST):
            self.table.warn(f"{role} is left out, because it is negative or too large.", row)
            return None
        return value * unit
