"""xlsx and ods workbooks, a table for each visible sheet."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from exchange.readers import limits
from exchange.readers.cells.values import cell_text, quote
from exchange.readers.files.grid import grid_table
from exchange.readers.files.header import count_filled
from exchange.readers.files.sheetscan import Merge, SheetNotes, scan_workbook, too_large
from exchange.readers.problems import ReadError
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
    tables = []
    room = limits.WORKBOOK_BYTES
    for title, grid in grids.items():
        noted = notes.get(title, SheetNotes())
        room = _fill_down(grid, noted.merges, room)
        if room < 0:
            raise too_large(name)
        sheet = title if len(grids) > 1 else ""
        table = grid_table(name, kind, grid.__iter__, mapped, max_rows, sheet)
        for row in noted.unreadable:
            table.warn("a cell holds an error or a formula without a result, and is read as empty.", row)
        tables.append(table)
    tables[0].file_remarks = [f"the hidden sheet {quote(title)} is left out." for title in hidden]
    return tables


def _sheets(path: Path) -> tuple[dict[str, Cells], list[str]]:
    """The cells of each visible sheet that has any, and the titles of the hidden sheets."""
    grids = {}
    hidden = []
    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        for sheet in book.sheets_metadata:
            if sheet.typ != SheetTypeEnum.WorkSheet:
                continue
            if sheet.visible != SheetVisibleEnum.Visible:
                hidden.append(sheet.name)
            elif grid := book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False):
                grids[sheet.name] = grid
    return grids, hidden


def _fill_down(grid: Cells, merges: list[Merge], room: int) -> int:
    """A merged cell holds for each row that it spans. Returns how much more text may be copied."""
    if not merges:
        return room
    # A row with nothing of its own is only spacing, and filling it would repeat the one above.
    is_used = [count_filled(cells) > 0 for cells in grid]
    for column, first, last in merges:
        if not (0 < first <= len(grid) and 0 < column <= len(grid[0])):
            continue
        value = grid[first - 1][column - 1]
        rows_below = range(first, min(last, len(grid)))
        room -= len(rows_below) * (len(cell_text(value)) + 50)
        if room < 0:
            break
        for row in rows_below:
            if is_used[row]:
                grid[row][column - 1] = value
    return room
