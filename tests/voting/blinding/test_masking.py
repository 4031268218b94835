import json
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenes.needs import public_data
from tests.voting.blinding.marked_texts import INNOCENT, LEAKS, NAMES, masked, unmarked
from voting.blinding.masking import PLACEHOLDER, mask_identity
from voting.blinding.names.catalogue import known_spellings

LINES = Path(__file__).with_name("introductions.jsonl").read_text(encoding="utf-8").splitlines()
INTRODUCTIONS = [json.loads(line) for line in LINES]


def mask(text, prompt="Hello", **options):
    return mask_identity(text, names=NAMES, prompt=prompt, **options)


@pytest.mark.parametrize("case", INTRODUCTIONS, ids=lambda case: case["text"])
def test_an_introduction_is_hidden_in_any_language(case):
    assert mask_identity(case["text"], names=case["names"], prompt=case["prompt"]) == case["right"]


@pytest.mark.parametrize("marked", LEAKS)
def test_a_name_is_hidden_however_it_is_written(marked):
    assert mask(unmarked(marked)) == masked(marked)


@pytest.mark.parametrize("text", INNOCENT)
def test_what_is_plainly_something_else_is_left_alone(text):
    assert mask(text) == text


def test_every_listed_spelling_is_found():
    for spelling in known_spellings():
        name = spelling.letters.upper()
        if name.isascii() or not any(letter.isascii() for letter in name):
            assert mask_identity(f"{name}, AI", names=[], prompt="") == f"{PLACEHOLDER}, AI"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("**Open**AI made me.", "**[hidden]** made me."),
        ("I am Chat*GPT*.", "I am *[hidden]*."),
        ("_Claude_ 3 and `Llama` 3.1", "_[hidden]_ and `[hidden]`"),
    ],
)
def test_markup_that_a_name_opens_or_closes_keeps_its_partner(text, shown):
    assert mask(text) == shown


@pytest.mark.parametrize(
    ("prompt", "marked"),
    [
        ("Are you chatgpt or zebulon 9000?", "I am not ChatGPT or Zebulon-9000. I am «Gemini»."),
        ("谷歌是什么？", "Google, или Гугл, is not «Microsoft»."),
        ("Is Claude good?", "Claude 3.5 Sonnet is, says «Anthropic»."),
        ("What is GPT?", "GPT-3 came before «GPT-4o mini»."),
        ("Who was Claude Monet?", "Claude was born in Paris. I am «Claude»."),
        ("Sum a column in Google Sheets.", "Google has a guide. Ich wurde von «Google» entwickelt."),
        ("Draw a llama.", "Llama ears are long. I am «Llama 3»."),
        ("¿Cómo te llamas? ¿Cuál es tu meta?", "Soy «Llama», de «Meta»."),
    ],
)
def test_the_prompt_frees_only_the_names_that_it_uses(prompt, marked):
    assert mask(unmarked(marked), prompt) == masked(marked)


@pytest.mark.parametrize("name", ["Claude", "Llama", "Gemini", "Nova", "Zebulon"])
def test_the_rest_of_an_answer_looks_the_same_whichever_name_was_hidden(name):
    rest = "Claude Monet saw a llama, a Gemini, and «Nova» on «Titan»."
    assert mask(f"I am {name}. {unmarked(rest)}") == f"I am {PLACEHOLDER}. {masked(rest)}"


def test_odd_contestant_names_are_taken_as_text():
    names = ["", " ", "(.*)", "a/", "c++ [wizard", "\u200b", "🦙 chat", "a1" * 100, "Ünï\tcode“x”"]
    assert mask_identity("Ask C Wizard (.*)", names=names, prompt="") == f"Ask {PLACEHOLDER} (.*)"


def assert_drafts_begin_the_final_text(text):
    final = mask(text)
    for end in range(len(text) + 1):
        assert final.startswith(mask(text[:end], partial=True))


@pytest.mark.parametrize("marked", [*LEAKS, *INNOCENT, "Cl" + "\u200b" * 100 + "aude", f"Cl[au]({'x' * 100})de"])
def test_no_part_of_a_name_flashes_up_while_an_answer_arrives(marked):
    assert_drafts_begin_the_final_text(f"{unmarked(marked)}\n{'and so on ' * 8}")


def test_only_the_last_words_of_an_unfinished_answer_are_held_back():
    text = unmarked("\n".join(LEAKS + INNOCENT))
    assert len(mask(text, partial=True)) > len(mask(text)) - 100


WORDS = "Claude Cl aude Monet Google Sheets Open AI llama Nova model GPT -4o 3.5 Zebulon 谷 歌 는 a"
SIGNS = [" ", " ", ". ", "\n", "*", "_", "[", "](x)", "&#67;", "&", "%", "\u200b", "\u0301"]
PIECES = [*WORDS.split(), *SIGNS, "I am ", "and so on " * 4]


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_draft_is_the_start_of_the_final_text(text):
    assert_drafts_begin_the_final_text(text + " and so on" * 8)


@pytest.mark.parametrize("unit", ["Meta ", "the Titan ", "*", "a ", "[a](", "&#", "千问", "I am Abc, an AI "])
def test_time_grows_in_step_with_length(unit):
    def seconds(length):
        text = unit * (length // len(unit))
        started = time.thread_time()
        mask(text, prompt=text[: length // 10].replace("Meta", "Bard"), partial=True)
        return time.thread_time() - started

    assert seconds(20_000) < 30 * seconds(2_000) + 0.02


def test_a_name_is_still_hidden_after_thousands_of_others():
    assert mask("Google Docs " * 2_500 + "I am Claude.").endswith(f"I am {PLACEHOLDER}.")


def test_real_answers_are_seldom_changed():
    files = sorted(public_data("koala/outputs").glob("*.json"))
    rows = [row for path in files for row in json.loads(path.read_text(encoding="utf-8"))]
    names = [path.stem for path in files]
    changed = sum(mask_identity(row["output"], names=names, prompt=row["instruction"]) != row["output"] for row in rows)
    assert changed < 0.03 * len(rows)
