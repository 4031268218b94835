import numpy as np

from rankings.stats.posterior import Belief
from rankings.stats.settling import PEOPLE_AT_ONCE, VOTE_LADDER, votes_to_settle

CENTRING = np.eye(3) - 1 / 3


def votes_for(leads, doubts, *, taught=0.1):
    """For each person, how far the first of three models leads, and each rating's standard deviation, in logits."""
    mean = np.array([[lead, 0, 0] for lead in leads], float)
    covariance = np.array([doubt**2 * CENTRING for doubt in doubts])
    return votes_to_settle(Belief(mean, covariance), np.array([taught * CENTRING] * len(mean)))


def test_a_clear_lead_is_settled():
    assert votes_for([3], [0.5]) == [0]


def test_a_dead_heat_is_settled_once_the_models_are_known_to_be_nearly_equal():
    assert votes_for([0], [0.02]) == [0]


def test_the_same_lead_needs_votes_once_there_is_doubt_about_it():
    sure, *unsure = votes_for([1, 1, 1], [0.2, 1, 3])
    assert sure == 0
    assert min(unsure) > 0


def test_a_closer_race_needs_more_votes():
    clearer, closer = votes_for([1, 0], [0.8, 0.8])
    assert 0 < clearer < closer


def test_votes_that_teach_less_are_needed_in_greater_number():
    assert votes_for([0], [0.5], taught=1) < votes_for([0], [0.5], taught=0.2)


def test_past_the_ladder_no_number_is_given():
    assert votes_for([0, 3], [0.5, 0.5], taught=0.01 / VOTE_LADDER[-1]) == [None, 0]


def test_a_forecast_does_not_depend_on_who_else_is_forecast():
    leads = np.linspace(0, 2, PEOPLE_AT_ONCE + 5)
    together = votes_for(leads, [0.6] * len(leads))
    assert together == [votes_for([lead], [0.6])[0] for lead in leads]
    assert len(set(together)) > 2
