"""The ways to hand out a set of models: one for each unit of people, and another for each clear exception.

Models are numbered as in `Tastes.models`. A cost is for one month, and is NaN where it is unknown.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rankings.stats.table import Bools, Floats, Ints
from rankings.stats.tastes import Gain, Taste, clear_pairs

# About five more wins in 100. A model that seems further behind is never called as good, however unsure the gap is.
LARGE_POINTS = 35.0
FRONTIER = 300  # The part-made allocations that the search under a budget keeps.
ROUNDING = 1e-6


@dataclass(frozen=True)
class Unit:
    """People who share a model: a group with a ranking, or all those who follow the team."""

    people: int
    taste: Taste
    is_group: bool
    gains: Mapping[str, Sequence[Gain]]  # By voter, of those who may be made an exception.


@dataclass(frozen=True, eq=False)
class Allocation:
    by_unit: Ints
    by_voter: Ints  # For `Allocator.voters`.
    voter_gains: Floats  # Points over their unit's model, so 0 unless they are an exception.
    seats: Ints  # By model.
    points: float  # The average person's rating of their model.
    cost: float

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.seats))

    def is_same_as(self, other: "Allocation") -> bool:
        return np.array_equal(self.by_unit, other.by_unit) and np.array_equal(self.by_voter, other.by_voter)


class Allocator:
    def __init__(self, models: Sequence[str], units: Sequence[Unit], prices: Floats) -> None:
        """`prices` has each model's cost for one person."""
        self.units = units
        self.prices = prices
        self.people = np.array([unit.people for unit in units])
        self.ratings = np.array([unit.taste.ratings for unit in units])
        self.voters: list[str] = []
        unit_of: list[int] = []
        rows: list[tuple[int, int, int, int]] = []
        number_of = {model: number for number, model in enumerate(models)}
        for at, unit in enumerate(units):
            for voter, gains in unit.gains.items():
                departures = _departures(unit.taste, gains, number_of)
                if departures:
                    rows += [(len(self.voters), *departure) for departure in departures]
                    self.voters.append(voter)
                    unit_of.append(at)
        self.unit_of = np.array(unit_of, np.intp)
        # Smallest first, so that of a voter's gains the largest is written last.
        rows.sort(key=lambda row: row[-1])
        self.gainer, self.better, self.worse, self.gained = np.array(rows, np.intp).reshape(-1, 4).T

    def everyone_gets(self, model: int) -> Allocation:
        return self.allocate(np.full(len(self.units), model), [model])

    def allocate(self, by_unit: Ints, chosen: Sequence[int], has_exceptions: Bools | None = None) -> Allocation:
        """Exceptions get the best for them among `chosen`, in all units or in those marked."""
        usual = by_unit[self.unit_of]
        applies = (self.worse == usual[self.gainer]) & self._mark(chosen)[self.better]
        if has_exceptions is not None:
            applies &= has_exceptions[self.unit_of[self.gainer]]
        by_voter = usual.copy()
        by_voter[self.gainer[applies]] = self.better[applies]
        gains = np.zeros(len(usual))
        gains[self.gainer[applies]] = self.gained[applies]
        models = len(self.prices)
        seats = np.bincount(by_unit, self.people, models).astype(np.intp)
        seats += np.bincount(by_voter, minlength=models) - np.bincount(usual, minlength=models)
        points = self.people @ self.ratings[np.arange(len(by_unit)), by_unit] + gains.sum()
        cost = seats[seats > 0] @ self.prices[seats > 0]
        return Allocation(by_unit, by_voter, gains, seats, float(points / self.people.sum()), float(cost))

    def clearly_beaten(self, allocation: Allocation) -> Bools:
        """(voters, models): those to which each voter, or their whole unit, clearly prefers the model given."""
        by_unit = np.array([clear_pairs(unit.taste) for unit in self.units])
        beaten: Bools = by_unit[self.unit_of, allocation.by_voter]
        is_given = self.better == allocation.by_voter[self.gainer]
        beaten[self.gainer[is_given], self.worse[is_given]] = True
        return beaten

    def favourites(self, chosen: Sequence[int]) -> Ints:
        """Each unit's best."""
        return np.array(chosen)[self.ratings[:, chosen].argmax(axis=1)]

    def thrifty_choices(self, chosen: Sequence[int]) -> Ints:
        """Each unit's cheapest among those that are as good as its best."""
        choices = self.favourites(chosen)
        for at, unit in enumerate(self.units):
            best = choices[at]
            cheaper = [model for model in chosen if self.prices[model] < self.prices[best]]
            as_good = [model for model in cheaper if _is_as_good(unit.taste, model, best)]
            if as_good:
                choices[at] = min(as_good, key=lambda model: (self.prices[model], -self.ratings[at, model]))
        return choices

    def ways_to_give(self, chosen: Sequence[int], budget: float | None) -> Iterator[Allocation]:
        best = self.allocate(self.favourites(chosen), chosen)
        yield best
        thrifty = self.thrifty_choices(chosen)
        if not np.array_equal(thrifty, best.by_unit):
            yield self.allocate(thrifty, chosen)
        if budget is not None and best.cost > budget:
            yield from self._best_within(budget, chosen)

    def _best_within(self, budget: float, chosen: Sequence[int]) -> Iterator[Allocation]:
        """A knapsack, unit by unit. Each takes one of the models, with or without its exceptions."""
        if self.prices[list(chosen)].min() * self.people.sum() > budget + ROUNDING:
            return
        costs, points = self._tabulate(chosen)
        least_to_come = costs.min(axis=1)[::-1].cumsum()[::-1] - costs.min(axis=1)
        spent = np.zeros(1)
        earned = np.zeros(1)
        picks = np.zeros((1, 0), np.intp)
        for at in range(len(self.units)):
            all_spent = (spent[:, None] + costs[at]).ravel()
            all_earned = (earned[:, None] + points[at]).ravel()
            kept = _frontier(all_spent, all_earned, budget - least_to_come[at])
            if not kept.size:
                return
            before, pick = np.divmod(kept, costs.shape[1])
            picks = np.column_stack([picks[before], pick])
            spent = all_spent[kept]
            earned = all_earned[kept]
        has_exceptions, model = np.divmod(picks[-1], len(chosen))
        yield self.allocate(np.array(chosen)[model], chosen, has_exceptions.astype(bool))

    def _tabulate(self, chosen: Sequence[int]) -> tuple[Floats, Floats]:
        """(units, picks): cost and points of each model without exceptions, and then of each with them."""
        costs = np.outer(self.people, self.prices[list(chosen)])
        points = self.people[:, None] * self.ratings[:, chosen]
        applies = self._mark(chosen)[self.better]
        # (voters, models): what each would have instead of a model, and gain by it.
        dearer_by = np.zeros((len(self.voters), len(self.prices)))
        gained = np.zeros_like(dearer_by)
        cells = (self.gainer[applies], self.worse[applies])
        dearer_by[cells] = self.prices[self.better[applies]] - self.prices[self.worse[applies]]
        gained[cells] = self.gained[applies]
        is_in_unit = self.unit_of == np.arange(len(self.units))[:, None]
        more_costs = is_in_unit @ dearer_by[:, chosen]
        more_points = is_in_unit @ gained[:, chosen]
        return np.hstack([costs, costs + more_costs]), np.hstack([points, points + more_points])

    def _mark(self, chosen: Sequence[int]) -> Bools:
        is_chosen = np.zeros(len(self.prices), bool)
        is_chosen[list(chosen)] = True
        return is_chosen


def _departures(taste: Taste, gains: Sequence[Gain], number_of: Mapping[str, int]) -> list[tuple[int, int, int]]:
    """A gain that the whole unit would clearly have makes nobody an exception."""
    found = []
    for gain in gains:
        better = number_of.get(gain.better)
        worse = number_of.get(gain.worse)
        if better is not None and worse is not None and not taste.clearly_prefers(better, worse):
            found.append((better, worse, gain.points))
    return found


def _is_as_good(taste: Taste, model: int, best: int) -> bool:
    return taste.gap(best, model) <= LARGE_POINTS and not taste.clearly_prefers(best, model)


def _frontier(spent: Floats, earned: Floats, limit: float) -> Ints:
    """Those within the limit that earn more than every cheaper one, cheapest first."""
    order = np.lexsort((-earned, spent))
    order = order[spent[order] <= limit + ROUNDING]
    best_before = np.append(-np.inf, np.maximum.accumulate(earned[order])[:-1])
    order = order[earned[order] > best_before[: len(order)]]
    if len(order) > FRONTIER:
        return order[np.linspace(0, len(order) - 1, FRONTIER).round().astype(np.intp)]
    return order
