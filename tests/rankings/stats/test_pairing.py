from dataclasses import replace

import numpy as np
import pytest

from rankings.stats.pairing import pair_priorities, votes_needed
from rankings.stats.pooling import fit_pooled
from scenes.simulations.pairs import chosen_votes, points_lost, pooled
from scenes.simulations.teams import Team
from tests.rankings.stats.tables import table_of


def share_with(model, priorities, weights):
    return sum(weight for pair, weight in zip(priorities.pairs, weights, strict=True) if model in pair)


def test_chosen_pairs_find_better_top_picks_than_random_ones():
    teams = [Team.draw(seed) for seed in range(4)]
    chosen = np.mean([points_lost(team, pooled(chosen_votes(team, 20))) for team in teams])
    at_random = np.mean([points_lost(team, pooled(team.random_votes(20))) for team in teams])
    assert chosen < 0.85 * at_random


def test_a_new_model_gets_at_least_half_of_everyones_ballots():
    table = Team.draw(0).random_votes(40)
    priorities = pair_priorities(fit_pooled(replace(table, models=(*table.models, "new"))))
    for weights in (priorities.newcomer, *priorities.by_voter.values()):
        assert share_with("new", priorities, weights) >= 0.5


def test_before_any_vote_every_model_gets_its_turn():
    priorities = pair_priorities(fit_pooled(table_of([], models=list("ABCDEFGH"))))
    assert min(share_with(model, priorities, priorities.newcomer) for model in "ABCDEFGH") > 0.125


def test_a_retired_model_is_not_dealt():
    fit = fit_pooled(table_of([("u", "A", "B", "tie"), ("u", "B", "C", "tie")]))
    priorities = pair_priorities(fit, models={"A", "C"})
    assert priorities.pairs == (("A", "C"),)
    assert priorities.by_voter["u"] == pytest.approx([1])
    assert pair_priorities(fit, models={"A"}).by_voter == {"u": ()}


def test_a_clear_winner_is_settled_and_a_close_race_needs_votes():
    clear = [("u", "A", "B", "model_a"), ("u", "B", "A", "model_b")] * 10
    close = [("u", "A", "B", "model_a"), ("u", "A", "B", "model_b")] * 2
    assert votes_needed(fit_pooled(table_of(clear))) == {"u": 0}
    assert votes_needed(fit_pooled(table_of(close)))["u"] >= 10
    assert votes_needed(fit_pooled(table_of([], voters=["u"]))) == {"u": None}
