import numpy as np

from rankings.stats import convergence
from rankings.stats.convergence import PEOPLE_PER_STRAGGLER, TOLERANCE, Progress
from rankings.stats.fitting import MOST_PASSES
from rankings.stats.pooling import fit_pooled
from scenes.simulations.teams import Team, ratings

CROWD = 2 * PEOPLE_PER_STRAGGLER


def passes_until_still(people, moves, *, drifted=0.0):
    """`moves` gives each person's move in a pass. None if the fit would never stop."""
    table = Team.draw(0, people=people).random_votes(3)
    progress = Progress(table)
    passes = range(1, MOST_PASSES + 1)
    return next((each for each in passes if progress.is_still(moves(each)[table.voter], drifted)), None)


def one_creeps(people):
    return lambda _: np.where(np.arange(people) == 0, 20 * TOLERANCE, 0)


def test_a_fit_stops_as_soon_as_nothing_moves():
    assert passes_until_still(30, lambda _: np.zeros(30)) == 1


def test_a_small_team_waits_for_its_last_person_and_for_the_variances():
    assert passes_until_still(30, one_creeps(30)) is None
    assert passes_until_still(30, lambda _: np.zeros(30), drifted=1) is None


def test_a_crowd_does_not_wait_for_one_person():
    assert passes_until_still(CROWD, one_creeps(CROWD)) < 10


def test_a_crowd_waits_while_many_people_move():
    assert passes_until_still(CROWD, lambda _: np.where(np.arange(CROWD) % 10, 0, 20 * TOLERANCE)) is None


def test_a_crowd_stops_at_a_small_move_only_if_the_moves_are_shrinking_fast():
    def shrinking(factor):
        return lambda passes: np.full(CROWD, 1.5 * TOLERANCE * factor ** (passes - 8))

    assert passes_until_still(CROWD, shrinking(0.3)) <= 8
    assert passes_until_still(CROWD, shrinking(0.95)) > 8
    assert passes_until_still(CROWD, shrinking(1.05), drifted=1) is None


def test_stopping_early_leaves_a_crowds_ratings_within_a_few_points(monkeypatch):
    def everyones_ratings(fit):
        return ratings(np.concatenate([beliefs.mean for _, beliefs in fit.people()]))

    table = Team.draw(0, people=CROWD).random_votes(10)
    early = fit_pooled(table)
    monkeypatch.setattr(convergence, "PEOPLE_PER_STRAGGLER", 10 * CROWD)
    patient = fit_pooled(table)
    assert early.fitting.passes <= patient.fitting.passes
    assert np.quantile(np.abs(everyones_ratings(early) - everyones_ratings(patient)), 0.99) < 5
