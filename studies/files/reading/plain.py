"""Plain text and code."""

import re

from studies.decoding import detect_encoding, is_unicode, label_of
from studies.files.reading import limits, messages
from studies.files.reading.results import ReadFile, Unfit

EMPTY = "{name} is empty."
NOT_TEXT = (
    "{name} is not a plain text file, a PDF, a Word, Excel or PowerPoint file, or a PNG, JPEG or WebP picture. "
    "Open it, copy its text and paste that instead."
)
GUESSED = (
    "{name} is not Unicode, so it was read as {encoding}, which is a guess. "
    "If letters look wrong, save the file as UTF-8 and attach it again, or paste its text."
)

_MOST_BYTES = 4 * (limits.CHARACTERS + 1)  # No encoding takes more than four for a character, or for its mark.
_SAMPLE_BYTES = 4096


def read_plain(name: str, data: bytes) -> ReadFile:
    is_too_long = len(data) > _MOST_BYTES
    encoding = detect_encoding(data[:_SAMPLE_BYTES] if is_too_long else data)
    if not encoding:
        raise Unfit(NOT_TEXT)
    if is_too_long:
        raise Unfit(messages.TOO_LONG)
    try:
        text = data.decode(encoding)
    except UnicodeError:
        raise Unfit(NOT_TEXT) from None
    if "\0" in text:
        raise Unfit(NOT_TEXT)
    if not text.strip():
        raise Unfit(EMPTY)
    text = re.sub(r"\r\n?", "\n", text).strip("\n")
    if len(text) > limits.CHARACTERS:
        raise Unfit(messages.TOO_LONG)
    extent = messages.counted(text.count("\n") + 1, "line", "lines")
    note = "" if is_unicode(encoding) else GUESSED.format(name=name, encoding=label_of(encoding))
    return ReadFile(text, extent=extent, note=note)
