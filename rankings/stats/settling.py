"""Whether a top pick is settled, and how many more votes would settle it."""

from functools import cache

import numpy as np

from rankings.stats.posterior import Belief
from rankings.stats.ranking import Singles, draw_ratings, even_noise, lower_roots, with_both_signs
from rankings.stats.scale import POINTS_PER_LOGIT
from rankings.stats.table import Floats, Ints
from rankings.stats.verdict import GOOD_ENOUGH_POINTS

VOTE_LADDER = np.array([0, 5, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200, 300, 500])
# A forecast that aimed at the very limit would leave about half of people short of it.
AIMED_POINTS = GOOD_ENOUGH_POINTS * 2 / 3
DRAWS = 128
PEOPLE_AT_ONCE = 64  # Their draws fit in the processor's cache.


def votes_to_settle(beliefs: Belief, information: Floats) -> list[int | None]:
    """For a stack of beliefs, and the precision that one vote adds to each. None is past the ladder."""
    roots = lower_roots(beliefs.covariance)
    rates, axes = np.linalg.eigh(roots.mT @ information @ roots)
    directions = (roots @ axes).astype(np.float32)
    # Their signs are arbitrary, and would decide which draws each one meets.
    directions *= np.where(directions[:, :1] < directions[:, -1:], -1, 1)
    mean = beliefs.mean.astype(np.float32)
    votes = [*VOTE_LADDER.tolist(), None]
    needed = []
    for start in range(0, len(mean), PEOPLE_AT_ONCE):
        part = slice(start, start + PEOPLE_AT_ONCE)
        rungs = _first_rungs(mean[part], directions[part], rates[part].clip(0))
        needed += [votes[rung] for rung in rungs]
    return needed


def _first_rungs(mean: Singles, directions: Singles, rates: Floats) -> Ints:
    """By bisection. The more votes, the more of each direction is revealed, and the better the best model found."""
    true_best = _expected_best(mean, directions)
    is_settled = POINTS_PER_LOGIT * (true_best - mean.max(axis=1)) <= GOOD_ENOUGH_POINTS
    too_few = np.zeros(len(mean), np.intp)
    enough = np.where(is_settled, 0, len(VOTE_LADDER))
    while (enough - too_few > 1).any():
        middle = (too_few + enough) // 2
        learned = VOTE_LADDER[middle, None] * rates
        revealed = np.sqrt(learned / (1 + learned)).astype(np.float32)
        loss = POINTS_PER_LOGIT * (true_best - _expected_best(mean, directions * revealed[:, None, :]))
        is_enough = loss <= AIMED_POINTS
        enough = np.where(is_enough, middle, enough)
        too_few = np.where(is_enough, too_few, middle)
    return enough


def _expected_best(mean: Singles, directions: Singles) -> Floats:
    return draw_ratings(mean, directions, _noise(mean.shape[1])).max(axis=1).mean(axis=1)


@cache
def _noise(size: int) -> Singles:
    return with_both_signs(even_noise(size, DRAWS))
