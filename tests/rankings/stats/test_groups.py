from dataclasses import replace

import numpy as np
import pytest

from rankings.stats.newton import Point
from rankings.stats.pooling import fit_pooled
from rankings.stats.prediction import predict
from rankings.stats.results import group_prediction, group_results, people_results, team_result
from rankings.stats.table import VoteTable
from scenes.simulations.teams import Team, by_model

GROUPS = ("Legal", "Sales", "Support")


def departments(seed=0, *, people=18, each=20, favour=2.0):
    """Each group favours a model of its own, by so many log odds. The last three people have no group."""
    team = Team.draw(seed, people=people, models=4, team=0.2, personal=0.1)
    table = team.random_votes(0)
    group_of = {voter: GROUPS[at % 3] for at, voter in enumerate(table.voters[:-3])}
    for at in range(people - 3):
        team.taste[at, at % 3] += favour
    return replace(team.random_votes(each), group_of=group_of)


def without_votes_of(table, *voters):
    return table.select(~np.isin(table.voter, voters))


def test_someone_who_has_not_voted_gets_their_groups_favourite():
    table = without_votes_of(departments(), 0, 1, 2)
    fit = fit_pooled(table)
    people = people_results(fit)
    for at, group in enumerate(GROUPS):
        assert group_prediction(fit, group)[0].model == table.models[at]
        assert people[table.voters[at]].ranking[0].model == table.models[at]


def test_a_prediction_has_the_groups_ratings_and_wider_intervals():
    fit = fit_pooled(departments())
    ranked = group_results(fit)["Legal"]
    assert (ranked.people, ranked.votes) == (5, 100)
    for predicted, entry in zip(group_prediction(fit, "Legal"), ranked.ranking, strict=True):
        assert (predicted.model, predicted.rating) == (entry.model, entry.rating)
        assert predicted.low < entry.low


def test_a_groups_ranking_and_the_teams_are_the_averages_of_their_peoples():
    table = departments()
    fit = fit_pooled(table)
    ratings = np.array([by_model(person.ranking) for person in people_results(fit).values()])
    assert by_model(group_results(fit)["Sales"].ranking) == pytest.approx(ratings[1:15:3].mean(axis=0), abs=0.02)
    assert by_model(team_result(fit).ranking) == pytest.approx(ratings.mean(axis=0), abs=0.02)


def test_beliefs_and_draws_match_the_inverse_of_the_whole_hessian():
    fit = fit_pooled(departments(each=8))
    fitting = fit.fitting
    objective = fitting.objective
    free = np.flatnonzero(objective.prior_precision)
    units = np.eye(len(objective.prior_precision))[free]
    covariance = np.linalg.inv(np.array([objective.curve(unit)[free] for unit in units]))
    people = fitting.effects["people"].family

    def first_gaps(terms):
        shared, groups, own = fitting.problem.split(terms)
        by_person = shared + groups[fitting.groups.of_voter] + people.dense(own)
        return by_person @ (fit.readout(False)[0] - fit.readout(False)[1])

    gaps = np.array([first_gaps(unit) for unit in units]).T
    exact = gaps @ covariance @ gaps.T
    gap = np.array([1, -1, 0, 0])
    for voters, beliefs in fit.people():
        assert beliefs.covariance @ gap @ gap == pytest.approx(exact.diagonal()[voters])
    assert fit.team().covariance @ gap @ gap == pytest.approx(exact.mean())
    assert fit.team(group="Legal").covariance @ gap @ gap == pytest.approx(exact[:15:3, :15:3].mean())
    drawn = fit.draws(20_000) @ gap * np.log(10) / 400
    assert np.cov(drawn.T) == pytest.approx(exact, abs=0.05 * exact.max())


def test_one_newton_step_solves_for_the_team_its_groups_and_its_people():
    fitting = fit_pooled(departments()).fitting
    objective = fitting.objective
    point = Point(fitting.problem, np.zeros(len(objective.prior_precision)))
    wanted = objective.gradient(point) * (objective.prior_precision > 0)
    assert objective.curve(objective._solve(wanted)) * (objective.prior_precision > 0) == pytest.approx(wanted)


def test_a_group_of_two_voters_has_no_ranking_and_moves_nobody():
    table = without_votes_of(departments(), 0, 3, 6)
    fit = fit_pooled(table)
    assert fit.groups == ("Sales", "Support")
    people = people_results(fit)
    ungrouped = replace(table, group_of={voter: group for voter, group in table.group_of.items() if group != "Legal"})
    assert people == people_results(fit_pooled(ungrouped))
    with pytest.raises(ValueError, match="'Legal' has no ranking"):
        group_prediction(fit, "Legal")


def test_voters_with_a_few_votes_are_no_cover():
    assert fit_pooled(departments(each=4)).groups == ()
    assert fit_pooled(departments(each=5)).groups == GROUPS


@pytest.mark.parametrize(("outsiders", "groups"), [(0, ()), (1, ()), (2, ("Nearly all",))])
def test_a_group_must_leave_out_two_voters(outsiders, groups):
    table = departments()
    table = replace(table, group_of=dict.fromkeys(table.voters[outsiders:], "Nearly all"))
    assert fit_pooled(table).groups == groups


def test_groups_that_do_not_differ_change_little():
    table = departments(favour=0, each=40)
    with_groups = people_results(fit_pooled(table)).values()
    without = people_results(fit_pooled(replace(table, group_of={}))).values()
    changes = [by_model(one.ranking) - by_model(other.ranking) for one, other in zip(with_groups, without, strict=True)]
    assert np.abs(changes).mean() < 8


def test_a_new_voters_vote_is_predicted_from_their_group():
    table = departments()
    first, second = table.models[:2]
    rows = VoteTable.build(
        model_a=[first] * 3, model_b=[second] * 3, voter=["a", "b", "c"], group=["Legal", "Unknown", "Sales"]
    )
    in_legal, unknown, in_sales = predict(fit_pooled(table), rows)
    assert in_legal > 0.7 > unknown > 0.3 > in_sales


def test_a_warm_start_keeps_the_groups_terms():
    table = departments()
    cold = fit_pooled(table)
    warm = fit_pooled(table, warm_start=cold.warm_start())
    assert warm.fitting.passes < cold.fitting.passes / 2
    assert warm.team(group="Legal").mean == pytest.approx(cold.team(group="Legal").mean, abs=0.02)
