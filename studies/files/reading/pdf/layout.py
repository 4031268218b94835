"""A page's text in PDFium's order, with the spacing that carries meaning.

PDFium puts one space between a table's cells, so nothing would tell a debit from a credit. It also breaks a line at a
raised digit or a change of font. The places of the words mend both.
"""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

import pypdfium2 as pdfium
from pypdfium2 import raw

from studies.files.reading.digits import raised

# In font sizes.
_CELL_GAP = 1.2
_WORD_GAP = 0.2
_LETTER_WIDTH = 0.45
_SAME_LINE = 0.6
_RISE = 0.2

_MOST_COLUMNS = 250
_WORD = re.compile(r"(\s*)(\S+)")
_DIGIT = re.compile(r"\d")
_FIGURE = re.compile(r"(?:[A-Z]{3})?[^\w]*+\d[\d\W]*+[A-Za-z]{0,3}")  # Such as "(1,200)", "USD 40" or "7 kg".
_REPLACEMENTS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}  # Ligatures.
_REPLACEMENTS[2] = "-\n"  # PDFium's mark for a hyphen that ends a line.


@dataclass(frozen=True)
class _Place:
    left: float
    right: float
    baseline: float
    size: float
    is_level: bool


@dataclass
class _Cell:
    place: _Place  # Of its first word.
    text: str


def text_of(letters: pdfium.PdfTextPage) -> str:
    lines = _lines(letters.raw)
    if not lines:
        return ""
    margin = min(line[0].place.left for line in lines)
    letter_width = _LETTER_WIDTH * max(1, median(line[0].place.size for line in lines))
    text = "\n".join(_set_out(line, margin, letter_width) for line in lines)
    paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # An emoji can come in two halves.
    return paired.translate(_REPLACEMENTS)


def _lines(letters: raw.FPDF_TEXTPAGE) -> list[list[_Cell]]:
    lines: list[list[_Cell]] = []
    previous = None
    is_raised = False
    for space, word, start in _words(letters):
        place = _place(letters, start, start + len(word) - 1)
        if previous and _follows(previous, place):
            gap = (place.left - previous.right) / max(previous.size, place.size)
            is_raised = gap < _WORD_GAP and _is_raised(previous, place, is_raised)
            if gap > _CELL_GAP:
                lines[-1].append(_Cell(place, word))
            else:
                lines[-1][-1].text += _joint(space, gap) + (raised(word) if is_raised else word)
        elif previous and "\n" not in space:
            if _is_far_right(previous, place):  # Half a line off, beside a cell that wraps.
                lines[-1].append(_Cell(place, word))
            else:
                lines[-1][-1].text += space + word
            is_raised = False
        else:
            lines.append([_Cell(place, word)])
            is_raised = False
        previous = place
    return lines


def _words(letters: raw.FPDF_TEXTPAGE) -> Iterator[tuple[str, str, int]]:
    """Each with the space before it and its index. One with digits is split where it steps up or down."""
    # One by one, since the indices of `get_text_range` drift from those of the places.
    codes = (raw.FPDFText_GetUnicode(letters, index) for index in range(raw.FPDFText_CountChars(letters)))
    characters = "".join(map(chr, codes))
    for match in _WORD.finditer(characters):
        space, word = match.groups()
        start, end = match.span(2)
        steps = _steps(letters, start, end) if _DIGIT.search(word) else ()
        for stop in (*steps, end):
            yield space, characters[start:stop], start
            space = ""
            start = stop


def _steps(letters: raw.FPDF_TEXTPAGE, start: int, end: int) -> Iterator[int]:
    left = ctypes.c_double()
    baseline = ctypes.c_double()
    for index in range(start, end):
        previous = baseline.value
        raw.FPDFText_GetCharOrigin(letters, index, left, baseline)
        if index > start and baseline.value != previous:
            yield index


def _place(letters: raw.FPDF_TEXTPAGE, first: int, last: int) -> _Place:
    left = ctypes.c_double()
    baseline = ctypes.c_double()
    matrix = raw.FS_MATRIX()
    last_box = raw.FS_RECTF()
    raw.FPDFText_GetCharOrigin(letters, first, left, baseline)
    raw.FPDFText_GetMatrix(letters, first, matrix)
    raw.FPDFText_GetLooseCharBox(letters, last, last_box)
    size = abs(raw.FPDFText_GetFontSize(letters, first) * matrix.d)
    is_level = size > 0 and matrix.a > 0 and not matrix.b
    return _Place(left.value, last_box.right, baseline.value, size, is_level)


def _follows(previous: _Place, place: _Place) -> bool:
    """On the same line, and to the right. Text that is turned, or runs leftwards, stays as PDFium gives it."""
    size = max(previous.size, place.size)
    is_in_line = abs(place.baseline - previous.baseline) < _SAME_LINE * size
    is_to_the_right = place.left > max(previous.left, previous.right - _WORD_GAP * size)
    return previous.is_level and place.is_level and is_in_line and is_to_the_right


def _is_far_right(previous: _Place, place: _Place) -> bool:
    gap = place.left - previous.right
    return previous.is_level and place.is_level and gap > _CELL_GAP * max(previous.size, place.size)


def _is_raised(previous: _Place, place: _Place, was_raised: bool) -> bool:
    rise = (place.baseline - previous.baseline) / previous.size
    return abs(rise) < _RISE if was_raised else rise > _RISE and place.size < previous.size


def _joint(space: str, gap: float) -> str:
    return space.replace("\r\n", "") or (" " if space and gap > _WORD_GAP else "")


def _set_out(line: list[_Cell], margin: float, letter_width: float) -> str:
    """Each cell of a row starts about where it does on the page. Other lines are not indented.

    A figure alone is such a cell too: it stands between the lines of a neighbour that wraps.
    """
    if len(line) == 1 and not _FIGURE.fullmatch(line[0].text):
        return line[0].text
    text = ""
    for cell in line:
        column = min(round((cell.place.left - margin) / letter_width), _MOST_COLUMNS)
        text = (f"{text}  " if text else "").ljust(column) + cell.text
    return text
