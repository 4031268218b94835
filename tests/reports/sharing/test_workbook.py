import io

from python_calamine import CalamineWorkbook

from exchange.exports.formats import Format, encode
from exchange.exports.tables import Table
from reports.sharing import workbook
from reports.sharing.workbook import Sheet


def read(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def export_workbook(rows):
    return read(b"".join(encode(Table("votes", ["a", "b", "c"], rows), Format.XLSX)))


def test_a_report_is_rounded_for_reading_and_leaves_out_empty_tables():
    sheets = [Sheet("Empty", ["a"], []), Sheet("Full", ["a", "b", "c"], [(1 / 3, True, "=1+1")])]
    assert read(workbook.workbook(sheets)) == {"Full": [["a", "b", "c"], [0.333333, "Yes", "=1+1"]]}


def test_an_export_keeps_every_digit_and_its_headings_even_when_empty():
    row = {"a": 0.123456789012, "b": True, "c": "<r>x</r>"}
    assert export_workbook([row]) == {"Votes": [["a", "b", "c"], [0.123456789012, "true", "<r>x</r>"]]}
    assert export_workbook([]) == {"Votes": [["a", "b", "c"]]}


def test_a_report_that_is_too_long_goes_on_over_further_sheets(monkeypatch):
    monkeypatch.setattr(workbook, "XLSX_ROWS", 3)
    content = workbook.workbook([Sheet("Votes", ["a"], [(1,), (2,), (3,), (4,)])])
    assert read(content) == {"Votes": [["a"], [1], [2]], "Votes 2": [["a"], [3], [4]]}
