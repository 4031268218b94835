"""The records of a JSON list, of JSON Lines or of one JSON document, one at a time and in bounded memory."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from exchange.readers import limits
from exchange.readers.cells.nested import is_too_deep
from exchange.readers.files.text import CHUNK, TextFile
from exchange.readers.problems import ReadError

_DECODER = json.JSONDecoder(strict=False)
# Pasted JSON may stand in a code fence, or under a comment.
WRAPPING = re.compile(r"(?:[\s\ufeff]*+(?:```\w*|//.*)(?=\s|$))*+")
_NEXT = re.compile(r"[^ \t\r\n\ufeff]")


class _Scanner:
    def __init__(self, name: str, stream: TextIO) -> None:
        self.name = name
        self.stream = stream
        self.text = ""  # What has been read from the stream and not yet dropped.
        self.at = 0
        self.line = 1
        self.ended = False

    def peek(self) -> str:
        """Move to the next character that is not white space, and return it; nothing at the end."""
        while not (match := _NEXT.search(self.text, self.at)):
            self._move(len(self.text))
            if not self._read_more():
                return ""
        self._move(match.start())
        return match[0]

    def peek_outside(self) -> str:
        """As `peek`, but between records, where a fence or a comment is passed over."""
        while self.peek() in ("`", "/"):
            wrapping = WRAPPING.match(self.text, self.at)
            if not wrapping or not wrapping[0]:
                break
            self._move(wrapping.end())
        return self.peek()

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                cut_off = error.pos > len(self.text) - 12 or error.msg.startswith("Unterminated")
                if cut_off and not self.ended:
                    self._read_more()
                    continue
                self._move(error.pos)
                cause = "Is the file cut short?" if cut_off else f"{error.msg.removesuffix(' at')}."
                raise self.error(f"this is not valid JSON. {cause}") from None
            except RecursionError:
                raise self._too_deep() from None
            except ValueError:
                raise self.error("a number has too many digits.") from None
            if end == len(self.text) and self._read_more():
                continue
            could_be_too_deep = end - self.at > 2 * limits.NESTING and self._brackets(end) > limits.NESTING
            if could_be_too_deep and is_too_deep(value):
                raise self._too_deep()
            self._move(end)
            return value

    def error(self, cause: str) -> ReadError:
        return ReadError(f"{self.name}, line {self.line}: {cause}")

    def _too_deep(self) -> ReadError:
        return self.error(f"the JSON is nested more than {limits.NESTING} levels deep, which is the limit.")

    def _brackets(self, end: int) -> int:
        return self.text.count("[", self.at, end) + self.text.count("{", self.at, end)

    def _move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def _read_more(self) -> bool:
        pending = len(self.text) - self.at
        # Doubling keeps a long record from being parsed afresh for every chunk.
        wanted = min(pending, limits.RECORD_CHARS - pending)
        chunk = self.stream.read(max(CHUNK, wanted))
        self.ended = not chunk
        if chunk:
            self.text = self.text[self.at :] + chunk
            self.at = 0
        if pending > CHUNK:
            self._check_record_size(pending)
        return bool(chunk)

    def _check_record_size(self, characters: int) -> None:
        values = self._brackets(len(self.text)) + self.text.count(",", self.at)
        if characters > limits.RECORD_CHARS or values > limits.RECORD_VALUES:
            raise self.error(
                f"one JSON record is past the limit of {limits.megabytes(limits.RECORD_CHARS)} "
                f"or {limits.RECORD_VALUES:,} values. Save the file as JSON Lines."
            )


def json_records(file: TextFile, *, in_list: bool) -> Iterator[tuple[int, Any]]:
    """Each record with its number: its place in the list, or else its line."""
    with file.path.open(encoding=file.encoding) as stream:
        scanner = _Scanner(file.name, stream)
        if in_list:
            yield from enumerate(_items(scanner), 1)
            return
        while mark := scanner.peek_outside():
            if mark == ",":  # Lines copied out of a list keep their commas.
                scanner.at += 1
                if scanner.peek() == "":
                    return
            yield scanner.line, scanner.value()


def _items(scanner: _Scanner) -> Iterator[Any]:
    scanner.peek_outside()
    scanner.at += 1
    while scanner.peek() != "]":
        yield scanner.value()
        mark = scanner.peek()
        if mark == ",":
            scanner.at += 1
        elif not mark:
            raise scanner.error("this is not valid JSON. Is it cut short?")
        elif mark != "]":
            raise scanner.error("this is not valid JSON. A comma is missing.")
    scanner.at += 1
    if scanner.peek_outside():
        raise scanner.error("more follows the end of the JSON list. Write one list, or one object on each line.")
