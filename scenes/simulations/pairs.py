"""Teams that vote on chosen pairs, and what following a ranking loses them."""

import choix
import numpy as np

from rankings.stats.pairing import pair_priorities
from rankings.stats.pooling import fit_pooled
from rankings.stats.results import people_results
from rankings.stats.table import Floats, VoteTable
from rankings.stats.wins import win_matrix
from scenes.simulations.teams import Team, by_model, joined


def chosen_votes(team: Team, each: int) -> VoteTable:
    """Everyone votes once on a pair drawn from their priorities, then the model is refitted."""
    table, start = team.random_votes(0), None
    first, second = np.triu_indices(len(table.models), 1)
    for _ in range(each):
        fit = fit_pooled(table, warm_start=start)
        weights, start = pair_priorities(fit).by_voter, fit.warm_start()
        pair = np.array([team.random.choice(len(first), p=weights[voter]) for voter in table.voters])
        swap = team.random.random(len(pair)) < 0.5
        a, b = np.where(swap, second[pair], first[pair]), np.where(swap, first[pair], second[pair])
        table = joined(table, team.vote(np.arange(len(pair)), a, b))
    return table


def first_votes(table: VoteTable, each: int) -> VoteTable:
    return table.select(np.arange(each * len(table.voters)))


def pooled(table: VoteTable) -> Floats:
    return np.array([by_model(person.ranking) for person in people_results(fit_pooled(table)).values()])


def own_votes(table: VoteTable) -> Floats:
    wins = (
        win_matrix(table.a[own], table.b[own], table.score[own], len(table.models)) for own in table.rows_by_voter()
    )
    return np.array([choix.ilsr_pairwise_dense(each, alpha=0.1, tol=1e-5) for each in wins])


def points_lost(team: Team, estimate: Floats) -> Floats:
    """For each person, by following their top pick."""
    return team.truth.max(axis=1) - team.truth[np.arange(len(estimate)), estimate.argmax(axis=1)]
