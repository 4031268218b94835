import re

from studies.markdown.direction import direction_of
from studies.markdown.rendering import render_markdown
from studies.markdown.verbatim import render_as_typed
from tests.studies.markdown.reading import answer


def directions(html):
    return re.findall(r'<(\w+)[^>]* dir="(\w+)"', html)


def test_code_runs_left_to_right_in_a_right_to_left_answer():
    found = directions(render_markdown(answer("rtl-code")))
    assert found == [("p", "rtl"), ("div", "ltr"), ("pre", "ltr"), ("p", "rtl"), ("code", "ltr"), ("code", "ltr")]


def test_a_formula_runs_left_to_right_too():
    assert directions(render_markdown("הנוסחה היא $a - b$")) == [("p", "rtl"), ("span", "ltr")]


def test_the_direction_follows_most_of_the_words_outside_code():
    assert directions(render_markdown(answer("rtl-latin-first"))) == [("p", "rtl"), ("ol", "rtl")]
    assert direction_of("مرحبا means hello in Arabic") == "ltr"
    assert direction_of("هذا مثال\n```\nfor line in lines: print the line\n```") == "rtl"


def test_a_passage_in_another_language_runs_its_own_way():
    text = "Here are the two lines that you asked for.\n\n- Good morning to you, my dear friend\n- صباح الخير لك"
    assert directions(render_markdown(text)) == [("p", "ltr"), ("ul", "ltr"), ("li", "rtl")]


def test_typed_text_has_a_direction_for_each_line_and_keeps_its_code_left_to_right():
    found = directions(render_as_typed(answer("rtl-code")))
    assert [direction for _, direction in found] == ["rtl", "ltr", "rtl", "ltr", "ltr"]
    assert directions(render_as_typed(answer("rtl-latin-first"))) == [("span", "rtl")]
