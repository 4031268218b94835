from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from rankings.stats.pooling import fit_pooled
from rankings.stats.results import people_results, team_result
from rankings.stats.table import PERCENTILES, VoteTable
from scenes.simulations.teams import by_model, ratings

ON_SHORT_TASKS = np.array([1.2, 0.4, 0, -0.4])
ON_LONG_TASKS = np.array([-1.6, 0.4, 0, -0.4])  # So the first model is not the best over all lengths.


def short_diet(on_long_tasks, *, count=1500):
    """Four votes in five are on the shortest tenth of the tasks, and the rest on any."""
    random = np.random.default_rng(0)
    percentile = random.integers(np.where(random.random(count) < 0.8, PERCENTILES // 10, PERCENTILES))
    strength = np.where(percentile[:, None] < PERCENTILES // 2, ON_SHORT_TASKS, on_long_tasks)
    a = random.integers(4, size=count)
    b = (a + random.integers(1, 4, count)) % 4
    rows = np.arange(count)
    left_wins = random.random(count) < expit(strength[rows, a] - strength[rows, b])
    return VoteTable.build(
        model_a=[f"model {model}" for model in a],
        model_b=[f"model {model}" for model in b],
        winner=np.where(left_wins, "model_a", "model_b").tolist(),
        voter=[f"person {row % 30}" for row in rows],
        length_percentile=percentile.tolist(),
    )


def fits_with_and_without_percentiles(table):
    return fit_pooled(table), fit_pooled(replace(table, length_percentile=None))


def team_rankings(table):
    return [team_result(fit).ranking for fit in fits_with_and_without_percentiles(table)]


def error(ranking):
    return np.abs(by_model(ranking) - ratings((ON_SHORT_TASKS + ON_LONG_TASKS) / 2)).max()


def test_a_model_that_is_good_only_on_short_tasks_is_ranked_on_all_lengths():
    guarded, unguarded = team_rankings(short_diet(ON_LONG_TASKS))
    assert unguarded[0].model == "model 0"
    assert guarded[0].model == "model 1"
    assert error(guarded) < error(unguarded) / 2


def test_each_persons_ranking_is_on_all_lengths_too():
    guarded, unguarded = (
        np.mean([error(person.ranking) for person in people_results(fit).values()])
        for fit in fits_with_and_without_percentiles(short_diet(ON_LONG_TASKS))
    )
    assert guarded < unguarded / 2


def test_where_length_makes_no_difference_the_guard_changes_little():
    guarded, unguarded = team_rankings(short_diet(ON_SHORT_TASKS))
    assert by_model(guarded) == pytest.approx(by_model(unguarded), abs=20)


def test_with_no_vote_on_a_long_task_the_ranking_is_less_sure():
    table = short_diet(ON_SHORT_TASKS)
    only_short = table.select(table.length_percentile < PERCENTILES // 2)
    guarded, unguarded = team_rankings(only_short)
    assert (by_model(guarded, "high") - by_model(guarded) > by_model(unguarded, "high") - by_model(unguarded)).all()


def test_a_diet_of_short_tasks_adds_more_doubt_than_an_even_one():
    table = short_diet(ON_SHORT_TASKS)
    even = replace(table, length_percentile=np.arange(len(table)) % PERCENTILES)
    assert fit_pooled(table).lengths.doubt.min() > 10 * fit_pooled(even).lengths.doubt.max()


def fair_weights(percentiles):
    count = len(percentiles)
    return VoteTable.build(model_a=["A"] * count, model_b=["B"] * count, length_percentile=percentiles).fair_weights()


def test_many_votes_on_short_tasks_weigh_as_much_as_a_few_on_long_ones():
    weights = fair_weights([24] * 9 + [75])
    assert weights == pytest.approx([5 / 9] * 9 + [5])


@pytest.mark.parametrize("percentiles", [[], [None, None], [7, 7, 7], list(range(PERCENTILES))])
def test_votes_weigh_alike_where_no_length_has_more_than_its_share(percentiles):
    assert fair_weights(percentiles) == pytest.approx(np.ones(len(percentiles)))


def test_a_vote_without_a_percentile_counts_once_beside_those_with_one():
    weights = fair_weights([None, 0, 0, 0, 99, None])
    assert weights == pytest.approx([1, 2 / 3, 2 / 3, 2 / 3, 2, 1])
