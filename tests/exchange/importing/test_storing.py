from dataclasses import replace

import pytest

from exchange.importing.storing import bundles
from exchange.importing.storing.bundles import store_bundle
from exchange.importing.storing.planning import ImportPlan
from exchange.importing.storing.undoing import undo_import
from exchange.readers.problems import Code, Notice, ReadError
from exchange.readers.records import AnswerRow, Bundle, PromptRow, VoteRow, Winner
from scenes.making import make_study
from studies.models import Answer, Reply
from studies.totals import study_totals
from voting.models import Vote

HELLO = PromptRow("1", ("Hello?",), topic="Greetings")


@pytest.fixture
def empty(db):
    return make_study(prompts=0)


def store(study, **rows):
    return store_bundle(study, Bundle(**rows), name="file")


def warnings_of(study, **rows):
    """But for the one that these few rows make no pair."""
    return [warning for warning in store(study, **rows).warnings if warning.code is not Code.NOTHING_TO_DEAL]


def answer(prompt=HELLO, model="x", text="Hi."):
    return AnswerRow(prompt, model, (text,), "file, row 2")


def vote(key, **fields):
    return VoteRow(**{"model_a": "x", "model_b": "y", "winner": Winner.TIE, "key": key, "where": "row 2", **fields})


def test_importing_again_adds_nothing(empty):
    rows = {"answers": [answer(), answer(model="y")], "votes": [vote("a", prompt=HELLO), vote("b")]}
    assert store(empty, **rows).added == {"prompts": 1, "answers": 2, "models": 2, "votes": 2}
    assert not any(store(empty, **rows).added.values())
    assert empty.batches.count() == 1


def test_answers_find_their_prompt_by_id_or_text_and_their_model_whatever_its_case(empty):
    store(empty, prompts=[HELLO])
    store(empty, answers=[answer(PromptRow("1")), answer(PromptRow(turns=(" Hello? ",)), "y"), answer(model="X")])
    assert study_totals(empty) == {"prompts": 1, "answers": 2, "models": 2, "votes": 0}
    assert empty.prompts.get().is_dealable


def test_a_different_answer_is_reported_and_never_overwrites(empty):
    store(empty, answers=[answer()])
    assert "row 2: x already has a different answer" in store(empty, answers=[answer(text="Go away.")]).warnings[0].text
    assert Reply.objects.get().text == "Hi."


def test_an_answer_with_no_prompt_is_listed_by_row(empty):
    assert warnings_of(empty, answers=[answer(), answer(PromptRow("7"))]) == [
        Notice("file, row 2: no prompt has the id '7'.")
    ]


def test_a_second_prompt_set_that_reuses_ids_keeps_its_own_prompts(empty):
    store(empty, answers=[answer()])
    store(empty, answers=[answer(PromptRow("1", ("Goodbye?",)), text="Bye.")])
    assert {(reply.answer.prompt.turns[0], reply.text) for reply in Reply.objects.all()} == {
        ("Hello?", "Hi."),
        ("Goodbye?", "Bye."),
    }


def test_a_vote_counts_even_on_an_empty_answer_and_a_judges_is_kept_apart(empty):
    texts = {"prompt": HELLO, "answer_a": ("Hi.",), "answer_b": (" ",)}
    store(empty, votes=[vote("a", **texts), vote("b", voter="gpt", by_judge=True, **texts)])
    assert Vote.objects.ranked().get().right_answer.status == "empty"
    assert not empty.prompts.get().is_dealable


def test_an_import_is_all_or_nothing(empty):
    with pytest.raises(ReadError, match="with itself"):
        store(empty, answers=[answer()], votes=[vote("a", model_b="X")])
    assert not any(study_totals(empty).values())


def test_an_answer_takes_the_place_of_one_that_failed(empty):
    chat = PromptRow("2", ("One?", "Two?"))
    failed = [replace(answer(), replies=("Hal",), status="failed"), AnswerRow(chat, "x", ("1", ""), "", "failed")]
    store(empty, answers=[*failed, answer(model="y")])
    assert store(empty, answers=[answer(), AnswerRow(chat, "x", ("1", "2"), "")]).added["answers"] == 2
    assert sorted(Reply.objects.filter(answer__contestant__name="x").values_list("text", flat=True)) == [
        "1",
        "2",
        "Hi.",
    ]
    assert set(Answer.objects.values_list("status", flat=True)) == {"complete"}
    assert empty.prompts.get(external_id="1").is_dealable


def test_votes_gain_the_texts_that_a_later_import_brings_and_outlive_its_undoing(empty):
    store(empty, votes=[vote("a", prompt=PromptRow("1"))])
    assert store(empty, answers=[answer()]).completed == 1
    assert Vote.objects.get().left_answer.replies.get().text == "Hi."
    undo_import(empty.batches.first(), by=None)
    assert Vote.objects.get().left_answer is None


def test_a_different_vote_under_a_known_ballot_id_is_reported(empty):
    store(empty, votes=[vote("1")])
    assert (
        "a different vote has this ballot id" in store(empty, votes=[vote("1", winner=Winner.MODEL_A)]).warnings[0].text
    )


def test_an_import_that_another_overtakes_is_planned_again(empty, monkeypatch):
    def overtaken(*arguments):
        plan = ImportPlan(*arguments)
        monkeypatch.undo()
        store(empty, answers=[answer(PromptRow(turns=HELLO.turns))])
        return plan

    monkeypatch.setattr(bundles, "ImportPlan", overtaken)
    assert store(empty, answers=[answer(), answer(model="y")]).added["answers"] == 1
    assert study_totals(empty) == {"prompts": 1, "answers": 2, "models": 2, "votes": 0}


def test_undated_votes_that_two_files_share_are_reported(empty):
    store(empty, votes=[vote("a")])
    assert store(empty, votes=[vote("a")]).warnings == []
    (warning,) = warnings_of(empty, votes=[vote("a"), vote("b")])
    assert "count once (1 in all, the first at row 2)" in warning.text


def test_votes_that_number_the_prompts_differently_are_reported(empty):
    assert warnings_of(empty, votes=[vote("a", prompt=PromptRow("7"))], prompts=[HELLO]) == []
    assert warnings_of(empty, votes=[vote("b", prompt=PromptRow("1"))]) == []
    (warning,) = warnings_of(empty, votes=[vote("c", prompt=PromptRow("1-1"))])
    assert "a prompt that this study lacks (1 in all, such as '1-1')" in warning.text
