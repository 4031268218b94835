"""Who votes one-sidedly, or too fast to have read the answers."""

import numpy as np
from scipy.special import bdtrc

from rankings.stats.table import Bools, Floats, Ints, VoteTable

FALSE_ALARMS = 0.05  # At most this chance that any honest voter in the study is flagged, however many there are.
HONEST_LEAN = 0.6  # An honest voter may choose one side this often,
HONEST_HASTE = 0.2  # and cast this share of votes
FAST_SECONDS = 2.0  # this quickly.


def one_sided(table: VoteTable, left_chance: Floats) -> Bools:
    """For each voter. `left_chance` comes from the models' ratings, since a file may always list the better first."""
    decided = table.score != 0.5
    count = _per_voter(table, decided)
    left = _per_voter(table, table.score == 1)
    expected = np.bincount(table.voter, left_chance * decided, len(count)) / np.maximum(count, 1)
    to_left = _tail(left, count, np.maximum(expected, HONEST_LEAN))
    to_right = _tail(count - left, count, np.maximum(1 - expected, HONEST_LEAN))
    return 2 * np.minimum(to_left, to_right) < _level(table)


def hasty(table: VoteTable, timed: Bools, fast: Bools) -> Bools:
    """For each voter. Where most colleagues are quick too, the answers are short, and the bar rises."""
    count = _per_voter(table, timed)
    quick = _per_voter(table, fast)
    shares = (quick / np.maximum(count, 1))[count >= 5]
    usual = float(np.median(shares)) if len(shares) >= 3 else 0
    honest_share = np.full(len(count), min(HONEST_HASTE + usual, 1))
    return _tail(quick, count, honest_share) < _level(table)


def _per_voter(table: VoteTable, rows: Bools) -> Ints:
    return np.bincount(table.voter[rows], minlength=len(table.voters))


def _level(table: VoteTable) -> float:
    """Bonferroni's share for each of two tests on each voter."""
    return FALSE_ALARMS / 2 / max(len(np.unique(table.voter)), 1)


def _tail(hits: Ints, count: Ints, chance: Floats) -> Floats:
    return np.where(hits > 0, bdtrc(np.maximum(hits - 1, 0), count, chance), 1.0)
