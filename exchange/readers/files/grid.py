"""Rows of cells, from CSV or a sheet, to a table without its title, empty rows and totals."""

from collections.abc import Callable, Collection, Iterator
from itertools import islice, takewhile
from typing import Any, NamedTuple

from exchange.readers import limits
from exchange.readers.cells.values import cell_text, is_number, shorten
from exchange.readers.files.header import TOP_ROWS, count_filled, find_header, join_header_rows
from exchange.readers.problems import ReadError
from exchange.readers.table import Row, Table, is_blank, too_many_rows

_TOTALS = {"total", "totals", "grand total", "average", "mean", "total:", "average:"}
Grid = Callable[[], Iterator[list[Any]]]


class _Header(NamedTuple):
    cells: list[Any]
    start: int
    end: int  # Where the data starts. 0 if the grid has no header of its own.


def grid_table(name: str, kind: str, grid: Grid, mapped: Collection[str], max_rows: int, sheet: str = "") -> Table:
    top = list(islice(grid(), TOP_ROWS))
    if any(count_filled(cells[limits.COLUMNS :]) for cells in top):
        raise ReadError(f"{name}: more than {limits.COLUMNS:,} columns, which is the limit.")
    header = _read_header(top, mapped, among_sheets=bool(sheet))
    headings = [cell_text(cell) for cell in header.cells]
    columns = [_column_name(heading) for heading in headings]

    def rows() -> Iterator[Row]:
        return _data_rows(table, grid, header, max_rows)

    table = Table(name, kind, columns, rows, sheet=sheet, headings=headings)
    if not header.end and any(map(count_filled, top)):
        table.warn("there is no heading such as prompt, so the first row is read as a prompt too.")
    for number, cells in enumerate(top[: header.start], 1):
        if count_filled(cells):
            table.warn("left out, because it stands above the header.", number)
    return table


def _column_name(heading: str) -> str:
    return " ".join(shorten(heading.lstrip("\ufeff"), 300).split())


def _read_header(top: list[list[Any]], mapped: Collection[str], *, among_sheets: bool) -> _Header:
    at = find_header(top, mapped)
    if at is None and among_sheets:  # Among several sheets, one without a heading is likelier notes than prompts.
        at = next((at for at, cells in enumerate(top) if count_filled(cells)), 0)
    if at is None:
        first_row: list[Any] = next(filter(count_filled, top), [])
        margin = ["" for _ in takewhile(is_blank, first_row)]
        return _Header([*margin, "prompt"], 0, 0)
    for upper in (at - 1, at):
        if upper < 0 or upper + 1 >= len(top):
            continue
        if joined := join_header_rows(top[upper], top[upper + 1]):
            return _Header(joined[: limits.COLUMNS], upper, upper + 2)
    return _Header(top[at][: limits.COLUMNS], at, at + 1)


def _data_rows(table: Table, grid: Grid, header: _Header, max_rows: int) -> Iterator[Row]:
    width = len(header.cells)
    last_allowed = header.end + max_rows
    for number, cells in enumerate(islice(grid(), header.end, None), header.end + 1):
        if number > last_allowed:
            raise too_many_rows(table.name, max_rows)
        if len(cells) != width:
            if cells == ["```"]:  # The end of a table pasted from a chat.
                continue
            if count_filled(cells[width:]):
                table.refuse(number, f"{len(cells)} cells under {width} headings. Is a pair of quotes missing?")
                continue
            cells = cells[:width] + [""] * (width - len(cells))
        first = cells[0]
        starts_filled = first and str(first).strip()  # Spares most rows the count.
        if not starts_filled and not count_filled(cells):
            continue
        if cells == header.cells:
            table.warn("left out, because it repeats the header.", number)
        elif isinstance(first, str) and len(first) < 12 and first.lower() in _TOTALS and _holds_only_figures(cells):
            table.warn("left out, because it is a row of totals.", number)
        else:
            yield number, cells


def _holds_only_figures(cells: list[Any]) -> bool:
    return count_filled(cells) > 1 and all(map(is_number, cells[1:]))
