import io
import sys

import pytest
from django.core.management import call_command
from django.utils import timezone

from exchange.importing.samples import CHARACTERS
from scenes.making import make_study, signed_in
from studies.models import Contestant, Prompt, Reply
from tests.exchange.files import file, import_files
from tests.exchange.importing.test_pages import send
from tests.exchange.readers.test_tool_exports import FILES

HEAD = "prompt,model,answer\n"
PAIR = HEAD + "Hi,orca,Hello.\nHi,heron,Hey.\n"


@pytest.fixture
def run(db, tmp_path):
    def run(text, *options):
        (tmp_path / "file.csv").write_text(text)
        return import_files("demo", tmp_path / "file.csv", *options)

    return run


def warns(result):
    return any("nothing to compare" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("texts", "is_warned"),
    [
        ([PAIR], False),
        (["prompt\nHi\n"], True),
        (["model_a,model_b,winner\norca,heron,orca\n"], True),
        ([HEAD + "Hi,orca,Hello.\nBye,heron,Ciao.\n"], True),
        ([HEAD + "Hi,orca,Hello.\nHi,heron,\n"], True),
        ([HEAD + "Hi,orca,Hello.\n", HEAD + "Hi,heron,Hey.\n"], False),
        (["prompt,model_a,model_b,answer_a,answer_b,winner\nHi,orca,heron,Hello.,Hey.,orca\n"], False),
        ([PAIR, "prompt\nBye\n"], False),
    ],
)
def test_the_warning_comes_exactly_when_nothing_can_be_dealt(run, texts, is_warned):
    for text in texts:
        previewed = run(text, "--dry-run")
        imported = run(text)
    assert warns(previewed) == warns(imported) == is_warned
    assert Prompt.objects.filter(is_dealable=True).exists() != is_warned


def test_answers_that_meet_none_are_warned_of_even_where_the_study_has_other_pairs(run):
    run(PAIR)
    assert warns(run(HEAD + "Bye,kite,Ciao.\n"))


def test_a_retired_model_is_no_rival(run):
    run(HEAD + "Hi,orca,Hello.\n")
    Contestant.objects.update(retired_at=timezone.now())
    assert warns(run(HEAD + "Hi,heron,Hey.\n"))


def test_samples_come_from_the_start_the_middle_and_the_end(run):
    rows = "".join(f"Q{number},orca,A{number}\nQ{number},heron,B{number}\n" for number in range(9))
    turns = [pair["turns"][0] for pair in run(HEAD + rows, "--dry-run")["pairs"]]
    assert [(turn["prompt"], *turn["answers"]) for turn in turns] == [(f"Q{n}", f"A{n}", f"B{n}") for n in (0, 4, 8)]


def test_a_sample_is_masked_and_cut_and_meets_a_stored_answer(run):
    run(HEAD + f"Hi,orca,{'word ' * 1000}\n")
    (pair,) = run(HEAD + "Hi,heron,I am ChatGPT.\n", "--dry-run")["pairs"]
    own, stored = pair["turns"][0]["answers"]
    assert pair["models"] == ["heron", "orca"]
    assert own.startswith("I am ")
    assert "ChatGPT" not in own
    assert len(stored) == CHARACTERS


def test_a_dry_run_prints_a_votes_pair_and_its_winner(db):
    out = io.StringIO()
    call_command("import", FILES / "openwebui-reasoning.json", "--study", "demo", "--dry-run", stdout=out, stderr=out)
    assert "  Prompt: 2+2?\n    m1: Four.\n    m2: It is 4.\n  The vote is for m1.\n" in out.getvalue()


def test_a_dry_run_escapes_letters_that_the_terminal_lacks(db, tmp_path, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", terminal)
    (tmp_path / "a.csv").write_text(HEAD + "Hi,orca,Olé\n", encoding="utf-8")
    call_command("import", tmp_path / "a.csv", "--study", "demo", "--dry-run", stderr=io.StringIO())
    assert rb"orca: Ol\xe9" in terminal.buffer.getvalue()


def test_the_page_renders_answers_and_keeps_their_html_as_text(admin):
    make_study(prompts=0)
    page = send(signed_in(admin), file("a.csv", HEAD + "<i>Hi</i>,orca,**Bold** <script>x</script>\n"))
    assert "<strong>Bold</strong>" in page.text
    assert "No other model has answered this prompt yet." in page.text
    assert "<script>x" not in page.text
    assert "<i>Hi" not in page.text


def test_reasoning_is_stored_apart_and_a_cut_off_answer_is_marked(db):
    import_files("demo", FILES / "promptfoo-reasoning.json")
    assert list(Reply.objects.order_by("pk").values_list("text", "reasoning", "status")) == [
        ("Four.", "let me add", "complete"),
        ("It is 4", "hmm", "complete"),
        ("It is", "", "truncated"),
    ]


def test_an_answer_that_was_cut_off_while_reasoning_is_not_dealt(run):
    assert warns(run("prompt,model,answer,status\nHi,orca,Hello.,\nHi,heron,<think>Well,truncated\n"))
    assert Reply.objects.get(reasoning="Well").status == "empty"


def test_an_answer_that_release_0_1_stored_with_its_think_tags_is_the_same_answer(run):
    run(PAIR)
    Reply.objects.filter(text="Hey.").update(text="<think>Greet.</think>Hey.")
    again = run(PAIR.replace("Hey.", "<think>Greet.</think>Hey."))
    assert not any("different answer" in warning for warning in again["warnings"])
    assert again["added"]["answers"] == 0
