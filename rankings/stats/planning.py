"""Which allocation to recommend: the simplest and cheapest that the best one within the budget does not beat."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import isnan

import numpy as np

from rankings.stats.allocations import LARGE_POINTS, ROUNDING, Allocation, Allocator
from rankings.stats.decision import WORTHWHILE_POINTS
from rankings.stats.ranking import Z95
from rankings.stats.scale import wins_in_100
from rankings.stats.table import Bools

SHORTLIST = 8  # Plans of several models are searched among this many.
LARGEST_PLAN = 5
STRONG_POINTS = 120.0  # Two wins in three. One person who clearly gains this much is worth a further model.


@dataclass(frozen=True)
class Choices:
    recommended: Allocation
    on_preference: Allocation  # What would be recommended if no price were known.
    without_budget: Allocation
    one_model: Allocation  # The best for everyone, within the budget if any is.
    cheapest: Allocation | None
    fits_budget: bool  # Whether the recommended one is known to. True without a budget.


@dataclass(frozen=True)
class Share:
    """In 100 comparisons, with a 95% interval."""

    value: float
    low: float
    high: float


def choose(allocator: Allocator, offered: Sequence[int], budget: float | None = None) -> Choices:
    """`offered` holds the models that may be given, the team's best first."""
    singles = [allocator.everyone_gets(model) for model in offered]
    candidates = singles + list(_mixtures(allocator, offered, budget))
    priced = [single for single in singles if not isnan(single.cost)]
    cheapest = min(priced, key=_thrift, default=None)
    on_preference, without_budget = _recommend(allocator, candidates)
    affordable = [each for each in candidates if budget is None or each.cost <= budget + ROUNDING]
    if budget is None:
        recommended = without_budget
    elif affordable:
        _, recommended = _recommend(allocator, affordable)
    else:
        recommended = cheapest or without_budget
    affordable_singles = [each for each in singles if each in affordable]
    one_model = min(affordable_singles or singles, key=_simplicity)
    return Choices(recommended, on_preference, without_budget, one_model, cheapest, bool(affordable))


def preferred_to(allocator: Allocator, given: Allocation, model: int) -> Share:
    """How often people would prefer their model in `given` to this one. Someone who has it counts as half.

    The interval lets every unit err in the same direction, as shared answers can make them, so it is on the wide side.
    """
    units = np.arange(len(allocator.units))
    gaps = allocator.ratings[units, given.by_unit] - allocator.ratings[:, model]
    errors = np.array([unit.taste.errors[at][model] for unit, at in zip(allocator.units, given.by_unit, strict=True)])
    shares = []
    for shift in (0, -Z95, Z95):
        by_unit = gaps + shift * errors
        as_their_unit = by_unit[allocator.unit_of]
        as_they_are = np.where(given.by_voter == model, 0, as_their_unit + given.voter_gains)
        from_exceptions = wins_in_100(as_they_are) - wins_in_100(as_their_unit)
        wins = allocator.people @ wins_in_100(by_unit) + from_exceptions.sum()
        shares.append(float(wins / allocator.people.sum()))
    return Share(*shares)


def _mixtures(allocator: Allocator, offered: Sequence[int], budget: float | None) -> Iterator[Allocation]:
    shortlist = _shortlist(allocator, offered)
    for size in range(2, LARGEST_PLAN + 1):
        for chosen in combinations(shortlist, size):
            yield from allocator.ways_to_give(chosen, budget)


def _shortlist(allocator: Allocator, offered: Sequence[int]) -> list[int]:
    """Those that most people want or would settle for, with the cheapest; then the team's best."""
    wanted = Counter(dict.fromkeys(offered, 0))
    for by_unit in (allocator.favourites(offered), allocator.thrifty_choices(offered)):
        for model, people in zip(by_unit.tolist(), allocator.people.tolist(), strict=True):
            wanted[model] += people
    gainers = set(zip(allocator.gainer.tolist(), allocator.better.tolist(), strict=True))
    wanted.update(model for _, model in gainers if model in offered)
    priced = [model for model in offered if not isnan(allocator.prices[model])]
    if priced:
        wanted[min(priced, key=lambda model: allocator.prices[model])] += int(allocator.people.sum())
    return sorted(model for model, _ in wanted.most_common(SHORTLIST))


def _recommend(allocator: Allocator, candidates: Sequence[Allocation]) -> tuple[Allocation, Allocation]:
    """Of those that are as good as the best, the simplest, and the cheapest if that is known to cost less."""
    best = max(candidates, key=lambda each: each.points)
    beaten = allocator.clearly_beaten(best)
    as_good = [each for each in candidates if not _beats(allocator, best, each, beaten)]
    simplest = min(as_good, key=_simplicity)
    cheaper = [each for each in as_good if each.cost < simplest.cost - ROUNDING]
    cheaper = [each for each in cheaper if _follows_tastes(allocator, each)]
    return simplest, min(cheaper, key=_thrift, default=simplest)


def _follows_tastes(allocator: Allocator, allocation: Allocation) -> bool:
    """False if units that think alike get different models, by falling on either side of "as good" by chance."""
    averages = {}
    for model in set(allocation.by_unit.tolist()):
        takers = allocation.by_unit == model
        averages[model] = np.average(allocator.ratings[takers], axis=0, weights=allocator.people[takers])
    for one, other in combinations(averages, 2):
        difference = averages[one] - averages[other]
        if difference[one] - difference[other] <= LARGE_POINTS:
            return False
    return True


def _simplicity(allocation: Allocation) -> tuple[int, float]:
    return allocation.size, -round(allocation.points, 6)


def _thrift(allocation: Allocation) -> tuple[float, int, float]:
    return round(allocation.cost, 6), *_simplicity(allocation)


def _beats(allocator: Allocator, best: Allocation, other: Allocation, beaten: Bools) -> bool:
    """Whether `best` gains the average person, one group or one person enough to be worth more models or money."""
    gain = best.points - other.points
    if gain > LARGE_POINTS:
        return True
    # Among many models, one comes first for someone by chance. It must beat all that `other` could give them.
    is_had = other.seats > 0
    could_do_without = ~is_had[best.by_voter] & ~beaten[:, is_had].all(axis=1)
    unsure = (best.voter_gains - other.voter_gains)[could_do_without].clip(0).sum()
    for unit, model, instead in zip(allocator.units, best.by_unit, other.by_unit, strict=True):
        gap = unit.taste.gap(model, instead)
        if not unit.taste.clearly_prefers(model, instead):
            unsure += max(gap, 0) * unit.people
        elif unit.is_group and gap > LARGE_POINTS:
            return True
    if gain - unsure / allocator.people.sum() > WORTHWHILE_POINTS:
        return True
    gainers = allocator.gainer
    is_at_stake = (best.by_voter[gainers] == allocator.better) & (other.by_voter[gainers] == allocator.worse)
    is_at_stake &= ~could_do_without[gainers]
    return bool((allocator.gained[is_at_stake] > STRONG_POINTS).any())
