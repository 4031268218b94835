"""Tables as an xlsx file in which text stays text."""

import io
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

Cells = Sequence[Any]

RANGE = ("Likely from", "Likely to")  # The columns of a 95% interval.
ROWS_A_SHEET = 1_000_000


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: Cells
    rows: Iterable[Cells]


def workbook(sheets: Iterable[Sheet]) -> bytes:
    """An empty table gets no sheet, and one that is too long for Excel gets several."""
    from xlsxwriter import Workbook  # Few requests need it.

    file = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch, Workbook(file, {"constant_memory": True, "tmpdir": scratch}) as book:
        heading = book.add_format({"bold": True, "text_wrap": True, "valign": "top"})
        for sheet in sheets:
            rows = iter(sheet.rows)
            for number in count(1):
                if (first := next(rows, None)) is None:
                    break
                page = book.add_worksheet(sheet.name if number == 1 else f"{sheet.name} {number}")
                page.freeze_panes(1, 1)
                for column, cell in enumerate(first):
                    page.set_column(column, column, 13 if isinstance(cell, int | float) else 30)
                page.set_row(0, None, heading)
                _write_row(page, 0, sheet.columns)
                _write_row(page, 1, first)
                for at, cells in enumerate(islice(rows, ROWS_A_SHEET - 1), 2):
                    _write_row(page, at, cells)
    return file.getvalue()


def _write_row(page: Any, row: int, cells: Cells) -> None:
    """Never `write`, which makes formulas and links of what looks like them."""
    for column, cell in enumerate(cells):
        if isinstance(cell, bool):
            page.write_string(row, column, "Yes" if cell else "No")
        elif isinstance(cell, int | float):
            page.write_number(row, column, round(cell, 6))
        elif (text := "" if cell is None else str(cell)).startswith("<r>") and text.endswith("</r>"):
            page.write_rich_string(row, column, text[:1], text[1:2], text[2:])  # Or it is copied into the XML as it is.
        elif text:
            page.write_string(row, column, text)
