"""A pass over a workbook's XML before calamine reads it: to refuse what is too large, and note what calamine drops."""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from exchange.readers import limits
from exchange.readers.problems import ReadError

_ADDRESS = re.compile(r"([A-Z]{1,7})(\d+)")
_PARTS = re.compile(r"sharedstrings\.xml$|^xl/workbook\.xml$|workbook\.xml\.rels$|sheets/[^/]+$|^content\.xml$")


class Merge(NamedTuple):
    column: int
    first_row: int
    last_row: int


@dataclass
class SheetNotes:
    """Rows and columns count from 1."""

    merges: list[Merge] = field(default_factory=list)
    unreadable: set[int] = field(default_factory=set)  # Rows with an error, or a formula that was never worked out.


def _place(address: str) -> tuple[int, int] | None:
    """The row and the column of an address such as B12."""
    match = _ADDRESS.match(address.upper())
    if not match:
        return None
    column = 0
    for letter in match[1]:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(match[2]), column


class _WorkbookScanner:
    """Measures a workbook as calamine would lay it out, since a few bytes of XML can claim billions of cells."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.shared: list[int] = []  # The length of each shared string.
        self.characters = 0
        self.earlier_cells = 0  # In the sheets before this one.
        self.sheet = ""
        self.height = 0
        self.width = 0
        self.row = 0
        self.column = 0
        self.row_repeats = 1
        self.column_repeats = 1
        self.depth = 0
        self.tag = ""
        self.kind = ""  # Of the current cell's value.
        self.awaits_value = False
        self.notes: defaultdict[str, SheetNotes] = defaultdict(SheetNotes)  # By file in xlsx, by title in ods.
        self.titles: dict[str, str] = {}  # By relationship id.
        self.files: dict[str, str] = {}

    def scan(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        self.sheet = member.filename.rpartition("/")[2]
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.StartDoctypeDeclHandler = self._doctype
        with archive.open(member) as stream:
            fed = 0
            while chunk := stream.read(2**20):
                parser.Parse(chunk)
                fed += len(chunk)
                if fed - parser.CurrentByteIndex > limits.LINE_BYTES:
                    raise ValueError("one tag fills megabytes")
            parser.Parse(b"", True)

    def by_title(self) -> dict[str, SheetNotes]:
        if not self.titles:
            return self.notes
        return {title: self.notes[self.files.get(key, "")] for key, title in self.titles.items()}

    def _doctype(self, *_: object) -> None:
        raise ValueError("a workbook declares no document type")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        self.tag = tag
        self.depth += 1
        if self.depth > limits.NESTING:
            raise ValueError("no workbook is nested so deeply")
        if tag in ("c", "table-cell", "covered-table-cell"):
            self._cell(attributes)
        elif tag in ("v", "is", "f", "p"):
            self.awaits_value |= tag == "f" and self.kind != "str"
            self._occupy()
        elif tag in ("row", "table-row"):
            self.row_repeats = max(1, int(attributes.get("table:number-rows-repeated", 1)))
            self.row = int(attributes.get("r", self.row + self.row_repeats))
            self.column = 0
        elif tag == "si":
            self.shared.append(0)
        elif tag == "s":
            self._count(max(1, int(attributes.get("text:c", 1))))
        elif tag != "t":
            self._structure(tag, attributes)

    def _end(self, tag: str) -> None:
        self.depth -= 1
        if self.awaits_value and tag.rpartition(":")[2] == "c":
            self.notes[self.sheet].unreadable.add(self.row)
            self.awaits_value = False

    def _structure(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in ("sheetData", "table"):
            self.earlier_cells += self.height * self.width
            self.row = 0
            self.height = 0
            self.width = 0
            self.sheet = attributes.get("table:name", self.sheet)
        elif tag == "sst" and int(attributes.get("uniqueCount", 0)) > limits.WORKBOOK_CELLS:
            raise self.too_many_cells()
        elif tag == "mergeCell":
            self._note_merge(attributes.get("ref", ""))
        elif tag == "sheet":
            key = next((value for name, value in attributes.items() if name.endswith(":id")), "")
            self.titles[key] = attributes.get("name", "")
        elif tag == "Relationship":
            self.files[attributes.get("Id", "")] = attributes.get("Target", "").rpartition("/")[2]

    def _note_merge(self, cell_range: str) -> None:
        first, _, last = cell_range.partition(":")
        start = _place(first)
        end = _place(last)
        if start and end:
            self.notes[self.sheet].merges.append(Merge(column=start[1], first_row=start[0], last_row=end[0]))

    def _cell(self, attributes: dict[str, str]) -> None:
        self.column_repeats = max(1, int(attributes.get("table:number-columns-repeated", 1)))
        self.column += self.column_repeats
        self.kind = attributes.get("t") or attributes.get("calcext:value-type", "")
        if "r" in attributes:
            self.row, self.column = _place(attributes["r"]) or (self.row, self.column)
        if self.kind in ("e", "error"):
            self.notes[self.sheet].unreadable.add(self.row)
        span = int(attributes.get("table:number-rows-spanned", 1))
        if span > 1:
            self.notes[self.sheet].merges.append(Merge(self.column, self.row, self.row + span - 1))
        if any(name.startswith("office:") for name in attributes):
            self._occupy()
            self._count(len(attributes.get("office:string-value", "")))

    def _occupy(self) -> None:
        if self.row > self.height or self.column > self.width:
            self.height = max(self.height, self.row)
            self.width = max(self.width, self.column)
            if self.earlier_cells + self.height * self.width > limits.WORKBOOK_CELLS:
                raise self.too_many_cells()

    def too_many_cells(self) -> ReadError:
        return ReadError(
            f"{self.name}: its sheets span more than the limit of {limits.WORKBOOK_CELLS:,} cells. Use CSV."
        )

    def _characters(self, text: str) -> None:
        self.awaits_value &= self.tag == "f"
        if self.tag == "t" and self.shared and not self.row:
            self.shared[-1] += len(text)
        elif self.tag == "v" and self.kind == "s" and text.strip():
            self._count(self.shared[int(text)])
        else:
            self._count(len(text))

    def _count(self, length: int) -> None:
        self.characters += length * self.row_repeats * self.column_repeats
        if self.characters > limits.WORKBOOK_BYTES:
            raise too_large(self.name)


def too_large(name: str) -> ReadError:
    return ReadError(f"{name}: unpacks to more than the limit of {limits.megabytes(limits.WORKBOOK_BYTES)}. Use CSV.")


def _has_too_many_tags(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo]) -> bool:
    """Counting them is far quicker than parsing them."""
    tags = 0
    cells = 0
    for member in members:
        with archive.open(member) as stream:
            while chunk := stream.read(2**20):
                tags += chunk.count(b"<") - chunk.count(b"</")
                cells += sum(map(chunk.count, (b"<c ", b"<c>", b"<c/", b"<table:table-cell")))
                if tags > 4 * limits.WORKBOOK_CELLS or cells > limits.WORKBOOK_CELLS:
                    return True
    return False


def scan_workbook(name: str, path: Path) -> tuple[str, dict[str, SheetNotes]]:
    """The name of the format, and the notes on each sheet."""
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        if "xl/workbook.xml" not in names and "content.xml" not in names:
            raise ReadError(f"{name}: this archive is no xlsx or ods workbook. Unpack it and import its files.")
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise too_large(name)
        members = [member for member in archive.infolist() if _PARTS.search(member.filename.lower())]
        scanner = _WorkbookScanner(name)
        if _has_too_many_tags(archive, members):
            raise scanner.too_many_cells()
        for member in sorted(members, key=lambda member: "sharedstrings" not in member.filename.lower()):
            scanner.scan(archive, member)
    kind = "Excel workbook" if "xl/workbook.xml" in names else "OpenDocument spreadsheet"
    return kind, scanner.by_title()
