"""An Excel workbook, as one table for each sheet."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import repeat

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL, ReadOnlyCell
from openpyxl.utils import get_column_letter

from studies.files.reading import limits, messages
from studies.files.reading.office import drawings
from studies.files.reading.office.cells import cell_text
from studies.files.reading.office.markup import RELATIONSHIP, Part, name_of, open_main_part, related, root_of
from studies.files.reading.results import ReadFile, Unfit
from studies.files.reading.transcript import Transcript, table_row

TOO_MANY_SHEETS = f"{{name}} has more than {limits.PAGES} sheets. Attach the sheets that matter instead."
HIDDEN_SHEETS = "Hidden sheets are included."
HIDDEN_CELLS = "Hidden rows and columns are included."
FORMULAS = "Formulas whose results were not saved are given as formulas."

Rows = dict[int, dict[int, str]]  # Only cells that hold something, since a sheet can span billions.

_CELL_OVERHEAD = len(" | ")
_FORMULA = re.compile(rb"<(\w+:)?f[ >]")
_HIDDEN = re.compile(rb' hidden="(1|true)"')


def read_workbook(data: bytes) -> ReadFile:
    main = open_main_part(data)
    parts = _sheet_parts(main)
    _check_size(main, parts)
    # Libraries that cannot calculate store 0 as each result, and ask Excel to calculate on opening.
    has_false_zeros = bool(re.search(rb'fullCalcOnLoad="(1|true)"', main.blob))
    values = _load(data, data_only=True)
    with_formulas = {title for title, part in parts.items() if _FORMULA.search(part.blob)}
    formulas = _load(data, data_only=False) if with_formulas else {}
    transcript = Transcript()
    for title, part in parts.items():
        sheet = values[title]
        _begin_sheet(transcript, title, part, is_hidden=sheet.sheet_state != "visible")
        if sheet in values.worksheets:  # Otherwise it is one chart.
            formula_rows = _stream(formulas[title]) if title in with_formulas else repeat(())
            _write_table(transcript, _filled_rows(transcript, _stream(sheet), formula_rows, has_false_zeros))
        _write_comments(transcript, part)
        _write_drawings(transcript, part)
    return transcript.finish(messages.counted(len(parts), "sheet", "sheets"))


def _sheet_parts(main: Part) -> dict[str, Part]:
    parts = {}
    for sheet in root_of(main).iterfind("{*}sheets/{*}sheet"):
        if key := sheet.get(f"{RELATIONSHIP}id"):
            parts[sheet.get("name")] = main.related_part(key)
    return parts


def _check_size(main: Part, parts: dict[str, Part]) -> None:
    if len(parts) > limits.PAGES:
        raise Unfit(TOO_MANY_SHEETS)
    for strings in related(main, "sharedStrings"):  # openpyxl reads them all before the first cell.
        if strings.blob.count(b"<si>") * (_CELL_OVERHEAD + 1) > limits.CHARACTERS:
            raise Unfit(messages.TOO_LONG)


def _load(data: bytes, *, data_only: bool) -> openpyxl.Workbook:
    """openpyxl gives either results or formulas. calamine is quicker, but cannot tell 25% from 0.25."""
    return openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=data_only, keep_links=False)


def _stream(sheet: openpyxl.worksheet.worksheet.Worksheet) -> Iterator[tuple[ReadOnlyCell, ...]]:
    sheet.reset_dimensions()  # Some programs declare too few rows, and openpyxl would stop there.
    return sheet.iter_rows()


def _begin_sheet(transcript: Transcript, title: str, part: Part, *, is_hidden: bool) -> None:
    transcript.begin(f"Hidden sheet: {title}" if is_hidden else f"Sheet: {title}")
    if is_hidden:
        transcript.note(HIDDEN_SHEETS)
    if _HIDDEN.search(part.blob):
        transcript.note(HIDDEN_CELLS)


def _filled_rows(
    transcript: Transcript,
    value_rows: Iterator[tuple[ReadOnlyCell, ...]],
    formula_rows: Iterator[tuple[ReadOnlyCell, ...]],
    has_false_zeros: bool,
) -> Rows:
    rows: Rows = {}
    length = 0
    for cells, formulas in zip(value_rows, formula_rows, strict=False):
        for cell in cells:
            if cell is EMPTY_CELL:
                continue
            formula = formulas[cell.column - 1] if formulas else EMPTY_CELL
            if formula.data_type == "f" and _lacks_result(cell, has_false_zeros):
                transcript.note(FORMULAS)
                text = str(getattr(formula.value, "text", formula.value))  # An array formula is an object.
            else:
                text = cell_text(cell.value, cell.number_format or "")
            if text.strip():
                rows.setdefault(cell.row, {})[cell.column] = text
                length += len(text) + _CELL_OVERHEAD
            if length > limits.CHARACTERS:
                raise Unfit(messages.TOO_LONG)
    return rows


def _lacks_result(cell: ReadOnlyCell, has_false_zeros: bool) -> bool:
    if cell.value is None:
        return cell.data_type != "str"  # The result can be an empty string.
    return has_false_zeros and cell_text(cell.value, "") in ("0", "00:00")


def _write_table(transcript: Transcript, rows: Rows) -> None:
    """With letters and numbers, which questions, formulas and comments refer to. Empty rows and columns are dropped."""
    if not rows:
        return
    columns = sorted(set().union(*rows.values()))
    transcript.write(table_row(["", *map(get_column_letter, columns)]))
    for number, cells in rows.items():
        transcript.write(table_row([str(number), *(cells.get(column, "") for column in columns)]))


def _write_comments(transcript: Transcript, sheet: Part) -> None:
    for part in related(sheet, "comments"):
        for comment in root_of(part).iter("{*}comment"):
            words = "".join(piece.text or "" for piece in comment.iter("{*}t"))
            transcript.write(f"[Comment on {comment.get('ref')}: {words.strip()}]")


def _write_drawings(transcript: Transcript, sheet: Part) -> None:
    if any(related(sheet, "oleObject")) or any(related(sheet, "package")):
        transcript.note(messages.OBJECTS_LEFT_OUT)
    for part in related(sheet, "drawing"):
        for element in root_of(part).iter():
            name = name_of(element)
            if name in drawings.LEFT_OUT:
                transcript.note(drawings.LEFT_OUT[name])
            elif name == "relIds":
                transcript.write(drawings.diagram_text(element, part))
            elif name == "txBody" and (text := "\n".join(drawings.paragraphs_of(element))):
                transcript.write(f"[Text box: {text}]")
