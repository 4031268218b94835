import numpy as np

from rankings.stats.decision import decide
from rankings.stats.pooling import fit_pooled
from scenes.simulations.decision import decision_from, given, true_gain, two_camps
from scenes.simulations.teams import Team
from tests.rankings.stats.tables import table_of


def test_two_camps_among_eight_models_are_found():
    right = []
    for seed in range(6):
        team = two_camps(seed, 8)
        table = team.random_votes(40)
        decision = decision_from(table)
        right.append(np.mean(given(decision, table, decision.recommended) == team.truth.argmax(axis=1)))
    assert np.mean(right) >= 0.85


def test_only_the_models_that_divide_a_team_get_a_wider_spread():
    divided, even = (
        fit_pooled(team.random_votes(40)).fitting.effects["people"].scale[:8]
        for team in (two_camps(0, 8, people=60), Team.draw(0, people=60))
    )
    assert divided[:2].min() > 3 * divided[2:].max()
    assert 0.5 < even.min() <= even.max() < 2


def test_a_second_models_gain_is_not_flattered_by_choosing_it():
    errors = []
    for seed in range(10):
        team = Team.draw(seed)
        table = team.random_votes(15)
        if len((decision := decision_from(table)).sets) > 1:
            errors.append(decision.sets[1].gain.value - true_gain(team, decision, table))
    assert np.mean(errors) < 5


def test_the_decision_stays_within_one_group_of_offered_models_that_met():
    pairs = ["AB", "BC", "XY"]
    fit = fit_pooled(table_of([("u", first, second, "model_a") for first, second in pairs] * 8))
    assert [each.model for each in decide(fit).for_everyone] == ["A", "B", "C"]
    assert [each.model for each in decide(fit, models="AXY").for_everyone] == ["X", "Y"]
    assert decide(fit, models="AX") is None
    assert decide(fit, models=()) is None
