import math

import pytest

from studies.style import PROMPT_STYLE_FEATURES, Style, measure_prompt_style, measure_style


def test_each_kind_of_markup_is_counted():
    text = "# Plan\n\n- **one**\n- __two__\n  1. three\n\n* * *\n\n```py\nx = 1\n```"
    assert measure_style(text) == Style(length=len(text), headings=1, lists=3, bold=2, code=1)


@pytest.mark.parametrize(
    "text", ["```\n# a\n- b\n**c**\n```", "~~~\n# a\n```\n- b\n~~~", "````md\n```\n# a\n```\n````", "```sh\n# cut off"]
)
def test_markup_inside_a_code_block_is_not_counted(text):
    assert measure_style(text)[1:] == (0, 0, 0, 1)


def test_look_alikes_are_not_markup():
    assert measure_style("#hashtag\n-5 degrees\n3.14 is pi\n2 ** 3 ** 4 and `**kwargs**`")[1:] == (0, 0, 0, 0)


def test_a_translation_without_spaces_has_a_similar_length():
    english = measure_style("Please send me the report before the meeting tomorrow morning.").length
    chinese = measure_style("请在明天上午的会议之前把报告发给我。").length
    assert 0.7 < chinese / english < 1.3


def test_empty_text_measures_zero():
    assert measure_style(" \n") == Style(0, 0, 0, 0, 0)
    assert measure_prompt_style("") == (0.0,) * len(PROMPT_STYLE_FEATURES)


def test_prompt_features_tell_a_polite_question_from_a_command():
    polite = dict(zip(PROMPT_STYLE_FEATURES, measure_prompt_style("Could you fix my `sort`?"), strict=True))
    terse = dict(zip(PROMPT_STYLE_FEATURES, measure_prompt_style("fix it"), strict=True))
    for feature in ("question", "politeness", "code", "first person"):
        assert (polite[feature], terse[feature]) == (1, 0)
    assert terse["length"] == math.log1p(6)
