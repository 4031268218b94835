"""A table as the bytes of a CSV, JSON Lines or xlsx file, a piece at a time."""

import csv
import io
import json
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum
from itertools import chain
from typing import IO, Any

from django.core.exceptions import ValidationError

from exchange.exports.tables import Row, Table, Turns
from exchange.readers.cells.escaping import escape_formula, listed_turns, turns_to_cell

PIECE = 2**18
XLSX_CELL_CHARS = 32_767
XLSX_ROWS = 1_048_576
# JSON allows these in a string, but many programs that read a line at a time break at them.
_LINE_BREAKS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


class Format(StrEnum):
    CSV = "csv"
    XLSX = "xlsx"
    JSONL = "jsonl"

    @property
    def content_type(self) -> str:
        return {
            Format.CSV: "text/csv; charset=utf-8",
            Format.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Format.JSONL: "application/jsonl; charset=utf-8",
        }[self]


def encode(table: Table, format: Format) -> Iterator[bytes]:
    """A workbook is written to disk at once, so that one that cannot hold the table is refused before any is sent."""
    if format is Format.XLSX:
        return _read_out(_workbook(table))
    if format is Format.CSV:
        return _pieces(_csv_lines(table))
    return json_lines({column: row[column] for column in table.columns} for row in table.rows)


def json_lines(rows: Iterable[Row]) -> Iterator[bytes]:
    return _pieces(map(_json_line, rows))


def _json_line(row: Row) -> str:
    plain = {
        key: value[0] if isinstance(value, Turns) and len(value) == 1 and listed_turns(value[0]) is None else value
        for key, value in row.items()
    }
    line = json.dumps(plain, ensure_ascii=False, default=datetime.isoformat)
    for character, escape in _LINE_BREAKS.items():
        line = line.replace(character, escape)
    return line + "\n"


def _pieces(lines: Iterable[str]) -> Iterator[bytes]:
    piece = bytearray()
    for line in lines:
        piece += line.encode()
        if len(piece) >= PIECE:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)


def _cell(value: Any) -> Any:
    if isinstance(value, Turns):
        return turns_to_cell(value)
    if isinstance(value, list | bool):
        return json.dumps(value, ensure_ascii=False)
    return value.isoformat() if isinstance(value, datetime) else value


def _grid(table: Table) -> Iterator[list[Any]]:
    return chain([list(table.columns)], ([_cell(row[column]) for column in table.columns] for row in table.rows))


def _csv_lines(table: Table) -> Iterator[str]:
    for cells in _grid(table):
        line = io.StringIO()
        csv.writer(line).writerow(escape_formula(cell) if isinstance(cell, str) else cell for cell in cells)
        yield line.getvalue()


def _workbook(table: Table) -> IO[bytes]:
    from xlsxwriter import Workbook  # Few requests need it.

    file = tempfile.TemporaryFile()  # noqa: SIM115 (_read_out closes it)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book:
                sheet = book.add_worksheet(table.name.capitalize())
                sheet.freeze_panes(1, 0)
                sheet.set_column(0, len(table.columns) - 1, 22)
                sheet.set_row(0, None, book.add_format({"bold": True}))
                for number, cells in enumerate(_grid(table)):
                    _check_fit(table, number, cells)
                    for column, cell in enumerate(cells):
                        _write(sheet, number, column, cell)
        except BaseException:
            file.close()
            raise
    return file


def _check_fit(table: Table, number: int, cells: list[Any]) -> None:
    advice = "Export CSV or JSON Lines, which hold everything."
    if number >= XLSX_ROWS:
        raise ValidationError(f"An Excel sheet holds {XLSX_ROWS:,} rows, and there are more {table.name}. {advice}")
    for column, cell in zip(table.columns, cells, strict=True):
        # Excel counts an emoji as two characters.
        if isinstance(cell, str) and (length := len(cell.encode("utf-16-le")) // 2) > XLSX_CELL_CHARS:
            raise ValidationError(
                f"An Excel cell holds {XLSX_CELL_CHARS:,} characters, and the {column} in row {number + 1:,} "
                f"has {length:,}. {advice}"
            )


def _write(sheet: Any, row: int, column: int, cell: Any) -> None:
    if not isinstance(cell, str):
        if cell is not None:
            sheet.write_number(row, column, cell)
    elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would copy this into its XML as it is.
        sheet.write_rich_string(row, column, cell[:1], cell[1:2], cell[2:])
    elif cell:
        sheet.write_string(row, column, cell)


def _read_out(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while piece := file.read(PIECE):
            yield piece
