from datetime import UTC, datetime

import pytest

from exchange.readers import ReadError
from scenes.files.building import answers, archive, ods, ods_cell, ods_row, prompts, read, unpacked, warned, xlsx

HEADER = ["Prompt", "Model", "Answer"]


def test_numbers_and_booleans_under_a_title_are_text():
    rows = [["Our comparison"], [], ["", "Prompt", "gpt-4", "claude"], ["", "Six sevens?", 42, "It is 42"]]
    bundle = read(xlsx(Data=[*rows, ["", "Sure?", "Quite", True]]))
    assert [answer.replies[0] for answer in bundle.answers] == ["42", "It is 42", "Quite", "true"]
    assert bundle.answers[0].where == "f, row 4"


def test_a_date_cell_is_the_time_of_a_vote():
    def add_date(book):
        book.worksheets()[0].write("D2", datetime(2025, 2, 1, 9, 30), book.add_format({"num_format": "dd/mm/yy hh:mm"}))

    data = xlsx(add_date, Votes=[["model_a", "model_b", "winner", "date"], ["p", "q", "tie"]])
    assert read(data).votes[0].time == datetime(2025, 2, 1, 9, 30, tzinfo=UTC)


def test_a_merged_prompt_holds_for_each_row_that_it_spans():
    rows = [HEADER, ["", "p", "Hello"], ["", "q", "Hey"]]
    data = xlsx(lambda book: book.worksheets()[1].merge_range("A2:A4", "Hi"), Empty=[], Data=rows)
    assert answers(read(data)) == [("Hi", "p", "Hello"), ("Hi", "q", "Hey")]


def test_a_header_of_merged_cells_names_each_model():
    def merge(book):
        for span, text in (("A1:A2", "Prompt"), ("B1:C1", "Ours"), ("D1:E1", "Theirs")):
            book.worksheets()[0].merge_range(span, text)

    bundle = read(xlsx(merge, Data=[[], ["", "Answer", "Score", "Answer", "Score"], ["Hi", "Hello", 4, "Hey", 5]]))
    assert [(a.model, *a.replies, a.score) for a in bundle.answers] == [("Ours", "Hello", 4), ("Theirs", "Hey", 5)]


@pytest.mark.parametrize("result", ["#NAME?", ""])
def test_an_error_or_a_formula_without_a_result_is_reported_by_row(result):
    def add_formulas(book):
        book.worksheets()[0].write_formula("C2", '="Hel"&"lo"', None, "Hello")
        book.worksheets()[0].write_formula("C3", "=-item", None, result)

    bundle = read(xlsx(add_formulas, Data=[HEADER, ["Hi", "p"], ["Hi", "q"]]))
    assert answers(bundle) == [("Hi", "p", "Hello"), ("Hi", "q", "")]
    assert warned(bundle, "f, row 3: a cell holds an error")


def test_sheets_are_joined_and_those_of_notes_or_scores_left_out():
    data = xlsx(
        lambda book: book.worksheets()[-1].hide(),
        Instructions=[["Instructions"], ["Fill in the next sheet."]],
        Answers=[["prompt_id", "model", "answer"], [7, "p", "Hello"]],
        Questions=[["id", "question"], ["7", "Hi"]],
        Marks=[["question", "gpt-4", "claude"], ["Hi", 4, 5]],
        Old=[HEADER, ["Hi", "q", "Hey"]],
    )
    bundle = read(data)
    assert (prompts(bundle), answers(bundle)) == (["Hi"], [("Hi", "p", "Hello")])
    assert all(warned(bundle, title) for title in ("Instructions", "Marks", "Old"))


def test_a_sheet_for_each_model_names_it():
    data = xlsx(Ours=[["prompt", "answer"], ["Hi", "Hello"]], Theirs=[["prompt", "answer"], ["Hi", "Hey"]])
    assert answers(read(data)) == [("Hi", "Ours", "Hello"), ("Hi", "Theirs", "Hey")]


def test_ods_is_read_with_its_merged_cells_and_its_padding():
    padding = '<table:table-cell table:number-columns-repeated="16381"/>'
    data = ods(
        ods_row(*HEADER, padding),
        ods_row(ods_cell("Hi", 'table:number-rows-spanned="2"'), "p", "Two\nlines", padding),
        ods_row("<table:covered-table-cell/>", "q", '<table:table-cell office:value-type="float" office:value="42"/>'),
        ods_row(padding, repeated=1_048_573),
    )
    assert answers(read(data)) == [("Hi", "p", "Two\nlines"), ("Hi", "q", "42")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (xlsx(Data=[HEADER])[:900], "damaged"),
        (archive(unpacked(xlsx(Data=[HEADER])) | {"xl/worksheets/sheet1.xml": "<a>"}), "damaged"),
        (xlsx(Data=[]), "empty"),
        (archive({"votes.csv": "winner"}), "Unpack it"),
    ],
    ids=["cut", "garbled", "empty", "zip"],
)
def test_a_broken_workbook_is_refused_with_its_cause(data, cause):
    with pytest.raises(ReadError, match=cause):
        read(data)
