"""A pass over a workbook's XML before calamine reads it: to refuse what is too large, and note what calamine drops."""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from exchange.readers import limits
from exchange.readers.records import ReadError

_ADDRESS = re.compile(r"([A-Z]{1,7})(\d+)")
_PARTS = re.compile(r"sharedstrings\.xml$|^xl/workbook\.xml$|workbook\.xml\.rels$|sheets/[^/]+$|^content\.xml$")


@dataclass
class SheetNotes:
    """Rows and columns count from 1."""

    merges: list[tuple[int, int, int]] = field(default_factory=list)  # Column, first row, last row.
    unreadable: set[int] = field(default_factory=set)  # Rows with an error, or a formula that was never worked out.


def _place(address: str) -> tuple[int, int] | None:
    if not (match := _ADDRESS.match(address.upper())):
        return None
    return int(match[2]), sum((ord(letter) - 64) * 26**place for place, letter in enumerate(match[1][::-1]))


class _WorkbookScanner:
    """Measures a workbook as calamine would lay it out, since a few bytes of XML can claim billions of cells."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.shared: list[int] = []
        self.text = self.earlier_cells = self.depth = 0
        self.row = self.column = self.height = self.width = 0
        self.rows = self.columns = 1
        self.tag = self.kind = self.sheet = ""
        self.awaits_value = False
        self.notes: defaultdict[str, SheetNotes] = defaultdict(SheetNotes)  # By file in xlsx, by title in ods.
        self.titles: dict[str, str] = {}  # By relationship id.
        self.files: dict[str, str] = {}

    def scan(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        self.sheet = member.filename.rpartition("/")[2]
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = self._characters, self._doctype
        with archive.open(member) as stream:
            fed = 0
            while chunk := stream.read(2**20):
                parser.Parse(chunk)
                fed += len(chunk)
                if fed - parser.CurrentByteIndex > limits.LINE_BYTES:
                    raise ValueError("one tag fills megabytes")
            parser.Parse(b"", True)

    def by_title(self) -> dict[str, SheetNotes]:
        return {title: self.notes[self.files.get(key, "")] for key, title in self.titles.items()} or self.notes

    def _doctype(self, *_: object) -> None:
        raise ValueError("a workbook declares no document type")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self.tag = tag = tag.rpartition(":")[2]
        self.depth += 1
        if self.depth > limits.NESTING:
            raise ValueError("no workbook is nested so deeply")
        if tag in ("c", "table-cell", "covered-table-cell"):
            self._cell(attributes)
        elif tag in ("v", "is", "f", "p"):
            self.awaits_value |= tag == "f" and self.kind != "str"
            self._occupy()
        elif tag in ("row", "table-row"):
            self.rows = max(1, int(attributes.get("table:number-rows-repeated", 1)))
            self.row, self.column = int(attributes.get("r", self.row + self.rows)), 0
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
            self.row = self.height = self.width = 0
            self.sheet = attributes.get("table:name", self.sheet)
        elif tag == "sst" and int(attributes.get("uniqueCount", 0)) > limits.WORKBOOK_CELLS:
            raise self.too_many_cells()
        elif tag == "mergeCell":
            first, _, last = attributes.get("ref", "").partition(":")
            if (start := _place(first)) and (end := _place(last)):
                self.notes[self.sheet].merges.append((start[1], start[0], end[0]))
        elif tag == "sheet":
            key = next((value for name, value in attributes.items() if name.endswith(":id")), "")
            self.titles[key] = attributes.get("name", "")
        elif tag == "Relationship":
            self.files[attributes.get("Id", "")] = attributes.get("Target", "").rpartition("/")[2]

    def _cell(self, attributes: dict[str, str]) -> None:
        self.columns = max(1, int(attributes.get("table:number-columns-repeated", 1)))
        self.column += self.columns
        self.kind = attributes.get("t") or attributes.get("calcext:value-type", "")
        if "r" in attributes:
            self.row, self.column = _place(attributes["r"]) or (self.row, self.column)
        if self.kind in ("e", "error"):
            self.notes[self.sheet].unreadable.add(self.row)
        if (span := int(attributes.get("table:number-rows-spanned", 1))) > 1:
            self.notes[self.sheet].merges.append((self.column, self.row, self.row + span - 1))
        if any(name.startswith("office:") for name in attributes):
            self._occupy()
            self._count(len(attributes.get("office:string-value", "")))

    def _occupy(self) -> None:
        if self.row > self.height or self.column > self.width:
            self.height, self.width = max(self.height, self.row), max(self.width, self.column)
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
        self.text += length * self.rows * self.columns
        if self.text > limits.WORKBOOK_BYTES:
            raise too_large(self.name)


def too_large(name: str) -> ReadError:
    return ReadError(f"{name}: unpacks to more than the limit of {limits.megabytes(limits.WORKBOOK_BYTES)}. Use CSV.")


def _has_too_many_tags(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo]) -> bool:
    """Counting them is far quicker than parsing them."""
    tags = cells = 0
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
    return "Excel workbook" if "xl/workbook.xml" in names else "OpenDocument spreadsheet", scanner.by_title()
