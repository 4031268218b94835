"""CSV in any of its dialects, told apart from plain text."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from exchange.readers import limits
from exchange.readers.cells.escaping import is_own_export, unescape_formula
from exchange.readers.files.grid import TOP_ROWS, count_filled, find_header, grid_table, known_headings
from exchange.readers.files.prose import MARKDOWN_RULE, lines_table, markdown_rows
from exchange.readers.files.text import TextFile
from exchange.readers.records import ReadError
from exchange.readers.table import Table

_ONE_COLUMN = "\x1f"
_FORMATS = {",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars", _ONE_COLUMN: "CSV"}
_WIDEST_SHEET = 16_384  # Excel may pad each row with this many empty cells.
_HINT = re.compile(r'"?sep=([,;\t|])"?[\r\n]')


class _Dialect(NamedTuple):
    """How the top of the file reads with one delimiter."""

    known: int
    regular: bool
    width: int
    delimiter: str
    spaced: bool = False
    splits: bool = False  # The delimiter occurs in the header.
    at_top: bool = False
    quoted: bool = True

    def merit(self) -> tuple[int, ...]:
        # With the wrong delimiter, a table inside an answer can show more familiar headings than the file's own.
        sound = bool(self.known) and self.regular and self.splits and self.at_top
        return sound, self.known, self.regular, self.width, self.splits, self.delimiter == _ONE_COLUMN


def delimited_table(file: TextFile, mapped: Collection[str], max_rows: int) -> Table:
    if file.longest_line > limits.LINE_BYTES:
        raise ReadError(f"{file.name}: a line is longer than the limit of {limits.megabytes(limits.LINE_BYTES)}.")
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.CELL_CHARS))
    with file.open() as stream:
        top = stream.read(2**20)
    hint = _HINT.match(top)
    trials = [_try_delimiter(top, delimiter, mapped) for delimiter in (hint[1] if hint else _FORMATS)]
    best = max(trials, key=_Dialect.merit)
    if not best.known and best.spaced:  # Commas in sentences are followed by a space; those between cells are not.
        best = _Dialect(0, True, 1, _ONE_COLUMN)
    if MARKDOWN_RULE.search(top[:20_000]) and best.delimiter == "|":
        return grid_table(file.name, "Markdown table", lambda: markdown_rows(file), mapped, max_rows)
    if _is_prose(file.name, top, best):
        return lines_table(file, top, max_rows, headed=bool(best.known))

    if best.delimiter == "\t" and _strict_rows(top, "\t") is None:  # Many programs write TSV with no quoting at all.
        tabs = {line.count("\t") for line in top.splitlines() if line}
        best = best._replace(quoted=len(tabs) > 1)

    def grid() -> Iterator[list[str]]:
        rows = _csv_rows(file, best)
        return chain([[]], islice(rows, 1, None)) if hint else rows

    table = grid_table(file.name, _FORMATS[best.delimiter], grid, mapped, max_rows)
    if is_own_export(table.columns):
        escaped = table.rows
        table.rows = lambda: ((n, [unescape_formula(c) if c[:1] == "'" else c for c in row]) for n, row in escaped())
    return table


def _csv_rows(file: TextFile, dialect: _Dialect) -> Iterator[list[str]]:
    number = length = 0

    def lines() -> Iterator[str]:
        """One row can run over any number of lines."""
        nonlocal length
        with file.open() as stream:
            for line in stream:
                if (length := length + len(line)) > limits.LINE_BYTES:
                    raise csv.Error(f"it is longer than the limit of {limits.megabytes(limits.LINE_BYTES)}.")
                yield line

    try:
        for cells in csv.reader(
            lines(),
            delimiter=dialect.delimiter,
            skipinitialspace=dialect.spaced,
            quotechar='"' if dialect.quoted else None,
            strict=True,
        ):
            if len(cells) > _WIDEST_SHEET:
                raise csv.Error(f"it is wider than the limit of {limits.COLUMNS:,} columns.")
            number, length = number + 1, 0
            yield cells
    except csv.Error as error:
        raise ReadError(f"{file.name}, row {number + 1}: {_explain(error)}") from None


def _try_delimiter(top: str, delimiter: str, mapped: Collection[str]) -> _Dialect:
    def parse(spaced: bool) -> list[list[str]]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            reader = csv.reader(io.StringIO(top, newline=""), delimiter=delimiter, skipinitialspace=spaced)
            rows.extend(islice(reader, TOP_ROWS))
        return rows

    rows = parse(False)
    at = find_header(rows, mapped)
    if at is None:
        return _Dialect(0, all(len(row) <= 1 for row in rows), 1, delimiter)
    header = rows[at]
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    body = [row for row in (parse(True) if spaced else rows)[at + 1 :] if count_filled(row)]
    regular = sum(len(row) == len(header) for row in body) >= 0.8 * len(body)
    # "Question, please" at the top of a list of prompts is no header.
    known = len(known_headings(header, mapped))
    if spaced and (known == 1 or at) and not (regular and body):
        known = 0
    return _Dialect(known, regular, count_filled(header), delimiter, spaced, len(header) > 1, at == 0)


def _is_prose(name: str, top: str, best: _Dialect) -> bool:
    if re.search(r"\.[ct]sv(\.gz)?$", name, re.I):
        return False
    if best.delimiter != _ONE_COLUMN:
        return not best.known and (not best.at_top or len(top.strip().splitlines()) == 1)
    rows = _strict_rows(top, _ONE_COLUMN)
    # A column copied from a spreadsheet has quotes around its cells of several lines.
    return rows is None or not (best.known or any("\n" in cell for row in rows for cell in row))


def _strict_rows(top: str, delimiter: str) -> list[list[str]] | None:
    """The first rows. None if their quotes are not those of CSV."""
    try:
        return list(islice(csv.reader(io.StringIO(top, newline=""), delimiter=delimiter, strict=True), TOP_ROWS))
    except csv.Error:
        return None


def _explain(error: csv.Error) -> str:
    if "the limit" in str(error):
        return str(error)
    if "field limit" in str(error):
        return f"a cell is longer than the limit of {limits.CELL_CHARS:,} characters, or a quote is never closed."
    if "end of data" in str(error):
        return "a quote is never closed. Is the file cut short?"
    return 'text follows a closing quote. Inside a quoted cell, write each " twice.'
