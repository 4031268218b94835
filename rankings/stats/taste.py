"""Which tastes are clear enough to name. The taste card, drafted instructions and `palate rank` all ask here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np
from scipy.special import bdtr

from rankings.stats.figures import Estimate
from rankings.stats.leanings import LONGER_BY
from rankings.stats.table import STYLE_FEATURES, VoteTable

LEAST_VOTES_FOR_TASTE = 10
# In rating points. Many votes make even a trifle clear.
LEAST_TASTE = 5.0
LEAST_SIDE_BIAS = 20.0
LEAST_MENTIONS = 2
LEAST_SHARE = 0.2  # Of the votes with a reason.
CONCISE = "concise"  # The two reasons that speak of length.
THOROUGH = "thorough"


@dataclass(frozen=True)
class Picks:
    """Plain counts of one person's votes that had a winner."""

    shorter: int = 0
    longer: int = 0
    reasons: Mapping[str, int] = field(default_factory=dict)
    with_reasons: int = 0

    def often_gives(self, reason: str) -> bool:
        return self.reasons.get(reason, 0) >= max(LEAST_MENTIONS, LEAST_SHARE * self.with_reasons)


class Basis(Enum):
    FIT = auto()
    COUNT = auto()
    REASONS = auto()


@dataclass(frozen=True)
class Liking:
    more: bool  # False for a liking for less of the feature.
    basis: Basis


def clear_likings(estimates: Mapping[str, Estimate], *, votes: int, picks: Picks | None = None) -> dict[str, Liking]:
    """By style feature, length first. Only a person has `picks`."""
    likings = {}
    for feature, estimate in estimates.items():
        if _is_clear(estimate, votes, LEAST_TASTE):
            likings[feature] = Liking(estimate.value > 0, Basis.FIT)
    for_length = _liking_for_length(likings.pop("length", None), picks or Picks())
    return {"length": for_length} | likings if for_length else likings


def leans_left(side_bias: Estimate | None, *, votes: int) -> bool | None:
    """None without a clear lean to either side."""
    if side_bias and _is_clear(side_bias, votes, LEAST_SIDE_BIAS):
        return side_bias.value > 0
    return None


def is_lopsided(one: int, other: int) -> bool:
    """A two-sided sign test at 5%. Six to none is the least that passes."""
    if one == other:
        return False
    p_value = 2 * bdtr(min(one, other), one + other, 0.5)
    return bool(p_value < 0.05)


def count_picks(table: VoteTable) -> dict[str, Picks]:
    """For each voter, how often they chose the shorter answer and the longer. A table holds no reasons."""
    if table.style_a is None or table.style_b is None:
        return dict.fromkeys(table.voters, Picks())
    length = STYLE_FEATURES.index("length")
    chose_left = table.score == 1
    chosen = np.where(chose_left, table.style_a[:, length], table.style_b[:, length])
    other = np.where(chose_left, table.style_b[:, length], table.style_a[:, length])
    has_winner = table.score != 0.5
    size = len(table.voters)
    shorter = np.bincount(table.voter[has_winner & (other > LONGER_BY * chosen)], minlength=size)
    longer = np.bincount(table.voter[has_winner & (chosen > LONGER_BY * other)], minlength=size)
    return dict(zip(table.voters, map(Picks, shorter.tolist(), longer.tolist()), strict=True))


def _is_clear(estimate: Estimate, votes: int, least_points: float) -> bool:
    return votes >= LEAST_VOTES_FOR_TASTE and estimate.clear and abs(estimate.value) >= least_points


def _liking_for_length(fitted: Liking | None, picks: Picks) -> Liking | None:
    """The fit is slow to tell a liking for short answers from one for the model that writes them; a count is not."""
    picks_longer = picks.longer > picks.shorter
    fit_disagrees = fitted is not None and fitted.more != picks_longer
    if is_lopsided(picks.shorter, picks.longer) and not fit_disagrees:
        return Liking(picks_longer, Basis.COUNT)
    if fitted:
        return fitted
    for reason, opposite in ((CONCISE, THOROUGH), (THOROUGH, CONCISE)):
        if picks.often_gives(reason) and picks.reasons[reason] >= 2 * picks.reasons.get(opposite, 0):
            return Liking(reason == THOROUGH, Basis.REASONS)
    return None
