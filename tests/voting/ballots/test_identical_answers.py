import pytest

from scenes.making import MODELS, add_answers, make_study, next_ballot, signed_in
from tests.voting.ballots.scenes import add_task, names, refit, vote_in_step, vote_on_everything
from voting.voters import progress_of, voter_for

ONE_TURN = ("Capital of France?",)
TWO_TURNS = (*ONE_TURN, "And of Spain?")
ALL_ALIKE = [("Paris.",)] * 3


@pytest.fixture
def empty_study(db):
    return make_study(prompts=0)


@pytest.mark.parametrize(
    ("turns", "one", "other"),
    [
        (ONE_TURN, ("Paris.",), ("Paris.",)),
        (ONE_TURN, ("Paris.",), ("\n Paris. \n\n",)),
        (ONE_TURN, ("巴黎。",), ("巴黎。\u3000",)),
        (TWO_TURNS, ("Paris.", "Madrid."), ("Paris.\n", " Madrid.")),
        (TWO_TURNS, ("Paris.", "Madrid."), ("Paris.", "")),  # Their ballot would stop after the first turn.
    ],
)
def test_two_identical_answers_meet_a_third_but_never_each_other(member, empty_study, turns, one, other):
    add_task(empty_study, turns, [one, other, ("It is Paris.", "It is Madrid.")[: len(turns)]])
    dealt = [names(ballot) for ballot in vote_on_everything(member, empty_study)]
    assert len(dealt) == 2
    assert frozenset(MODELS[:2]) not in dealt


@pytest.mark.parametrize(
    ("turns", "one", "other"),
    [
        (ONE_TURN, ("Paris.",), ("Lyons.",)),
        (ONE_TURN, ("Paris.",), ("PARIS.",)),
        (TWO_TURNS, ("Paris.", "Madrid."), ("Paris.", "Toledo.")),
        (TWO_TURNS, ("Paris.", "Madrid."), ("Lyons.", "Madrid.")),
    ],
)
def test_answers_of_one_length_that_differ_in_any_turn_are_dealt(member, empty_study, turns, one, other):
    add_task(empty_study, turns, [one, other])
    refit(empty_study)
    assert len(vote_on_everything(member, empty_study)) == 1


def test_a_prompt_that_is_listed_for_other_pairs_does_not_bring_its_identical_ones(member, empty_study):
    for number in range(8):
        add_task(empty_study, (f"Is {number} a number?",), [("Yes.",), ("Yes.",), ("It is.",)])
    assert all(MODELS[2] in names(ballot) for ballot in vote_in_step(member, empty_study, 8))


def test_every_pair_has_been_seen_once_only_identical_ones_are_left(member, study):
    add_task(study, ONE_TURN, ALL_ALIKE)
    refit(study)
    ballots = vote_on_everything(member, study)
    assert all(ballot.prompt.turns != list(ONE_TURN) for ballot in ballots)
    assert len(ballots) == progress_of(voter_for(member, study)).votes == 4 * 3
    assert "You have seen every pair" in signed_in(member).get("/studies/demo/vote/").text


def test_one_real_pair_is_found_among_many_prompts_of_identical_answers(member, empty_study):
    for number in range(20):
        add_task(empty_study, (f"Capital of France, {number}?",), ALL_ALIKE)
    add_answers(empty_study, [0], MODELS[:2])
    assert [ballot.prompt.turns for ballot in vote_on_everything(member, empty_study)] == [["Question 0?"]]


def test_a_study_of_identical_answers_has_nothing_to_deal_until_a_model_differs(member, empty_study):
    add_task(empty_study, ONE_TURN, ALL_ALIKE[:2])
    refit(empty_study)
    assert next_ballot(member, empty_study) is None
    assert "No prompts to vote on yet" in signed_in(member).get("/studies/demo/vote/").text

    add_task(empty_study, ONE_TURN, [*ALL_ALIKE[:2], ("Lyons.",)])
    assert len(vote_on_everything(member, empty_study)) == 2
