"""Plain counts of how often the longer answer wins, and the one shown first."""

import numpy as np

from rankings.stats.table import STYLE_FEATURES, Ints, VoteTable
from rankings.stats.win_rates import Tally, WinRate, tally_of, win_rate

LONGER_BY = 1.1  # A smaller difference in length is not one that a reader sees.


def longer_wins(table: VoteTable) -> WinRate:
    """Among the votes with a winner. A better model may also write more, so this alone is no bias."""
    if table.style_a is None or table.style_b is None:
        return win_rate([])
    length = STYLE_FEATURES.index("length")
    a = table.style_a[:, length]
    b = table.style_b[:, length]
    one_is_longer = np.maximum(a, b) > LONGER_BY * np.minimum(a, b)
    rows = one_is_longer & (table.score != 0.5)
    score_of_longer = np.where(a > b, table.score, 1 - table.score)
    tally = tally_of(_clusters(table)[rows], score_of_longer[rows])
    return win_rate([[tally]])


def first_wins(table: VoteTable) -> WinRate:
    """Among the votes with a winner, on pairs of models that were shown both ways round.

    Both orders of a pair weigh the same: a strong model that is mostly shown first is no sign of bias.
    """
    decided = table.select(table.score != 0.5)
    size = len(table.models)
    order = decided.a * size + decided.b
    clusters = _clusters(decided)
    both_ways = np.flatnonzero(np.isin(order, decided.b * size + decided.a))
    rows = both_ways[np.argsort(order[both_ways], kind="stable")]
    starts = np.flatnonzero(np.diff(order[rows])) + 1
    groups = np.split(rows, starts)
    tallies: list[Tally] = [tally_of(clusters[group], decided.score[group]) for group in groups]
    return win_rate([tallies])


def _clusters(table: VoteTable) -> Ints:
    """A vote on no known prompt stands alone."""
    return np.where(table.prompt >= 0, table.prompt, -1 - np.arange(len(table)))
