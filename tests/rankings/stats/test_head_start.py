from dataclasses import replace

import numpy as np
import pytest

from rankings.stats.classic import classic
from rankings.stats.head_start import with_head_start
from rankings.stats.pooling import fit_pooled
from rankings.stats.prediction import log_loss, predict
from rankings.stats.results import head_start_result, people_results, team_result
from rankings.stats.table import VoteTable
from scenes.simulations.teams import Team, by_model


@pytest.fixture(scope="module")
def team():
    return Team.draw(0, people=20, models=5, personal=0.1, prompts=100, luck=1.0)


@pytest.fixture(scope="module")
def votes(team):
    return team.random_votes(6)


@pytest.fixture(scope="module")
def verdicts(team):
    return team.random_votes(200)


def test_a_good_judge_predicts_votes_better_and_a_useless_one_changes_little(team, votes, verdicts):
    later = team.random_votes(100)
    shuffled = replace(verdicts, score=np.random.default_rng(0).permutation(verdicts.score))
    alone, helped, misled = (
        log_loss(predict(fit_pooled(table), later), later.score)
        for table in (votes, with_head_start(votes, verdicts), with_head_start(votes, shuffled))
    )
    assert helped < alone - 0.05
    assert misled < alone + 0.01


def test_the_weight_is_learned_from_peoples_votes(votes, verdicts):
    contrary = replace(verdicts, score=1 - verdicts.score)
    good = head_start_result(fit_pooled(with_head_start(votes, verdicts)))
    bad = head_start_result(fit_pooled(with_head_start(votes, contrary)))
    assert good.weight.clear
    assert good.weight.value == pytest.approx(-bad.weight.value, abs=0.5)
    assert good.agreed > 0.6 * good.votes
    assert good.agreed + bad.agreed == len(votes)


def test_there_is_no_head_start_by_default_or_without_verdicts(votes, verdicts):
    assert head_start_result(fit_pooled(votes)) is None
    assert head_start_result(fit_pooled(with_head_start(votes, verdicts.select(np.arange(0))))) is None


def test_verdicts_on_other_models_change_nothing(votes):
    others = VoteTable.build(model_a=["x"] * 9, model_b=["y"] * 9, winner=["model_a"] * 9)
    fit = fit_pooled(with_head_start(votes, others))
    assert head_start_result(fit).votes == 0
    alone = by_model(team_result(fit_pooled(votes)).ranking)
    assert by_model(team_result(fit).ranking) == pytest.approx(alone, abs=0.5)


def test_verdicts_are_nobodys_votes(votes, verdicts):
    helped = with_head_start(votes, verdicts)
    fit = fit_pooled(helped)
    assert classic(helped) == classic(votes)
    assert team_result(fit).votes == len(votes)
    assert people_results(fit).keys() == set(votes.voters)


def test_a_taste_for_length_that_people_share_with_the_judge_is_still_their_taste():
    team = Team.draw(1, people=20, models=4, team=0.0, personal=0.0, prompts=100, luck=0.0)
    log_length = team.random.normal(6, 0.7, (100, 4)) + np.array([0.6, 0, 0, -0.6])
    team.luck = log_length
    style = np.zeros((100, 4, 5))
    style[:, :, 0] = np.exp(log_length)
    votes = team.random_votes(60)
    votes = replace(votes, style_a=style[votes.prompt, votes.a], style_b=style[votes.prompt, votes.b])
    result = team_result(fit_pooled(with_head_start(votes, team.random_votes(300))))
    assert result.taste["length"].value == pytest.approx(400 * np.log10(2), rel=0.2)
    assert np.ptp(by_model(result.style_controlled)) < 0.3 * np.ptp(by_model(result.ranking))
