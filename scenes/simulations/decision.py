"""Teams in two camps, and what a decision truly gains them."""

import numpy as np

from rankings.stats.decision import Decision, decide
from rankings.stats.pooling import fit_pooled
from rankings.stats.table import VoteTable
from scenes.simulations.teams import Team

CAMP_GAP = 1.5


def two_camps(seed: int, models: int, people: int = 30, lift: float = 0.0) -> Team:
    """Half the team has model 0 first and half model 1, each 1.5 logits above the other camp's favourite.

    The other camp's favourite is `lift` above the remaining models.
    """
    team = Team.draw(seed, people=people, models=models, team=0.3, personal=0)
    camp = np.arange(len(team.taste)) % 2
    team.taste[:, :2] = lift + CAMP_GAP * np.eye(2)[camp]
    return team


def decision_from(table: VoteTable) -> Decision:
    decision = decide(fit_pooled(table))
    assert decision is not None
    return decision


def given(decision: Decision, table: VoteTable, size: int) -> np.ndarray:
    people = decision.sets[size - 1].people
    return np.array([table.models.index(people[voter].model) for voter in table.voters])


def true_gain(team: Team, decision: Decision, table: VoteTable) -> float:
    people = np.arange(len(team.taste))
    one, two = (team.truth[people, given(decision, table, size)].mean() for size in (1, 2))
    return two - one
