from datetime import datetime, time, timedelta
from io import BytesIO
from zipfile import ZipFile

import pytest
import xlsxwriter

from scenes.documents import BUDGET, with_parts
from studies.files.reading import limits
from studies.files.reading.office.cells import cell_text
from studies.files.reading.office.opening import read_office
from studies.files.reading.results import Unfit


@pytest.fixture
def book():
    return xlsxwriter.Workbook(BytesIO(), {"in_memory": True})


def read_book(book):
    book.close()
    return read_office(book.filename.getvalue())


def budget_with(old, new):
    with ZipFile(BUDGET) as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    assert old in sheet
    return read_office(with_parts(BUDGET.read_bytes(), {"xl/worksheets/sheet1.xml": sheet.replace(old, new)}))


def test_each_sheet_is_a_table_of_what_its_cells_mean():
    read = read_office(BUDGET.read_bytes())
    assert read.extent == "2 sheets"
    assert read.text.splitlines()[:8] == [
        "[Sheet: Budget]",
        "|  | A | B | C | D |",
        "| 1 | Item | Cost | Share | Due |",
        "| 2 | Telescope | 1200 | 75% | 2031-03-04 |",
        "| 3 | Tripod | 400 | 25% | 2031-11-30 |",
        "| 4 | Total | 1600 |  |  |",
        "",
        "[Sheet: Notes]",
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (5.0, "General", "5"),
        (0.1 + 0.2, "General", "0.3"),
        (1e-7, "0.00E+00", "0.0000001"),
        (1e300, "General", "1e+300"),
        (0.07, "0%", "7%"),
        (7, '0"%"', "7 %"),
        (1234, "00000", "01234"),
        (-1234.567, "#,##0.00 [$€-407];[Red]-#,##0.00", "-1234.567 €"),
        (5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "5 $"),
        (2_500_000, '$0.0,,"m"', "2500000 $"),
        (-20, '0.00" Dr";0.00" Cr"', "-20 Cr"),
        (0, '"Yes";;"No"', "0 No"),
        (12, '"INV-"0000', "INV-0012"),
        (2024, r"\F\Y0", "FY2024"),
        (5, '[>=1000]0" t";0" kg"', "5"),
        (True, "General", "TRUE"),
        (datetime(2031, 3, 4, 9, 30), "", "2031-03-04 09:30"),
        (time(9, 30, 5), "", "09:30:05"),
        (timedelta(hours=37, minutes=30), "", "37:30:00"),
        ("a_x000D_b", "@", "a\rb"),
    ],
)
def test_a_value_keeps_its_meaning(value, number_format, expected):
    assert cell_text(value, number_format) == expected


def test_a_formula_without_a_result_is_given_as_it_is():
    read = budget_with(b"<v>1600</v>", b"")
    assert "| Total | =SUM(B2:B3) |" in read.text
    assert read.note == "Formulas whose results were not saved are given as formulas."


def test_the_zero_that_a_library_stores_is_not_taken_for_a_result(book):
    sheet = book.add_worksheet()
    sheet.write_row(0, 0, [0, "=A1+2"])
    sheet.write_formula("C1", "=1/A1", value="#DIV/0!")
    assert read_book(book).text.endswith("| 1 | 0 | =A1+2 | #DIV/0! |")


def test_rows_beyond_the_declared_size_are_read():
    assert "| 4 | Total | 1600 |" in budget_with(b'ref="A1:D4"', b'ref="A1:A1"').text


def test_a_cell_in_the_far_corner_costs_one_row_and_one_column(book):
    sheet = book.add_worksheet()
    sheet.write("A1", "near|by\nhere")
    sheet.write("XFD20000", "far")
    assert read_book(book).text.splitlines()[1:] == [
        "|  | A | XFD |",
        r"| 1 | near\|by<br>here |  |",
        "| 20000 |  | far |",
    ]


def test_what_is_hidden_is_included_and_pointed_out(book):
    shown = book.add_worksheet()
    shown.write("A1", "filtered")
    shown.set_row(0, options={"hidden": True})
    hidden = book.add_worksheet("Rates")
    hidden.write("A1", 3)
    hidden.hide()
    read = read_book(book)
    assert "| 1 | filtered |\n\n[Hidden sheet: Rates]" in read.text
    assert read.note == "Hidden rows and columns are included. Hidden sheets are included."


def test_comments_and_text_boxes_are_read_and_charts_pointed_out(book):
    sheet = book.add_worksheet("Data")
    sheet.write("A1", 1)
    sheet.write_comment("A1", "An estimate")
    sheet.insert_textbox("C3", "Draft")
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"values": "=Data!A1:A1"})
    book.add_chartsheet().set_chart(chart)
    read = read_book(book)
    assert "[Comment on A1: An estimate]\n[Text box: Draft]" in read.text
    assert read.note == "Charts are left out."


def test_an_empty_workbook_is_refused(book):
    with pytest.raises(Unfit, match="has no text"):
        read_book(book)


def test_too_many_cells_are_refused(book, monkeypatch):
    monkeypatch.setattr(limits, "CHARACTERS", 200)
    book.add_worksheet().write_column(0, 0, range(100))
    with pytest.raises(Unfit, match="characters"):
        read_book(book)
