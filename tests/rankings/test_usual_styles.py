"""The dealer favours short answers, so the votes show a wordy model at its least usual."""

import math

import pytest

from exchange.rank import rank_file
from rankings.loading import load_votes
from rankings.stats.pooling import fit_pooled
from rankings.stats.results import people_results
from scenes.making import MODELS, make_study, next_ballot
from studies.usual_style import read_gap
from tests.exchange.files import exported, records
from tests.voting.ballots.scenes import add_task, refit
from voting.ballots.casting import cast_vote

WORDY, TERSE = MODELS[:2]


@pytest.fixture
def study(member):
    """WORDY is the shorter only on the tasks that are short for both. The member always picks the shorter answer."""
    study = make_study(prompts=0)
    for number in range(60):
        words = (10 + number, 40 + number) if number < 20 else (3000, 300)
        add_task(study, (f"Task {number}?",), [("Words " * each,) for each in words])
    for _ in range(15):
        refit(study)
        ballot = next_ballot(member, study)
        left, right = (side.replies.get().length for side in (ballot.left, ballot.right))
        cast_vote(ballot, "left" if left < right else "right")
    return study


def test_someone_who_likes_short_answers_gets_the_model_that_is_usually_short(study):
    won = [vote.left if vote.choice == "left" else vote.right for vote in study.votes.all()]
    assert [model.name for model in won].count(WORDY) > len(won) / 2
    fit = fit_pooled(load_votes(study).table)
    design = fit.fitting.design
    wordy, terse = design.model_style[:, 0] * design.style_spread[0]
    on_short_tasks = sum(math.log((10 + number) / (40 + number)) for number in range(20))
    assert wordy - terse == pytest.approx((on_short_tasks + 40 * math.log(10)) / 60, abs=0.05)
    (person,) = people_results(fit).values()
    assert study.contestants.get(pk=person.ranking[0].model).name == TERSE
    for vote in study.votes.all():
        assert (read_gap(vote.usual_style_gap)[0] > 0) == (vote.left.name == WORDY)


@pytest.mark.parametrize("kind", ["votes", "battles"])
def test_an_export_ranks_the_same(study, tmp_path, kind):
    (in_app,) = people_results(fit_pooled(load_votes(study).table)).values()
    path = tmp_path / "votes.jsonl"
    path.write_bytes(exported(study, kind))
    (from_file,) = rank_file(path)["people"].values()
    assert from_file["ranking"][0]["rating"] == pytest.approx(in_app.ranking[0].rating, abs=0.1)


def test_the_gap_is_withheld_with_the_models_that_it_would_tell(study, member):
    hidden = [row for row in records(exported(study, "votes", reader=member)) if not row["model_a"]]
    assert hidden
    assert {row["usual_style_gap"] for row in hidden} == {None}
