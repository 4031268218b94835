"""The text of one part of a Word file, in order.

python-docx's own `text` skips tracked insertions, content controls and text boxes. So this walks every element, and
leaves out only those that it knows to be invisible.
"""

import re
from collections.abc import Iterable, Iterator

from studies.files.reading import digits
from studies.files.reading.office import drawings
from studies.files.reading.office.markup import (
    Element,
    Part,
    attribute,
    is_on,
    name_of,
    setting,
    with_address,
)
from studies.files.reading.office.numbering import Numbering
from studies.files.reading.transcript import Transcript, table_row

Marks = dict[str, dict[str, str]]  # For each kind of note, its mark in the text by its id.

TRACKED = "Tracked changes are read as if accepted."
HIDDEN = "Hidden text is left out."
SYMBOLS = "Some symbols could not be read, and are shown as \ufffd."

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_REMOVED = ("del", "moveFrom")
_REFERENCES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
_SYMBOLS = {
    "Wingdings": {0x6F: "☐", 0xA8: "☐", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑", 0xE0: "→"},
    "Symbol": {0x6D: "µ", 0xA3: "≤", 0xB0: "°", 0xB1: "±", 0xB3: "≥", 0xB4: "×", 0xB7: "•", 0xB9: "≠"},
}
# In half points. Less than this only lines a run up with its neighbours.
_LEAST_RISE = 5
_LEAST_DROP = 2
_LONGEST_SHIFTED = 3  # Characters. A longer run that is off the line is layout, and no exponent.
_MOST_COLUMNS = 63  # Word's own limit.


class Story:
    def __init__(self, part: Part, numbering: Numbering, marks: Marks, transcript: Transcript) -> None:
        self.part = part
        self.numbering = numbering
        self.marks = marks
        self.transcript = transcript
        self.link = ""  # The address of the link field that is open.

    def text_of(self, container: Iterable[Element]) -> str:
        return "\n".join(filter(str.strip, self.blocks_of(container))).strip()

    def blocks_of(self, container: Iterable[Element]) -> Iterator[str]:
        for element in container:
            name = name_of(element)
            if name == "p":
                yield self._paragraph(element)
            elif name == "tbl":
                yield "\n".join(self._rows(element))
            elif name in drawings.LEFT_OUT:
                self.transcript.note(drawings.LEFT_OUT[name])
            elif name not in _REMOVED:
                yield from self.blocks_of(element)

    def _paragraph(self, paragraph: Element) -> str:
        is_removed = any(setting(paragraph, f"pPr/rPr/{name}") is not None for name in _REMOVED)
        label = "" if is_removed else self.numbering.next_label(paragraph)
        text = self._inside(paragraph)
        has_number = any(map(str.isalnum, label))
        return label + text if text.strip() or has_number else ""

    def _rows(self, table: Element) -> Iterator[str]:
        for row in _nearest(table, "tr"):
            if setting(row, "trPr/del") is not None:
                self.transcript.note(TRACKED)
                continue
            cells = [""] * _columns(row, "trPr/gridBefore")
            for cell in _nearest(row, "tc"):
                cells.append(self.text_of(cell))
                cells.extend([""] * (_columns(cell, "tcPr/gridSpan") - 1))
            if any(cells):
                yield table_row(cells)

    def _inside(self, element: Element) -> str:
        return "".join(map(self._inline, element))

    def _inline(self, element: Element) -> str:
        name = name_of(element)
        if name == "t":
            return element.text or ""
        if name == "r":
            return self._run(element)
        if name in _CHARACTERS:
            return _CHARACTERS[name]
        if name in ("pPr", "rPr", "sdtPr", "rt"):  # Tab stops, and the reading aid above a Japanese word.
            return ""
        if name in (*_REMOVED, "ins", "moveTo"):
            self.transcript.note(TRACKED)
            return "" if name in _REMOVED else self._inside(element)
        if name in _REFERENCES:
            return self._mark(_REFERENCES[name], attribute(element, "id"))
        if name in drawings.LEFT_OUT:
            self.transcript.note(drawings.LEFT_OUT[name])
            return ""
        return self._special(name, element)

    def _special(self, name: str, element: Element) -> str:
        match name:
            case "hyperlink":
                return with_address(self._inside(element), element, self.part)
            case "instrText":
                if link := re.search(r'HYPERLINK\s+"([^"]+)"', element.text or ""):
                    self.link = link[1]
                return ""
            case "fldChar" if self.link and attribute(element, "fldCharType") == "end":
                address = f" ({self.link})"
                self.link = ""
                return address
            case "txbxContent":
                text = self.text_of(element)
                return f"[Text box: {text}] " if text else ""
            case "textpath":
                return f"[Watermark: {element.get('string')}] " if element.get("string") else ""
            case "relIds":
                return drawings.diagram_text(element, self.part)
            case "oMath":
                self.transcript.note(drawings.EQUATIONS)
                return drawings.equation_text(element)
            case "checkBox":
                state = "default" if setting(element, "checked") is None else "checked"
                return "☒" if is_on(element, state) else "☐"
            case "ddList":
                entries = [attribute(entry, "val") for entry in element.iterfind("{*}listEntry")]
                return entries[int(setting(element, "result") or 0)] if entries else ""
            case "sym":
                return self._symbol(element)
        return self._inside(element)

    def _run(self, run: Element) -> str:
        looks = run.find("{*}rPr")
        if is_on(looks, "vanish"):
            if run.find("{*}t") is not None:
                self.transcript.note(HIDDEN)
            return ""
        text = self._inside(run)
        if looks is None or run.find("{*}t") is None or not text.strip():
            return text
        position = _position(looks, text)
        if position == "superscript":
            text = digits.raised(text)
        elif position == "subscript":
            text = digits.lowered(text)
        return f"~~{text}~~" if is_on(looks, "strike") or is_on(looks, "dstrike") else text

    def _mark(self, kind: str, key: str) -> str:
        marks = self.marks[kind]
        return marks.setdefault(key, f"[{kind.title()} {len(marks) + 1}]")

    def _symbol(self, symbol: Element) -> str:
        code = int(attribute(symbol, "char"), 16)
        known = _SYMBOLS.get(attribute(symbol, "font"), {}).get(code & 0xFF)
        if not known:
            self.transcript.note(SYMBOLS)
        return known or "\ufffd"


def _position(looks: Element, text: str) -> str:
    """LibreOffice, and text that was pasted from a web page or a PDF, give a distance instead of the name."""
    named = setting(looks, "vertAlign")
    if named in ("superscript", "subscript"):
        return named
    if len(text) > _LONGEST_SHIFTED:
        return ""
    distance = re.match(r"-?\d+", setting(looks, "position") or "")
    rise = int(distance[0]) if distance else 0
    if rise >= _LEAST_RISE:
        return "superscript"
    return "subscript" if rise <= -_LEAST_DROP else ""


def _nearest(container: Element, name: str) -> Iterator[Element]:
    """Rows or cells, also inside a content control, but not those of a nested table."""
    for child in container:
        if name_of(child) == name:
            yield child
        else:
            yield from _nearest(child, name)


def _columns(element: Element, path: str) -> int:
    return min(int(setting(element, path) or 0), _MOST_COLUMNS)
