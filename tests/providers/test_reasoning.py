import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from providers.reasoning import Split, split_reasoning


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("\n<think>Hmm</think>\n\nYes", Split("Yes", "Hmm")),
        ("<think>\n\n</think>\n\nYes", Split("Yes", "")),
        ("<thinking>A</thinking><thought>B</thought>[THINK]C[/THINK]Yes", Split("Yes", "A\n\nB\n\nC")),
        ("<think>Hmm, and", Split("", "Hmm, and")),
        ("<think>An open ``` fence</think>Yes", Split("Yes", "An open ``` fence")),
        ("<think>Hmm</think></think>Yes", Split("Yes", "Hmm")),
        ("Hmm</think>Yes", Split("Yes", "Hmm", unopened=True)),
        ("```\ncode\n```</think>Yes", Split("Yes", "```\ncode\n```", unopened=True)),
        ("Well. <think>Hmm</think>Yes", Split("Well. Yes", "Hmm")),
        ("Well.\n<think> Hmm", Split("Well.", "Hmm")),
    ],
)
def test_reasoning_is_taken_out_of_the_answer(raw, expected):
    assert split_reasoning(raw) == expected


@pytest.mark.parametrize(
    "raw",
    [
        "Some models use <think> tags, closed by </think> later.",
        "Strip `</think>` first.",
        "It writes `<think>a</think>` first.",
        "```xml\n<think>\nplan\n</think>\n```",
        "Put your plan in <thinking>plan</thinking>.",
        "    indented = code",
        "a <",
    ],
)
def test_an_answer_that_only_talks_about_tags_is_left_alone(raw):
    assert split_reasoning(raw) == Split(raw, "")


def test_tags_that_the_prompt_asks_about_are_text_unless_they_lead():
    assert split_reasoning("<think>Hmm</think>End with </think>.", quoted=True) == Split("End with </think>.", "Hmm")
    assert split_reasoning("End with </think>.", quoted=True).text == "End with </think>."
    assert split_reasoning("Hmm</think>Yes", quoted=True, starts_inside=True).text == "Yes"


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("R <[/\n", max_size=12), st.text("A <[/\n", max_size=12), st.sampled_from(["<think>", " <think>", ""]))
def test_wherever_a_stream_is_cut_only_the_start_of_the_answer_shows(reasoning, answer, opening):
    raw = f"{opening}{reasoning}</think>{answer}"
    assert split_reasoning(raw).text == answer.strip()
    for end in range(len(raw) + 1):
        assert answer.strip().startswith(split_reasoning(raw[:end], finished=False, starts_inside=not opening).text)
