"""How often one side wins, with an interval that allows for votes on the same prompt going the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain

import numpy as np
from scipy.special import stdtrit

from rankings.stats.table import Floats, Ints


class Ties(StrEnum):
    HALF = "half"
    NO_WIN = "no_win"
    DROPPED = "dropped"

    @property
    def formula(self) -> str:
        return {
            Ties.HALF: "(wins + ties / 2) / (wins + ties + losses)",
            Ties.NO_WIN: "wins / (wins + ties + losses)",
            Ties.DROPPED: "wins / (wins + losses)",
        }[self]


# What a win, a tie and a loss add above the fraction's line, and below it.
_WORTH = {
    Ties.HALF: ((1, 0.5, 0), (1, 1, 1)),
    Ties.NO_WIN: ((1, 0, 0), (1, 1, 1)),
    Ties.DROPPED: ((1, 0, 0), (1, 0, 1)),
}


@dataclass(frozen=True, eq=False)
class Tally:
    """The outcomes from one source, such as one judge on one dimension."""

    prompts: Ints  # Any ids; they may repeat.
    counts: Ints  # (rows, 3): wins, ties and losses.


@dataclass(frozen=True)
class WinRate:
    wins: int
    ties: int
    losses: int
    prompts: int
    # In percent, with a 95% interval. None if no outcome counts.
    rate: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def total(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def lead(self) -> int:
        """1 if clearly above half, -1 if clearly below, else 0."""
        if self.low is None or self.high is None:
            return 0
        return (self.low > 50) - (self.high < 50)


def win_rate(groups: Sequence[Sequence[Tally]], ties: Ties = Ties.HALF) -> WinRate:
    """The mean over groups (judges) of the mean over each group's tallies (dimensions). Counts are plain sums."""
    above, below = np.array(_WORTH[ties], float)
    tallies = list(chain.from_iterable(groups))
    totals = sum((tally.counts.sum(axis=0) for tally in tallies), np.zeros(3, int)).tolist()
    wins, tied, losses = totals
    prompt_ids = [tally.prompts for tally in tallies]
    prompts = len(np.unique(np.concatenate([[], *prompt_ids])))
    counting = []
    for group in groups:
        kept = [tally for tally in group if (tally.counts @ below).any()]
        if kept:
            counting.append(kept)
    if not counting:
        return WinRate(wins, tied, losses, prompts)
    rate = 0.0
    clusters = []
    influences = []
    for group in counting:
        for tally in group:
            weight = 1 / (len(counting) * len(group))
            won = tally.counts @ above
            played = tally.counts @ below
            own = won.sum() / played.sum()
            rate += weight * own
            clusters.append(tally.prompts[played > 0])
            influence = weight * (won - own * played) / played.sum()
            influences.append(influence[played > 0])
    _, cluster = np.unique(np.concatenate(clusters), return_inverse=True)
    by_prompt = np.bincount(cluster, np.concatenate(influences))
    low, high = _interval(rate, by_prompt.astype(float), most=float(totals @ below))
    return WinRate(wins, tied, losses, prompts, 100 * float(rate), 100 * low, 100 * high)


def tally_of(prompts: Ints, scores: Floats) -> Tally:
    """From a score of 1, 0.5 or 0 for each vote."""
    return Tally(prompts, (scores[:, None] == np.array([1, 0.5, 0])).astype(np.intp))


def _interval(rate: float, influence: Floats, *, most: float) -> tuple[float, float]:
    """Wilson's interval on the number of independent votes that would be as precise (Korn and Graubard, 1998)."""
    clusters = len(influence)
    if clusters < 2:
        return 0.0, 1.0
    variance = clusters / (clusters - 1) * float(influence @ influence)
    size = min(rate * (1 - rate) / variance, most) if variance > 1e-15 else clusters
    spread = float(stdtrit(clusters - 1, 0.975)) ** 2 / size
    middle = (rate + spread / 2) / (1 + spread)
    half = np.sqrt(spread * max(rate * (1 - rate), 0) + spread**2 / 4) / (1 + spread)
    return max(0.0, float(min(middle - half, rate))), min(1.0, float(max(middle + half, rate)))
