import pytest

from exchange.readers import ReadError, limits
from scenes.files.building import answers, lines, prompts, read, warned


def references(bundle):
    return [prompt.reference for prompt in bundle.prompts]


@pytest.mark.parametrize("heading", ["reference", "Expected answer", "ideal", "Gold", "GroundTruth", "参考回答"])
def test_a_reference_is_kept_and_never_taken_for_a_model(heading):
    bundle = read(f"prompt,{heading},Our bot,Vendor\nHi,Good day to you,Hello there,Hey you")
    assert references(bundle) == ["Good day to you"]
    assert [answer.model for answer in bundle.answers] == ["Our bot", "Vendor"]


def test_any_row_of_a_prompt_may_give_its_reference():
    bundle = read("prompt,model,answer,reference\nHi,x,A,\nHi,y,B,Hello\nHi,z,C,Hey")
    assert references(bundle) == ["Hello"]
    assert warned(bundle, "several references")


def test_the_right_winner_of_a_test_question_is_no_reference():
    assert references(read("prompt,model_a,model_b,winner,gold\nHi,x,y,left,left")) == [""]


def test_a_reference_for_each_turn_says_which_turn():
    bundle = read(lines({"turns": ["A?", "B?"], "reference": ["", "b"]}, {"turns": ["C?"], "reference": ["c"]}))
    assert references(bundle) == ["Turn 2:\n\nb", "c"]


def test_only_promptfoos_checks_for_a_whole_answer_are_references():
    checks = ["Paris", "similar(0.8): Rome", "contains: x", "is-json", "grade:Be kind"]
    text = "question,__expected\n" + "\n".join(f"Q{number},{check}" for number, check in enumerate(checks))
    assert references(read(text)) == ["Paris", "Rome", "", "", ""]
    test = {"vars": {"q": "Hi"}, "assert": [{"type": "contains", "value": "x"}, {"type": "equals", "value": "{{q}}!"}]}
    assert references(read(lines(test))) == ["Hi!"]


def test_variables_are_offered_and_stay_until_asked_for():
    bundle = read("prompt,city\nVisit {{city}} or {{other}},Oslo")
    assert (prompts(bundle), bundle.files[0].variables) == (["Visit {{city}} or {{other}}"], ["city"])
    assert warned(bundle, "stay as they are written")


def test_variables_are_filled_once_and_as_text():
    row = {
        "prompt": "{{ Input }} for {{car model}}",
        "system_prompt": "Talk of {{topic}}.",
        "reference": "{{answer}}",
        "input": r"\1 {{topic}}",
        "car_model": 911,
        "topic": "Cars",
        "answer": '["a", "b"]',
    }
    bundle = read(lines(row), fill_variables=True)
    (prompt,) = bundle.prompts
    assert (prompt.turns, prompt.context) == ((r"\1 {{topic}} for 911",), (("system", "Talk of Cars."),))
    assert (prompt.reference, prompt.topic, bundle.answers) == ('["a", "b"]', "Cars", [])


def test_a_variables_column_is_no_model_even_if_only_a_late_row_names_it():
    rows = [f"Q{number},A long letter {number},Hello there {number},Hey you {number}" for number in range(250)]
    text = "\n".join(["prompt,letter,Our bot,Vendor", *rows, "Read {{letter}},Dear Ann,Hello,Hey"])
    found = answers(read(text, fill_variables=True))
    assert {model for _, model, _ in found} == {"Our bot", "Vendor"}
    assert found[-1] == ("Read Dear Ann", "Vendor", "Hey")


@pytest.mark.parametrize("heading", ["instruction", "template"])
def test_the_column_that_names_the_question_is_the_prompt(heading):
    assert prompts(read(f"{heading},question\nAnswer: {{{{question}}}},Why?", fill_variables=True)) == ["Answer: Why?"]


def test_a_variable_without_a_value_is_reported_with_its_row():
    with pytest.raises(ReadError, match='row 3: the variable "town"'):
        read("prompt,city\nSee {{city}},Oslo\nSee {{town}},Rome", fill_variables=True)
    assert warned(read("prompt,city\nSee {{city}},Oslo\nGo {{city}},", fill_variables=True), "row 3: the variable")


def test_variables_cannot_blow_a_file_up(monkeypatch):
    with pytest.raises(ReadError, match="row 2: a text is longer"):
        read(f"prompt,a\n{'{{a}}' * 5000},{'x' * 5000}", fill_variables=True)
    monkeypatch.setattr(limits, "FILLED_CHARS", 100)
    with pytest.raises(ReadError, match="its variables add more than 100"):
        read(f"prompt,a\nSay {{{{a}}}},{'x' * 200}", fill_variables=True)


def test_beside_votes_the_cells_tell_a_reference_from_the_right_winner():
    row = "prompt,model_a,model_b,winner,{}\nHi,x,y,left,{}"
    assert references(read(row.format("correct_answer", "model_b"))) == [""]
    assert references(read(row.format("ground_truth", "It should greet them back"))) == ["It should greet them back"]


def test_an_empty_column_or_a_dash_is_no_reference():
    assert references(read("prompt,reference,ground_truth\nA?,,Yes\nB?,,-\nC?,,N/A")) == ["Yes", "", ""]


def test_references_that_look_like_tickets_are_pointed_out():
    assert warned(read("prompt,Reference\nHi,TKT-1042"), "codes or links")
    assert not read("prompt,Reference\nHi,TKT-1042", columns={"Reference": "reference"}).warnings


def test_a_row_that_does_not_name_its_input_keeps_it():
    text = "prompt,input\nSum up {{input}} now,this\nTranslate:,that"
    assert prompts(read(text, fill_variables=True)) == ["Sum up this now", "Translate:\n\nthat"]


def test_a_filter_that_is_not_run_is_reported():
    assert warned(read("prompt,city\n{{city}} or {{ city | upper }},Oslo", fill_variables=True), "row 2: only plain")


def test_a_cell_that_a_spreadsheet_cut_off_is_reported():
    cut = "x" * limits.EXCEL_CELL_CHARS
    assert warned(read(f"prompt,reference\nHi,{cut}"), "row 2: a cell has exactly 32,767")
    with pytest.raises(ReadError, match="seems to have cut"):
        read(f"prompt,files\nHi,{cut}", columns={"files": "files"})
