from itertools import product

import numpy as np
import pytest

from rankings.stats.allocations import Allocator, Unit
from rankings.stats.planning import choose, preferred_to
from rankings.stats.tastes import Gain, Taste
from scenes.simulations.plans import Company

MODELS = ["a", "b", "c"]
UNKNOWN = np.full(3, np.nan)


def unit(people, ratings, *, error=10.0, gains=None, is_group=True):
    errors = (error * (1 - np.eye(len(ratings)))).tolist()
    return Unit(people, Taste(people, list(ratings), errors), is_group, gains or {})


def seats(units, prices=UNKNOWN, budget=None):
    return choose(Allocator(MODELS, units, np.array(prices, float)), range(3), budget).recommended.seats.tolist()


def test_divided_companies_get_the_right_models():
    companies = [Company.draw(seed, gap=1, personal=0.2) for seed in range(10)]
    assert np.mean([company.planned(company.random_votes()) == company.right for company in companies]) >= 0.9


@pytest.mark.parametrize("prices", [None, np.array([30.0, 20, 10, 5])])
def test_companies_that_agree_get_one_model(prices):
    companies = [Company.draw(seed, gap=0, personal=0) for seed in range(20)]
    assert np.mean([len(set(company.planned(company.random_votes(), prices))) == 1 for company in companies]) >= 0.9


def test_a_small_group_gets_its_own_model_only_for_a_clear_gain():
    assert seats([unit(100, [100, 0, 0]), unit(5, [0, 60, 0])]) == [100, 5, 0]
    assert seats([unit(100, [100, 0, 0]), unit(5, [0, 60, 0], error=60)]) == [105, 0, 0]
    assert seats([unit(100, [100, 0, 0]), unit(5, [0, 25, 0])]) == [105, 0, 0]


def test_the_few_who_follow_the_team_bring_in_no_compromise_model():
    groups = [unit(50, [200, 0, 150]), unit(50, [0, 200, 150])]
    assert seats([*groups, unit(2, [101, 100, 150], is_group=False)]) == [52, 50, 0]


@pytest.mark.parametrize(("points", "expected"), [(60, [100, 0, 0]), (200, [99, 1, 0])])
def test_one_person_brings_in_a_model_only_for_a_strong_preference(points, expected):
    assert seats([unit(100, [100, 0, 0], gains={"odd": [Gain("b", "a", points)]})]) == expected


def test_a_further_model_must_clearly_beat_all_of_the_plans_for_someone():
    def seats_if(gains):
        return seats([unit(10, [100, 0, 0], gains={"odd": gains}), unit(10, [0, 200, 0])])

    assert seats_if([Gain("c", "a", 200)]) == [10, 10, 0]
    assert seats_if([Gain("c", "a", 200), Gain("c", "b", 200)]) == [9, 10, 1]


def test_the_cheaper_model_wins_unless_it_is_clearly_or_much_worse():
    prices = [30, 10, 99]
    assert seats([unit(50, [10, 0, -200])], prices) == [0, 50, 0]
    assert seats([unit(50, [30, 0, -200], error=40)], prices) == [0, 50, 0]
    assert seats([unit(50, [30, 0, -200])], prices) == [50, 0, 0]
    assert seats([unit(50, [80, 0, -200], error=100)], prices) == [50, 0, 0]


def test_the_search_under_a_budget_finds_what_trying_everything_does():
    random = np.random.default_rng(0)
    for _ in range(30):
        units = [unit(int(random.integers(3, 40)), random.normal(0, 150, 3)) for _ in range(5)]
        allocator = Allocator(MODELS, units, random.uniform(5, 40, 3))
        every = [allocator.allocate(np.array(picks), [0, 1, 2]) for picks in product(range(3), repeat=5)]
        budget = float(np.quantile([each.cost for each in every], 0.2))
        found = [each.points for each in allocator.ways_to_give([0, 1, 2], budget) if each.cost <= budget]
        assert max(found) == pytest.approx(max(each.points for each in every if each.cost <= budget))


def test_whoever_keeps_todays_model_counts_as_half():
    allocator = Allocator(MODELS, [unit(10, [400, 0, 0]), unit(10, [0, 400, 0])], UNKNOWN)
    share = preferred_to(allocator, choose(allocator, range(3)).recommended, 1)
    assert share.value == pytest.approx((100 * 10 / 11 + 50) / 2)
    assert share.low < share.value < share.high
