"""A table as the bytes of a CSV, JSON Lines or xlsx file, a piece at a time."""

import csv
import io
import json
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum
from typing import IO, Any

from django.core.exceptions import ValidationError

from exchange.exports.tables import Row, Table, Turns
from exchange.readers.cells.escaping import escape_formula, listed_turns, turns_to_cell
from exchange.readers.limits import EXCEL_CELL_CHARS
from reports.sharing.workbook import XLSX_ROWS, Sheet, write_workbook

PIECE = 2**18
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
    return json_lines(_listed_columns(table))


def json_lines(rows: Iterable[Row]) -> Iterator[bytes]:
    return _pieces(map(_json_line, rows))


def _listed_columns(table: Table) -> Iterator[Row]:
    for row in table.rows:
        yield {column: row[column] for column in table.columns}


def _json_value(value: Any) -> Any:
    """A single turn is plain text, unless that text would be read back as a list of turns."""
    if isinstance(value, Turns) and len(value) == 1 and listed_turns(value[0]) is None:
        return value[0]
    return value


def _json_line(row: Row) -> str:
    plain = {key: _json_value(value) for key, value in row.items()}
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
    for row in table.rows:
        yield [_cell(row[column]) for column in table.columns]


def _csv_lines(table: Table) -> Iterator[str]:
    yield _csv_line(table.columns)
    yield from map(_csv_line, _grid(table))


def _csv_line(cells: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(escape_formula(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()


def _workbook(table: Table) -> IO[bytes]:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (_read_out closes it)
    try:
        write_workbook(file, [Sheet(table.name.capitalize(), table.columns, _rows_that_fit(table))])
    except BaseException:
        file.close()
        raise
    return file


def _rows_that_fit(table: Table) -> Iterator[list[Any]]:
    """An export must import back unchanged, so it is neither cut nor spread over several sheets."""
    advice = "Export CSV or JSON Lines, which hold everything."
    for number, cells in enumerate(_grid(table), start=2):  # The headings are row 1.
        if number > XLSX_ROWS:
            raise ValidationError(f"An Excel sheet holds {XLSX_ROWS:,} rows, and there are more {table.name}. {advice}")
        for column, cell in zip(table.columns, cells, strict=True):
            length = _length_in_excel(cell) if isinstance(cell, str) else 0
            if length > EXCEL_CELL_CHARS:
                raise ValidationError(
                    f"An Excel cell holds {EXCEL_CELL_CHARS:,} characters, and the {column} in row {number:,} "
                    f"has {length:,}. {advice}"
                )
        yield cells


def _length_in_excel(text: str) -> int:
    """Excel counts an emoji as two characters."""
    return len(text.encode("utf-16-le")) // 2


def _read_out(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while piece := file.read(PIECE):
            yield piece
