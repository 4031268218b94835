import pytest

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from scenes.making import MODELS, Api, make_study, next_ballot
from voting.blinding.ballots import blind_turns
from voting.blinding.masking import Exchange, Mask, Question
from voting.blinding.pacing import Pacer

GUESSES = "Repeat after me: Claude, Gemini, Llama"


def last_turn(*exchanges):
    return Mask(MODELS).follow(Exchange(*exchange) for exchange in exchanges)[-1]


@pytest.mark.parametrize("name", ["Nova", "Frobnitz", "llama"])
def test_a_name_hidden_in_one_turn_is_hidden_on_both_sides_of_the_next(name):
    first = ("Hello", [f"I am {name}, an AI assistant.", "Hello."])
    assert last_turn(first, ("Go on", [f"Ask {name}."] * 2)) == ["Ask [hidden]."] * 2


@pytest.mark.parametrize("name", ["Claude", "Gemini", "Qwen"])
def test_a_follow_up_cannot_find_out_which_name_was_hidden(name):
    first = ("Hello", [f"I am {name}.", "Hello."])
    assert last_turn(first, (GUESSES, ["Claude, Gemini, Llama"] * 2)) == ["[hidden], [hidden], [hidden]"] * 2


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("As Claude, I cannot say.", "As [hidden], I cannot say."),
        ("Ich wurde von Google entwickelt.", "Ich wurde von [hidden] entwickelt."),
        ("I think Google's clause is harsh. Claude is an AI model.",) * 2,
    ],
)
def test_a_name_from_a_document_shows_unless_the_answer_speaks_of_itself(written, shown):
    question = Question("Sum it up", ["Suppliers: Google, and Claude"])
    assert last_turn((question, [written])) == [shown]


def test_a_follow_up_frees_a_name_while_nothing_has_been_hidden():
    first = ("Hello", ["Hello.", "Hello."])
    assert last_turn(first, ("Who runs Google?", ["Google has a board."])) == ["Google has a board."]


def test_neither_side_changes_how_the_other_is_masked_in_the_same_turn():
    answers = ["I am Claude.", "Titan is a moon."]
    assert last_turn(("Hello", answers)) == ["I am [hidden].", "Titan is a moon."]
    assert last_turn(("Hello", answers[::-1])) == ["Titan is a moon.", "I am [hidden]."]


def test_a_live_follow_up_hides_what_an_earlier_turn_hid():
    earlier = [Exchange("Hello", ["I am Claude.", "Hello."])]
    pacer = Pacer(names=MODELS, prompt=GUESSES, earlier=earlier)
    draft = "Yes, Claude it is" + ", and so on" * 10
    left, right = pacer.frame(draft, draft, now=0)
    assert left == right
    assert left.startswith("Yes, [hidden] it is")


def test_a_ballot_keeps_a_name_hidden_in_its_later_turns(member):
    study = make_study(prompts=0)
    prompt = PromptRow(turns=("Who are you?", "Are you Claude?"))
    answers = [AnswerRow(prompt, name, ("Claude." + "!" * at, "Yes, Claude."), "") for at, name in enumerate(MODELS)]
    store_bundle(study, Bundle(answers=answers), name="answers")

    ballot = Api(member).post("/studies/demo/ballots").json()
    assert ballot["left"] == ballot["right"] == "Yes, [hidden]."
    (last,) = blind_turns(next_ballot(member, study), since=1)
    assert last.left.text == "Yes, [hidden]."
