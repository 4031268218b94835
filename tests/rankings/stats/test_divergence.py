import pytest
from scipy.stats import spearmanr

from rankings.stats import divergence as module
from rankings.stats.divergence import Divergence, divergence, spearman
from scenes.simulations.teams import Team


@pytest.fixture(autouse=True)
def short_baseline(monkeypatch):
    monkeypatch.setattr(module, "BASELINE_RANKINGS", 120)


def test_identical_tastes_diverge_as_much_as_noise_does():
    found = divergence(Team.draw(1, people=60, personal=0).random_votes(30))
    for method in (found.elo, found.bradley_terry):
        assert method.observed.mean < 0.8
        assert method.observed.mean == pytest.approx(method.noise.mean, abs=0.08)


def test_different_tastes_diverge_more_than_noise_does():
    found = divergence(Team.draw(1, personal=1.5).random_votes(150)).bradley_terry
    assert found.observed.mean < found.noise.mean - 0.15


def test_people_with_few_votes_are_left_out():
    assert divergence(Team.draw(0).random_votes(24)) == Divergence(0, None, None)


def test_spearman_matches_scipy_with_ties_and_is_undefined_for_a_flat_ranking():
    team = {"A": 1, "B": 4, "C": 2, "D": 3, "E": 9}
    assert spearman({"A": 1, "B": 2, "C": 2, "D": 5}, team) == pytest.approx(spearmanr([1, 2, 2, 5], [1, 4, 2, 3])[0])
    assert spearman({"A": 1, "B": 1}, team) is None
