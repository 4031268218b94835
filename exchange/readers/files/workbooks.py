"""xlsx and ods workbooks, a table for each visible sheet."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from exchange.readers import limits
from exchange.readers.cells.values import cell_text, quote
from exchange.readers.files.grid import count_filled, grid_table
from exchange.readers.files.sheetscan import SheetNotes, scan_workbook, too_large
from exchange.readers.records import ReadError
from exchange.readers.table import Table

Cells = list[list[Any]]


def workbook_tables(name: str, path: Path, mapped: Collection[str], max_rows: int) -> list[Table]:
    try:
        kind, notes = scan_workbook(name, path)
        grids, hidden = _sheets(path)
    except (ReadError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # A panic in calamine's Rust is no Exception.
        raise ReadError(f"{name}: the workbook is damaged or cut short. Save it again, or as CSV.") from None
    if not grids:
        raise ReadError(f"{name}: the workbook is empty.")
    tables, room = [], limits.WORKBOOK_BYTES
    for title, grid in grids.items():
        noted = notes.get(title, SheetNotes())
        if (room := _fill_down(grid, noted.merges, room)) < 0:
            raise too_large(name)
        tables.append(grid_table(name, kind, grid.__iter__, mapped, max_rows, title if len(grids) > 1 else ""))
        for row in noted.unreadable:
            tables[-1].warn("a cell holds an error or a formula without a result, and is read as empty.", row)
    tables[0].file_remarks = [f"the hidden sheet {quote(title)} is left out." for title in hidden]
    return tables


def _sheets(path: Path) -> tuple[dict[str, Cells], list[str]]:
    """The cells of each visible sheet that has any, and the titles of the hidden sheets."""
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        hidden = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]
        titles = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        grids = {title: book.get_sheet_by_name(title).to_python(skip_empty_area=False) for title in titles}
    return {title: grid for title, grid in grids.items() if grid}, hidden


def _fill_down(grid: Cells, merges: list[tuple[int, int, int]], room: int) -> int:
    """A merged cell holds for each row that it spans. Returns how much more text may be copied."""
    # A row with nothing of its own is only spacing, and filling it would repeat the one above.
    used = [bool(count_filled(cells)) for cells in grid] if merges else []
    for column, first, last in merges:
        if 0 < first <= len(grid) and 0 < column <= len(grid[0]):
            value, rows = grid[first - 1][column - 1], range(first, min(last, len(grid)))
            if (room := room - len(rows) * (len(cell_text(value)) + 50)) < 0:
                break
            for row in filter(used.__getitem__, rows):
                grid[row][column - 1] = value
    return room
