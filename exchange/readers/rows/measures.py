"""An answer's latency, cost and score. One that cannot be read is left out with a warning."""

import re
from statistics import median
from typing import Any

from exchange.readers.cells.headings import heading_key
from exchange.readers.cells.values import is_number, quote, to_number
from exchange.readers.problems import BadValue
from exchange.readers.report import Role
from exchange.readers.table import Table

_WITH_UNIT = re.compile(r"([\d.,]+) ?(ms|s|secs?|seconds?)", re.I)
_POINTS_BETWEEN_THOUSANDS = re.compile(r"[1-9]\d?\.\d{3}")
_LARGEST_COST = 1e6
_LARGEST_LATENCY = 2e9


class Measures:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.units: dict[int, int] = {}

    def number(self, row: int, cells: list[Any], index: dict[Role, int], role: Role) -> float | None:
        return self._checked(row, cells[index[role]], role) if role in index else None

    def latency_ms(self, row: int, cells: list[Any], index: dict[Role, int]) -> int | None:
        role = Role.LATENCY_S if Role.LATENCY_S in index else Role.LATENCY_MS
        if role not in index:
            return None
        cell = cells[index[role]]
        unit = 1000 if role is Role.LATENCY_S else self._unit(index[role])
        if isinstance(cell, str):
            if written := _WITH_UNIT.fullmatch(cell.strip()):
                cell = written[1]
                unit = 1 if written[2].lower() == "ms" else 1000
            if unit == 1 and _POINTS_BETWEEN_THOUSANDS.fullmatch(cell):  # Nothing answers in 1.25 ms.
                cell = cell.replace(".", "")
        latency = self._checked(row, cell, role, unit)
        return None if latency is None else round(latency)

    def _unit(self, column: int) -> int:
        """Milliseconds in one unit of a column."""
        if column not in self.units:
            self.units[column] = 1
            if self._looks_like_seconds(column):
                self.units[column] = 1000
                self.table.warn(f"column {quote(self.table.columns[column])} names no unit, and was read as seconds.")
        return self.units[column]

    def _looks_like_seconds(self, column: int) -> bool:
        """No model answers in 3 ms, so a bare "Latency" of 3 is seconds."""
        name = heading_key(self.table.columns[column])
        if not re.search(r"latency|duration|time", name) or re.search(r"ms|milli", name):
            return False
        numbers = [to_number(cell) or 0 for cell in self.table.sampled(column) if is_number(cell)]
        return bool(numbers) and 0 < median(numbers) < 100

    def _checked(self, row: int, cell: Any, role: Role, unit: int = 1) -> float | None:
        try:
            value = to_number(cell, decimal_comma=self.table.decimal_comma)
        except BadValue:
            self.table.warn(f"{role} is left out, because it is not a plain number.", row)
            return None
        if value is None or role is Role.SCORE:
            return value
        largest = _LARGEST_COST if role is Role.COST else _LARGEST_LATENCY
        if not 0 <= value * unit < largest:
            self.table.warn(f"{role} is left out, because it is negative or too large.", row)
            return None
        return value * unit
