"""A document's text as it is gathered, with notes on what it lacks."""

import re
from collections.abc import Iterable

from studies.files.reading import limits, messages
from studies.files.reading.results import ReadFile, Unfit

_LINE_ENDS = re.compile(r"\r\n|[\r\v\f\u2028\u2029]")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f]")  # PostgreSQL takes no NUL.
_SURROGATES = re.compile(r"[\ud800-\udfff]")


class Transcript:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._notes: list[str] = []
        self._length = 0
        self._has_content = False

    def write(self, text: str) -> None:
        """Add the document's own words. Raises Unfit as soon as there are too many."""
        text = _storable(text).rstrip()
        if text:
            self._has_content = True
            self._append(text)

    def begin(self, label: str) -> None:
        """Start a page, a sheet or the like. Labels alone do not make a text."""
        self.skip_line()
        self._append(f"[{_storable(label)}]")

    def skip_line(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def note(self, sentence: str) -> None:
        if sentence not in self._notes:
            self._notes.append(sentence)

    def count_words(self) -> int:
        return sum(word != "|" for line in self._lines for word in line.split())

    def finish(self, extent: str, *, if_empty: str = messages.NO_TEXT) -> ReadFile:
        if not self._has_content:
            raise Unfit(if_empty)
        text = "\n".join(self._lines).rstrip()
        if len(text) > limits.CHARACTERS:
            raise Unfit(messages.TOO_LONG)
        return ReadFile(text, extent=extent, note=" ".join(self._notes))

    def _append(self, line: str) -> None:
        self._length += len(line)
        if self._length > limits.CHARACTERS:
            raise Unfit(messages.TOO_LONG)
        self._lines.append(line)


def table_row(cells: Iterable[str]) -> str:
    """On one line, with every cell in its place even if it is empty."""
    escaped = [_storable(cell).strip().replace("|", r"\|").replace("\n", "<br>") for cell in cells]
    return f"| {' | '.join(escaped)} |"


def _storable(text: str) -> str:
    text = _LINE_ENDS.sub("\n", text)
    text = _CONTROLS.sub("", text)
    return _SURROGATES.sub("\ufffd", text)
