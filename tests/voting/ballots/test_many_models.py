"""Dealing where there are too many models to list every pair."""

from collections import Counter
from itertools import combinations

import pytest

from exchange.readers.records import AnswerRow, PromptRow
from rankings.stats.choosing import MOST_MODELS
from scenes.making import make_study, next_ballot
from studies.contestants import set_retired
from tests.voting.ballots.scenes import names, refit, store_answers, vote_on_everything
from voting.ballots import offers, pairing, wide_offers
from voting.ballots.casting import cast_vote
from voting.ballots.pairing import PairChooser, pack_priorities
from voting.models import PairPriorities
from voting.voters import voter_for

DRAWS = 3000


@pytest.fixture
def few_count_as_many(monkeypatch):
    monkeypatch.setattr(pairing, "MODELS_LISTED", 2)
    monkeypatch.setattr(wide_offers, "PAIRS_LISTED", 2)


def study_of(*replies_by_prompt):
    """Each argument is a prompt's, and has the replies of "Model 0", "Model 1" and so on."""
    study = make_study(prompts=0)
    rows = []
    for number, answers in enumerate(replies_by_prompt):
        turns = max(map(len, answers))
        asked = PromptRow(turns=(f"Question {number}?", *["And then?"] * (turns - 1)))
        rows += [AnswerRow(asked, f"Model {model}", replies, "") for model, replies in enumerate(answers)]
    store_answers(study, rows)
    return study


def all_different(models):
    return [(f"Answer {model}.",) for model in range(models)]


def chooser_with(person, study, weight_of, models):
    pairs = list(combinations(models, 2))
    voter = voter_for(person, study)
    PairPriorities.objects.create(voter=voter, weights=pack_priorities(pairs, list(map(weight_of, pairs))))
    return PairChooser(voter)


def test_every_study_that_has_shortlists_is_dealt_from_them():
    assert pairing.MODELS_LISTED == MOST_MODELS


def test_among_500_models_no_pairs_are_listed(member, monkeypatch):
    def at_most_one_pair(items, size):
        assert len(items) <= 2
        return combinations(items, size)

    study = study_of(all_different(500))
    monkeypatch.setattr(offers, "combinations", at_most_one_pair)
    monkeypatch.setattr(pairing, "combinations", at_most_one_pair)
    dealt = set()
    for _ in range(5):
        ballot = next_ballot(member, study)
        cast_vote(ballot, "left")
        dealt.add(names(ballot))
    assert len(dealt) == 5
    assert len(set(PairChooser(voter_for(member, study)).choose_among(range(500)))) == 2


@pytest.mark.parametrize("with_priorities", [False, True])
def test_each_pair_is_dealt_once_and_prompts_take_turns(member, few_count_as_many, with_priorities):
    study = study_of(all_different(5), all_different(5))
    if with_priorities:
        cast_vote(next_ballot(member, study), "left")
        refit(study)
    vote_on_everything(member, study)
    votes = list(study.votes.order_by("pk"))
    assert len({frozenset((vote.left_answer_id, vote.right_answer_id)) for vote in votes}) == len(votes) == 20
    assert sorted(Counter(vote.prompt_id for vote in votes[:10]).values()) == [5, 5]


def test_prompts_with_few_answers_are_dealt_beside_those_with_many(member, few_count_as_many):
    study = study_of(all_different(2), all_different(4), all_different(2))
    ballots = vote_on_everything(member, study)
    assert len({ballot.prompt_id for ballot in ballots[:3]}) == 3
    assert len(ballots) == 1 + 6 + 1


@pytest.mark.parametrize("draws", [0, pairing.DRAWS], ids=["by searching", "by drawing"])
def test_answers_that_read_the_same_never_meet(member, few_count_as_many, monkeypatch, draws):
    monkeypatch.setattr(pairing, "DRAWS", draws)
    study = study_of([("Yes.", "One."), ("Yes.", "One."), ("Yes.",), ("Yes.", "Two.")])
    dealt = {names(ballot) for ballot in vote_on_everything(member, study)}
    assert dealt == {frozenset(("Model 0", "Model 3")), frozenset(("Model 1", "Model 3"))}


def test_a_retired_model_is_not_drawn(member, admin, few_count_as_many):
    study = study_of(all_different(4))
    set_retired(study.contestants.get(name="Model 0"), True, by=admin)
    dealt = [names(ballot) for ballot in vote_on_everything(member, study)]
    assert len(dealt) == 3
    assert not any("Model 0" in pair for pair in dealt)


def test_pairs_are_drawn_as_often_as_their_priorities_say(member, study):
    models = range(50)
    weights = {(0, 1): 611.5, (2, 3): 611.5}  # A quarter each, beside 1,223 pairs that weigh 1.
    chooser = chooser_with(member, study, lambda pair: weights.get(pair, 1), models)
    drawn = Counter(chooser.choose_among(models) for _ in range(DRAWS))
    assert drawn[0, 1] / DRAWS == pytest.approx(0.25, abs=0.04)
    assert drawn[2, 3] / DRAWS == pytest.approx(0.25, abs=0.04)
    assert len(drawn) > 700


def test_the_likeliest_pair_is_never_a_safe_guess(member, study):
    models = range(50)
    chooser = chooser_with(member, study, lambda pair: 1e9 if pair == (0, 1) else 1, models)
    drawn = Counter(chooser.choose_among(models) for _ in range(DRAWS))
    assert drawn[0, 1] / DRAWS == pytest.approx(pairing.LARGEST_SHARE, abs=0.04)


def test_a_model_that_the_priorities_do_not_know_gets_its_share(member, study):
    chooser = chooser_with(member, study, lambda pair: 1, range(50))
    with_it = sum(50 in chooser.choose_among(range(51)) for _ in range(DRAWS))
    assert with_it / DRAWS == pytest.approx(pairing.NEW_MODEL_SHARE, abs=0.04)
