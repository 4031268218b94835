import csv
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exchange.readers import Winner, read_files
from exchange.readers.cells.escaping import escape_formula, turns_to_cell
from scenes.files import fuzzing
from scenes.files.building import answers, lines, read, xlsx
from scenes.files.fuzzing import fuzz

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
PIECES = ["'", "=", "-", "\r", "\n", '["a"]', '["a", "b"]', '"', ",", ";", "\t", "|", " ", "é", "😀", "_x000D_", "\x1b"]
TEXT = st.lists(st.sampled_from([*PIECES, "prompt", "answer", "007"]), max_size=5).map("".join)
COLUMNS = ["prompt_id", "prompt", "topic", "context", "model", "answer"]


def as_csv(rows, delimiter=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(rows)
    return stream.getvalue()


def exported(kind, turns, replies):
    if kind == "jsonl":
        return lines({"prompt_id": "1", "prompt": turns, "model": "m", "answer": replies})
    row = ["1", turns_to_cell(turns), "", "", "m", turns_to_cell(replies)]
    return xlsx(Answers=[COLUMNS, row]) if kind == "xlsx" else as_csv([COLUMNS, map(escape_formula, row)])


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl"])
@seeded
@given(st.lists(st.tuples(TEXT.filter(str.strip), TEXT), min_size=1, max_size=2))
def test_any_text_survives_being_written_and_read(kind, pairs):
    turns, replies = zip(*pairs, strict=True)
    assert answers(read(exported(kind, turns, replies))) == [(*turns, "m", *replies)]


@seeded
@given(
    texts=st.lists(st.tuples(TEXT.map("Ask {}".format), TEXT.map("Say {}".format)), min_size=1, max_size=4),
    order=st.permutations(range(3)),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    title=st.sampled_from([[], [["Our test"], []], [["Answers, by model", "", ""]]]),
)
def test_dialect_title_and_column_order_change_nothing(texts, order, delimiter, encoding, title):
    expected = [(f"{number} {prompt}", "m", answer) for number, (prompt, answer) in enumerate(texts)]
    rows = [[row[index] for index in order] for row in [("Question", "MODEL", "response "), *expected]]
    assert answers(read(as_csv(title + rows, delimiter).encode(encoding))) == expected


def test_damaged_files_are_read_soundly_or_refused():
    outcomes = fuzz(runs=400, seed=1)
    assert outcomes["read"] > 50
    assert outcomes["refused"] > 50
    assert outcomes["rows compared"] > 100


@pytest.mark.parametrize(
    "misread",
    [
        lambda bundle: replace(bundle, answers=bundle.answers[1:]),
        lambda bundle: replace(bundle, answers=[replace(answer, replies=("",)) for answer in bundle.answers]),
        lambda bundle: replace(bundle, votes=[replace(vote, winner=Winner.TIE) for vote in bundle.votes]),
    ],
    ids=["a lost answer", "lost texts", "wrong winners"],
)
def test_the_fuzzer_notices_a_misread(monkeypatch, misread):
    monkeypatch.setattr(fuzzing, "read_files", lambda *given: misread(read_files(*given)))
    with pytest.raises(AssertionError):
        fuzz(runs=400, seed=1)
