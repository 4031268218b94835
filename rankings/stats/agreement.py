"""How often two voters who saw the same two answers chose alike, counted as in Zheng et al. 2023 (arXiv 2306.05685).

Every pair of votes on the same prompt, turn and two models counts once, whichever side each answer was on.
"""

from dataclasses import dataclass

import numpy as np

from rankings.stats.table import Floats, Ints, VoteTable
from rankings.stats.win_rates import Tally, win_rate

_TIE = 1  # Outcomes are 0, 1 and 2: twice the score of the model that comes first in the table.


@dataclass(frozen=True)
class Share:
    pairs: int  # Of votes.
    percent: float
    low: float  # The 95% interval, clustered by prompt.
    high: float
    kappa: float | None  # Cohen's. None if both only ever tied.


@dataclass(frozen=True)
class Agreement:
    decided: Share | None  # Where both picked a winner. None if there is no such pair.
    with_ties: Share | None  # A tie is a third outcome.


class Comparisons:
    """One table's votes, sorted by what was compared. Votes on no known prompt are left out."""

    def __init__(self, table: VoteTable) -> None:
        self.table = table
        self._prompts = {prompt: number for number, prompt in enumerate(table.prompts)}
        self.items, place = np.unique(self._keys(table), return_inverse=True)
        self._place = np.where(table.prompt >= 0, place, -1)
        self._counts = _count(self._place, _outcomes(table), len(self.items))

    def places(self, other: VoteTable) -> Ints:
        """For each vote of `other`, which must name the same models, its place in `items`, or -1."""
        keys = self._keys(other)
        at = np.searchsorted(self.items, keys)
        is_found = np.append(self.items, -1)[at] == keys
        return np.where((keys >= 0) & is_found, at, -1)

    def agreement(self, other: VoteTable) -> Agreement:
        """Between these votes and those of other voters."""
        items, pairs = self._pairs(self.places(other), _outcomes(other), own_included=False)
        return self._summed(items, pairs)

    def by_voter(self, other: VoteTable, *, included: frozenset[str] = frozenset()) -> dict[str, Agreement]:
        """Between these votes and each voter of `other`. The `included` are among these, and never meet themselves."""
        places = self.places(other)
        outcomes = _outcomes(other)
        found = {}
        for voter, rows in zip(other.voters, other.rows_by_voter(), strict=True):
            items, pairs = self._pairs(places[rows], outcomes[rows], own_included=voter in included)
            if pairs.any():
                found[voter] = self._summed(items, pairs)
        return found

    def among_themselves(self) -> Agreement:
        """Between different voters of this table."""
        outcomes = _outcomes(self.table)
        pairs = np.zeros((len(self.items), 3, 3))
        for rows in self.table.rows_by_voter():
            items, own = self._pairs(self._place[rows], outcomes[rows], own_included=True)
            pairs[items] += own / 2  # Both voters count it.
        return self._summed(np.arange(len(self.items)), pairs)

    def _keys(self, table: VoteTable) -> Ints:
        numbers = [self._prompts.get(each, -1) for each in table.prompts]
        prompt = np.array([*numbers, -1], np.intp)[table.prompt]
        size = len(table.models)
        keys = (prompt * size + np.minimum(table.a, table.b)) * size + np.maximum(table.a, table.b)
        return np.where(prompt >= 0, keys, -1)

    def _pairs(self, places: Ints, outcomes: Ints, *, own_included: bool) -> tuple[Ints, Floats]:
        """The items voted on, and for each a 3 by 3 count of pairs of outcomes."""
        known = places >= 0
        items, at = np.unique(places[known], return_inverse=True)
        own = _count(at, outcomes[known], len(items))
        others = self._counts[items] - own * own_included
        return items, (own[:, :, None] * others[:, None, :]).astype(float)

    def _summed(self, items: Ints, pairs: Floats) -> Agreement:
        prompts = self.items[items] // max(len(self.table.models), 1) ** 2
        decided = pairs.copy()
        decided[:, _TIE, :] = 0
        decided[:, :, _TIE] = 0
        return Agreement(_share(prompts, decided), _share(prompts, pairs))


def _outcomes(table: VoteTable) -> Ints:
    score_of_first = np.where(table.a < table.b, table.score, 1 - table.score)
    return (2 * score_of_first).astype(np.intp)


def _count(places: Ints, outcomes: Ints, size: int) -> Ints:
    known = places >= 0
    return np.bincount(3 * places[known] + outcomes[known], minlength=3 * size).reshape(size, 3)


def _share(prompts: Ints, pairs: Floats) -> Share | None:
    alike = np.trace(pairs, axis1=1, axis2=2)
    total = pairs.sum(axis=(1, 2))
    no_ties = np.zeros(len(alike))
    counts = np.rint(np.stack([alike, no_ties, total - alike], axis=1)).astype(np.intp)
    found = win_rate([[Tally(prompts, counts)]])
    if found.rate is None or found.low is None or found.high is None:
        return None
    return Share(found.total, found.rate, found.low, found.high, _kappa(pairs.sum(axis=0)))


def _kappa(confusion: Floats) -> float | None:
    """Which model is called the first is arbitrary, so each pair is counted both ways round."""
    shares = (confusion + confusion[::-1, ::-1]) / (2 * confusion.sum())
    chance = float(shares.sum(axis=0) @ shares.sum(axis=1))
    alike = float(np.trace(shares))
    return (alike - chance) / (1 - chance) if chance < 1 else None
