"""Find out from its bytes what a file is, and open it."""

import gzip
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from exchange.readers import limits
from exchange.readers.cells.headings import heading_key
from exchange.readers.files.delimited import delimited_table
from exchange.readers.files.documents import RecordFile, open_json
from exchange.readers.files.text import CHUNK, open_text
from exchange.readers.files.workbooks import workbook_tables
from exchange.readers.files.yamlfile import open_yaml
from exchange.readers.options import Options, Source
from exchange.readers.problems import ReadError
from exchange.readers.table import Table
from studies.decoding import is_unicode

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


@dataclass(frozen=True)
class OpenFile:
    contents: list[Table | RecordFile]  # One for each sheet of a workbook; else one.
    encoding: str = ""
    encoding_guessed: bool = False


@contextmanager
def open_file(source: Source, options: Options, max_rows: int) -> Iterator[OpenFile]:
    with tempfile.TemporaryDirectory(prefix="palate-") as scratch:
        try:
            path = _unpacked(source, Path(scratch))
            file = _open(source.name, path, options, max_rows)
        except OSError as error:
            raise ReadError(f"{source.name}: cannot be read. {error.strerror or error}.") from None
        yield file


def _start(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(512)


def _unpacked(source: Source, scratch: Path) -> Path:
    path = source.path
    limit = limits.megabytes(limits.FILE_BYTES)
    too_large = ReadError(f"{source.name}: larger than the limit of {limit}. Split the file.")
    if not path.is_file():  # A pipe can be read only once, and the readers make several passes.
        with path.open("rb") as pipe:
            path = _copy(pipe, scratch / "piped", too_large)
    if path.stat().st_size > limits.FILE_BYTES:
        raise too_large
    if not _start(path).startswith(b"\x1f\x8b"):
        return path
    too_large = ReadError(f"{source.name}: unpacks to more than the limit of {limit}. Split the file.")
    try:
        with gzip.open(path) as packed:
            return _copy(packed, scratch / "unpacked", too_large)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ReadError(f"{source.name}: the gzip file is damaged or cut short.") from None


def _copy(stream: BufferedIOBase, path: Path, too_large: ReadError) -> Path:
    with path.open("wb") as copy:
        while chunk := stream.read(CHUNK):
            if copy.tell() + len(chunk) > limits.FILE_BYTES:
                raise too_large
            copy.write(chunk)
    return path


def _open(name: str, path: Path, options: Options, max_rows: int) -> OpenFile:
    start = _start(path)
    if kind := _unread_kind(start):
        raise ReadError(f"{name}: this is {kind}. Palate reads CSV, TSV, xlsx, ods, JSON, JSON Lines and plain text.")
    mapped = {heading_key(column) for column in options.columns} - {""}
    if start.startswith(b"PK\x03\x04"):
        return OpenFile(list(workbook_tables(name, path, mapped, max_rows)))
    text = open_text(name, path, options.encoding)
    content = open_yaml(text) or open_json(text) or delimited_table(text, mapped, max_rows)
    guessed = not options.encoding and not is_unicode(text.encoding)
    return OpenFile([content], text.encoding, guessed)


def _unread_kind(start: bytes) -> str | None:
    if start[257:263] in (b"ustar\0", b"ustar "):
        return "a tar archive"
    return next((kind for signature, kind in _UNREAD.items() if start.startswith(signature)), None)
