"""Votes as a graph of who beat whom."""

import numpy as np

from rankings.stats.table import Floats, Ints


def win_matrix(a: Ints, b: Ints, score: Floats, size: int, weight: Floats | float = 1.0) -> Floats:
    """How often the row's model beat the column's, a tie being half a win for each."""
    pair = a * size + b
    won = np.bincount(pair, score * weight, size * size).reshape(size, size)
    lost = np.bincount(pair, (1 - score) * weight, size * size).reshape(size, size)
    return (won + lost.T).astype(np.float64)


def laplacian(links: Floats) -> Floats:
    """The information about ratings in these symmetric weights on pairs. Takes a stack as well."""
    return links.sum(axis=-1, keepdims=True) * np.eye(links.shape[-1]) - links


def groups_that_met(wins: Floats) -> list[list[int]]:
    """Sets of models linked by a chain of votes, largest first."""
    groups: dict[int, list[int]] = {}
    if len(wins):
        first_reached = reachable(wins + wins.T).argmax(axis=1)
        for model, first in enumerate(first_reached.tolist()):
            groups.setdefault(first, []).append(model)
    return sorted(groups.values(), key=len, reverse=True)


def reachable(links: Floats) -> np.ndarray:
    """By repeated squaring, which on graphs this small is many times quicker than scipy's sparse routines."""
    reach = np.sign(links + np.eye(len(links)), dtype=np.float32)
    while not reach.all():
        further = np.sign(reach @ reach)
        if (further == reach).all():
            break
        reach = further
    return reach
