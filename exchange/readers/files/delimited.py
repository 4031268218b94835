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
from exchange.readers.files.grid import grid_table
from exchange.readers.files.header import TOP_ROWS, count_filled, find_header, known_headings
from exchange.readers.files.prose import MARKDOWN_RULE, lines_table, markdown_rows
from exchange.readers.files.text import TextFile
from exchange.readers.problems import BadValue, ReadError
from exchange.readers.table import Row, Table

_ONE_COLUMN = "\x1f"
_FORMATS = {",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars", _ONE_COLUMN: "CSV"}
_WIDEST_SHEET = 16_384  # Excel may pad each row with this many empty cells.
_HINT = re.compile(r'"?sep=([,;\t|])"?[\r\n]')
_CSV_NAME = re.compile(r"\.[ct]sv(\.gz)?$", re.I)


class _Dialect(NamedTuple):
    """How the top of the file reads with one delimiter."""

    delimiter: str
    known: int = 0  # How many of the headings are familiar.
    regular: bool = True  # Most rows are as wide as the header.
    width: int = 1
    spaced: bool = False  # A space follows each delimiter.
    splits: bool = False  # The delimiter occurs in the header.
    at_top: bool = False  # The header is the first row.
    quoted: bool = True

    def merit(self) -> tuple[int, ...]:
        # With the wrong delimiter, a table inside an answer can show more familiar headings than the file's own.
        sound = bool(self.known) and self.regular and self.splits and self.at_top
        return sound, self.known, self.regular, self.width, self.splits, self.delimiter == _ONE_COLUMN


def delimited_table(file: TextFile, mapped: Collection[str], max_rows: int) -> Table:
    if file.longest_line > limits.LINE_BYTES:
        raise ReadError(f"{file.name}: a line is longer than the limit of {limits.megabytes(limits.LINE_BYTES)}.")
    csv.field_size_limit(max(csv.field_size_limit(), limits.FIELD_CHARS))
    with file.open() as stream:
        top = stream.read(2**20)
    hint = _HINT.match(top)
    dialect = _best_dialect(top, [hint[1]] if hint else _FORMATS, mapped)
    if dialect.delimiter == "|" and MARKDOWN_RULE.search(top[:20_000]):
        return grid_table(file.name, "Markdown table", lambda: markdown_rows(file), mapped, max_rows)
    if _is_prose(file.name, top, dialect):
        return lines_table(file, top, max_rows, headed=bool(dialect.known))

    def grid() -> Iterator[list[str]]:
        rows = _csv_rows(file, dialect)
        if not hint:
            return rows
        return chain([[]], islice(rows, 1, None))  # The hint's row still counts when rows are numbered.

    table = grid_table(file.name, _FORMATS[dialect.delimiter], grid, mapped, max_rows)
    table.decimal_comma = dialect.delimiter == ";"
    if is_own_export(table.columns):
        escaped_rows = table.rows
        table.rows = lambda: map(_unescaped, escaped_rows())
    return table


def _unescaped(row: Row) -> Row:
    number, cells = row
    return number, [unescape_formula(cell) for cell in cells]


def _best_dialect(top: str, delimiters: Collection[str], mapped: Collection[str]) -> _Dialect:
    dialects = [_try_delimiter(top, delimiter, mapped) for delimiter in delimiters]
    best = max(dialects, key=_Dialect.merit)
    if not best.known and best.spaced:  # Commas in sentences are followed by a space; those between cells are not.
        return _Dialect(_ONE_COLUMN)
    if best.delimiter == "\t" and _strict_rows(top, "\t") is None:  # Many programs write TSV with no quoting at all.
        tab_counts = {line.count("\t") for line in top.splitlines() if line}
        return best._replace(quoted=len(tab_counts) > 1)
    return best


def _try_delimiter(top: str, delimiter: str, mapped: Collection[str]) -> _Dialect:
    rows = _lenient_rows(top, delimiter, spaced=False)
    header_at = find_header(rows, mapped)
    if header_at is None:
        return _Dialect(delimiter, regular=all(len(row) <= 1 for row in rows))
    header = rows[header_at]
    splits = len(header) > 1
    spaced = splits and all(cell.startswith(" ") for cell in header[1:])
    if spaced:
        rows = _lenient_rows(top, delimiter, spaced=True)
    body = [row for row in rows[header_at + 1 :] if count_filled(row)]
    as_wide = sum(len(row) == len(header) for row in body)
    regular = as_wide >= 0.8 * len(body)
    known = len(known_headings(header, mapped))
    # "Question, please" at the top of a list of prompts is no header.
    may_be_a_sentence = spaced and (known == 1 or header_at > 0)
    if may_be_a_sentence and not (regular and body):
        known = 0
    return _Dialect(delimiter, known, regular, count_filled(header), spaced, splits, at_top=header_at == 0)


def _is_prose(name: str, top: str, dialect: _Dialect) -> bool:
    if _CSV_NAME.search(name):
        return False
    if dialect.delimiter != _ONE_COLUMN:
        is_one_line = len(top.strip().splitlines()) == 1
        return not dialect.known and (is_one_line or not dialect.at_top)
    rows = _strict_rows(top, _ONE_COLUMN)
    if rows is None:
        return True
    # A column copied from a spreadsheet has quotes around its cells of several lines.
    has_quoted_lines = any("\n" in cell for cell in chain.from_iterable(rows))
    return not dialect.known and not has_quoted_lines


def _lenient_rows(top: str, delimiter: str, *, spaced: bool) -> list[list[str]]:
    """The first rows, as far as they can be read."""
    reader = csv.reader(io.StringIO(top, newline=""), delimiter=delimiter, skipinitialspace=spaced)
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(reader, TOP_ROWS))
    return rows


def _strict_rows(top: str, delimiter: str) -> list[list[str]] | None:
    """The first rows. None if their quotes are not those of CSV."""
    reader = csv.reader(io.StringIO(top, newline=""), delimiter=delimiter, strict=True)
    try:
        return list(islice(reader, TOP_ROWS))
    except csv.Error:
        return None


def _csv_rows(file: TextFile, dialect: _Dialect) -> Iterator[list[str]]:
    number = 1
    row_length = 0

    def lines() -> Iterator[str]:
        """One row can run over any number of lines."""
        nonlocal row_length
        with file.open() as stream:
            for line in stream:
                row_length += len(line)
                if row_length > limits.LINE_BYTES:
                    raise BadValue(f"it is longer than the limit of {limits.megabytes(limits.LINE_BYTES)}.")
                yield line

    reader = csv.reader(
        lines(),
        delimiter=dialect.delimiter,
        skipinitialspace=dialect.spaced,
        quotechar='"' if dialect.quoted else None,
        strict=True,
    )
    try:
        for cells in reader:
            if len(cells) > _WIDEST_SHEET:
                raise BadValue(f"it is wider than the limit of {limits.COLUMNS:,} columns.")
            number += 1
            row_length = 0
            yield cells
    except BadValue as cause:
        raise ReadError(f"{file.name}, row {number}: {cause}") from None
    except csv.Error as error:
        raise ReadError(f"{file.name}, row {number}: {_explain(error)}") from None


def _explain(error: csv.Error) -> str:
    """Python's csv module tells its faults apart only by their words."""
    if "field limit" in str(error):
        return f"a cell is longer than the limit of {limits.CELL_CHARS:,} characters, or a quote is never closed."
    if "end of data" in str(error):
        return "a quote is never closed. Is the file cut short?"
    return 'text follows a closing quote. Inside a quoted cell, write each " twice.'
