"""Tables as an xlsx file in which text stays text. Reports and exports are both written here."""

import io
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any

Cells = Sequence[Any]

RANGE = ("Likely from", "Likely to")  # The columns of a 95% interval.
XLSX_ROWS = 1_048_576  # Of a sheet, with its headings.
NUMBER_WIDTH = 13
TEXT_WIDTH = 30
REPORT_DECIMALS = 6


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: Cells
    rows: Iterable[Cells]


def workbook(sheets: Iterable[Sheet]) -> bytes:
    """A report, for people to read: an empty table gets no sheet, and figures are rounded."""
    file = io.BytesIO()
    write_workbook(file, _for_reading(sheets))
    return file.getvalue()


def write_workbook(file: IO[bytes], sheets: Iterable[Sheet]) -> None:
    """Cells are text, numbers or None. A table that is too long for one sheet gets several."""
    from xlsxwriter import Workbook  # Few requests need it.

    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with Workbook(file, options) as book:
            for sheet in sheets:
                _write_sheet(book, sheet)


def _for_reading(sheets: Iterable[Sheet]) -> Iterator[Sheet]:
    for sheet in sheets:
        rows = map(_readable_cells, sheet.rows)
        first = next(rows, None)
        if first is not None:
            yield Sheet(sheet.name, _readable_cells(sheet.columns), chain([first], rows))


def _readable_cells(cells: Cells) -> Cells:
    return [_readable_cell(cell) for cell in cells]


def _readable_cell(cell: Any) -> str | float | None:
    if isinstance(cell, bool):
        return "Yes" if cell else "No"
    if isinstance(cell, int | float):
        return round(cell, REPORT_DECIMALS)
    return None if cell is None else str(cell)


def _write_sheet(book: Any, sheet: Sheet) -> None:
    page = None
    for index, cells in enumerate(sheet.rows):
        full_pages, row = divmod(index, XLSX_ROWS - 1)
        if row == 0:
            name = f"{sheet.name} {full_pages + 1}" if full_pages else sheet.name
            page = _add_page(book, name, sheet.columns, first_row=cells)
        _write_row(page, row + 1, cells)
    if page is None:
        _add_page(book, sheet.name, sheet.columns, first_row=sheet.columns)


def _add_page(book: Any, name: str, columns: Cells, *, first_row: Cells) -> Any:
    page = book.add_worksheet(name)
    page.freeze_panes(1, 1)
    for column, cell in enumerate(first_row):
        page.set_column(column, column, NUMBER_WIDTH if isinstance(cell, int | float) else TEXT_WIDTH)
    page.set_row(0, None, book.add_format({"bold": True, "text_wrap": True, "valign": "top"}))
    _write_row(page, 0, columns)
    return page


def _write_row(page: Any, row: int, cells: Cells) -> None:
    """Never `write`, which makes formulas and links of what looks like them."""
    for column, cell in enumerate(cells):
        if cell is None or cell == "":
            continue
        if not isinstance(cell, str):
            page.write_number(row, column, cell)
        elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would copy this into its XML as it is.
            page.write_rich_string(row, column, cell[:1], cell[1:2], cell[2:])
        else:
            page.write_string(row, column, cell)
