"""Find out from its bytes what a file is, and open it as tables."""

import gzip
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from exchange.readers import limits
from exchange.readers.cells.headings import heading_key
from exchange.readers.files.delimited import delimited_table
from exchange.readers.files.documents import json_table, unfolded
from exchange.readers.files.text import CHUNK, text_file
from exchange.readers.files.workbooks import workbook_tables
from exchange.readers.files.yamlfile import yaml_table
from exchange.readers.options import Options, Source
from exchange.readers.records import ReadError
from exchange.readers.table import Table

_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"%PDF-": "a PDF",
    b"PAR1": "a Parquet file",
    b"SQLite format": "a database",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x1f\x8b": "packed twice",
    b"BZh91AY": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard",
    b"{\\rtf": "rich text",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "XML",
    b"version https://git-lfs": "a Git LFS pointer, not the data itself",
}


@contextmanager
def open_tables(source: Source, options: Options, max_rows: int) -> Iterator[list[Table]]:
    with tempfile.TemporaryDirectory(prefix="palate-") as scratch:
        try:
            tables = _tables(source.name, _unpacked(source, Path(scratch)), options, max_rows)
        except OSError as error:
            raise ReadError(f"{source.name}: cannot be read. {error.strerror or error}.") from None
        yield tables


def _start(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(512)


def _unpacked(source: Source, scratch: Path) -> Path:
    path, limit = source.path, f"the limit of {limits.megabytes(limits.FILE_BYTES)}. Split the file."
    too_large = ReadError(f"{source.name}: larger than {limit}")
    if not path.is_file():  # A pipe can be read only once, and the readers make several passes.
        with path.open("rb") as pipe:
            path = _copy(pipe, scratch / "piped", too_large)
    if path.stat().st_size > limits.FILE_BYTES:
        raise too_large
    if not _start(path).startswith(b"\x1f\x8b"):
        return path
    try:
        with gzip.open(path) as packed:
            return _copy(packed, scratch / "unpacked", ReadError(f"{source.name}: unpacks to more than {limit}"))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ReadError(f"{source.name}: the gzip file is damaged or cut short.") from None


def _copy(stream: BufferedIOBase, path: Path, too_large: ReadError) -> Path:
    with path.open("wb") as copy:
        while chunk := stream.read(CHUNK):
            if copy.tell() + len(chunk) > limits.FILE_BYTES:
                raise too_large
            copy.write(chunk)
    return path


def _tables(name: str, path: Path, options: Options, max_rows: int) -> list[Table]:
    start, mapped = _start(path), {heading_key(column) for column in options.columns} - {""}
    kind = next((kind for magic, kind in _UNREAD.items() if start.startswith(magic)), None)
    if kind := "a tar archive" if start[257:263] in (b"ustar\0", b"ustar ") else kind:
        raise ReadError(f"{name}: this is {kind}. Palate reads CSV, TSV, xlsx, ods, JSON, JSON Lines and plain text.")
    if start.startswith(b"PK\x03\x04"):
        return [unfolded(table, max_rows) for table in workbook_tables(name, path, mapped, max_rows)]
    file = text_file(name, path, options.encoding)
    table = yaml_table(file, max_rows) or json_table(file, max_rows)
    table = table or unfolded(delimited_table(file, mapped, max_rows), max_rows)
    if file.guessed:
        table.warn(f"not UTF-8, so it was read as {file.encoding}. If letters look wrong, save it as UTF-8.")
    return [table]
