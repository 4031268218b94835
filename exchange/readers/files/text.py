"""A file that is known to decode, from its first byte to its last."""

from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from exchange.readers import limits
from exchange.readers.problems import Code, ReadError
from exchange.readers.report import FileReport
from studies.decoding import detect_encoding, label_of

CHUNK = 2**20


@dataclass(frozen=True)
class TextFile:
    name: str
    path: Path
    encoding: str
    longest_line: int  # In characters, exact only for lines longer than a chunk.

    def open(self) -> TextIO:
        return self.path.open(encoding=self.encoding, newline="")


def open_text(name: str, path: Path, chosen_encoding: str) -> TextFile:
    encoding = chosen_encoding or _detected_encoding(path)
    if not encoding:
        raise _undecodable(name, f"{name}: this is neither text nor a workbook, or its encoding is unknown.")
    try:
        return TextFile(name, path, encoding, _longest_line(path, encoding))
    except UnicodeError:
        raise _undecodable(name, f"{name}: the text cannot be read as {label_of(encoding)}.") from None
    except LookupError:
        raise _undecodable(name, f"{name}: {encoding} is not a text encoding.") from None


def _detected_encoding(path: Path) -> str | None:
    with path.open("rb") as stream:
        return detect_encoding(stream.read(limits.DETECTION_BYTES))


def _undecodable(name: str, message: str) -> ReadError:
    return ReadError(message, Code.ENCODING_UNKNOWN, FileReport(name, "Text", encoding_unclear=True))


def _longest_line(path: Path, encoding: str) -> int:
    """Also proves that the whole file decodes."""
    longest = 0
    current = 0
    with path.open(encoding=encoding, newline="") as stream:
        while chunk := stream.read(CHUNK):
            last_break = max(chunk.rfind("\n"), chunk.rfind("\r"))
            current = current + len(chunk) if last_break < 0 else len(chunk) - last_break
            longest = max(longest, current)
    return longest
