"""Bytes to text."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import chardet

from exchange.readers.records import ReadError

CHUNK = 2**20
_LATIN = ["cp1252", "cp1250", "cp1254", "cp1257", "mac-roman"]
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "gb18030", "cp932", "cp949", "big5hkscs"]
_WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]


@dataclass(frozen=True)
class TextFile:
    name: str
    path: Path
    encoding: str
    longest_line: int  # In characters, exact only for lines longer than a chunk.
    guessed: bool = False

    def open(self) -> TextIO:
        return self.path.open(encoding=self.encoding, newline="")


def text_file(name: str, path: Path, encoding: str) -> TextFile:
    with path.open("rb") as stream:
        top = stream.read(CHUNK)
    guessed = False
    if not encoding and (top.count(0) > len(top) / 20 or top.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))):
        encoding = _detect(name, top, _WIDE)
    try:
        try:
            longest = _longest_line(path, encoding or "utf-8-sig")
        except UnicodeDecodeError:
            if encoding:
                raise
            encoding, guessed = _code_page(name, path), True
            longest = _longest_line(path, encoding)
    except UnicodeError:
        raise ReadError(f"{name}: the text is not valid {encoding}. Save the file as UTF-8.") from None
    except LookupError:
        raise ReadError(f"{name}: {encoding} is not a text encoding.") from None
    return TextFile(name, path, encoding or "utf-8-sig", longest, guessed)


def _code_page(name: str, path: Path) -> str:
    """Judged from the lines that are not plain ASCII, wherever in the file they stand."""
    sample = b""
    with path.open("rb") as stream:
        while len(sample) < 2**16 and (chunk := stream.read(CHUNK) + stream.readline(CHUNK)):
            if not chunk.isascii():
                sample += b"".join(line for line in chunk.splitlines(keepends=True) if not line.isascii())
    # Read in a code page, a UTF-8 file with one bad byte would have every accent garbled.
    as_utf8 = sample.decode(errors="replace")
    bad, sound = as_utf8.count("\ufffd"), re.findall(r"[^\0-\x7f\ufffd]", as_utf8)
    if len(sound) > bad + 5 or sum("À" <= letter <= "ÿ" or "–" <= letter <= "€" for letter in sound) > bad:
        raise ReadError(f"{name}: the text mixes UTF-8 with another encoding. Save it again as UTF-8.")
    # Accents come singly, whereas other scripts fill whole words.
    return _detect(name, sample, _LATIN + (_OTHER_SCRIPTS if re.search(rb"[\x80-\xff]{2}", sample) else []))


def _detect(name: str, sample: bytes, candidates: list[str]) -> str:
    found = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=candidates, no_match_encoding=candidates[0]
    )
    chances = {codecs.lookup(match["encoding"]).name: match["confidence"] for match in found if match["encoding"]}
    if not chances:
        raise ReadError(f"{name}: this is not text, CSV, JSON or a workbook, or its encoding is unknown.")
    # On a few words detection is a toss-up, so the commonest code page gets the benefit of the doubt.
    return max(chances, key=lambda encoding: chances[encoding] * (1.5 if encoding == "cp1252" else 1))


def _longest_line(path: Path, encoding: str) -> int:
    """Also proves that the whole file decodes."""
    longest = run = 0
    with path.open(encoding=encoding, newline="") as stream:
        while chunk := stream.read(CHUNK):
            end = max(chunk.rfind("\n"), chunk.rfind("\r"))
            run = run + len(chunk) if end < 0 else len(chunk) - end
            longest = max(longest, run)
    return longest
