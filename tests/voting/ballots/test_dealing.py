from collections import Counter
from itertools import pairwise

from scenes.making import MODELS, add_answers, make_study, next_ballot, vote_for
from studies.contestants import set_retired
from studies.models import Answer, Status
from tests.voting.ballots.scenes import names, vote_on_everything
from voting.ballots.casting import cast_vote


def test_each_pair_of_answers_is_dealt_exactly_once(member, study):
    pairs = [frozenset((ballot.left_id, ballot.right_id)) for ballot in vote_on_everything(member, study)]
    assert len(pairs) == len(set(pairs)) == 4 * 3


def test_a_prompt_comes_again_only_after_all_others_and_never_twice_running(member, study):
    prompts = [ballot.prompt_id for ballot in vote_on_everything(member, study)]
    assert [len(set(prompts[start : start + 4])) for start in (0, 4, 8)] == [4, 4, 4]
    assert all(one != other for one, other in pairwise(prompts))


def test_one_persons_votes_take_nothing_from_anothers_queue(member, colleague, study):
    vote_on_everything(member, study)
    assert len(vote_on_everything(colleague, study)) == 12


def test_the_same_ballot_waits_until_it_is_answered(member, study):
    assert next_ballot(member, study).pk == next_ballot(member, study).pk


def test_sides_are_balanced(member):
    ballots = vote_on_everything(member, make_study(prompts=200, models=MODELS[:2]))
    # A fair coin leaves this range less than once in a million runs.
    assert 65 <= sum(ballot.left.contestant.name == MODELS[0] for ballot in ballots) <= 135


def test_without_priorities_the_least_seen_pair_is_dealt(member):
    study, dealt = make_study(prompts=9), Counter()
    for _ in range(9):
        ballot = next_ballot(member, study)
        cast_vote(ballot, "skip")
        dealt[names(ballot)] += 1
    assert list(dealt.values()) == [3, 3, 3]


def test_a_model_added_later_brings_new_pairs_to_someone_who_had_finished(member, study):
    vote_on_everything(member, study)
    add_answers(study, range(4), ["Latecomer"])
    ballots = vote_on_everything(member, study)
    assert len(ballots) == 12
    assert all("Latecomer" in names(ballot) for ballot in ballots)


def test_a_prompt_added_later_comes_before_any_second_round(member, study):
    vote_for(member, study, MODELS, times=6)
    add_answers(study, [99], MODELS)
    assert next_ballot(member, study).prompt.turns == ["Question 99?"]


def test_a_retired_model_is_not_dealt_even_if_its_ballot_was_waiting(member, study):
    retired = next_ballot(member, study).left.contestant
    set_retired(retired, True)
    assert {names(ballot) for ballot in vote_on_everything(member, study)} == {frozenset(MODELS) - {retired.name}}


def test_a_failed_answer_is_never_dealt(member, study):
    Answer.objects.filter(contestant__name=MODELS[0]).update(status=Status.FAILED, usable_turns=0)
    assert {names(ballot) for ballot in vote_on_everything(member, study)} == {frozenset(MODELS[1:])}


def test_one_model_alone_gives_nothing_to_vote_on(member):
    assert next_ballot(member, make_study(models=MODELS[:1])) is None
