"""The pooled model's objective, and Newton steps on it.

Terms are one vector: the shared columns, the same for each group, then each family's slots, the personal family first.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from rankings.stats.elimination import Elimination, covariance_of, eliminate, eliminate_people
from rankings.stats.families import Family
from rankings.stats.table import Floats

CG_STEPS = 40
CG_TOLERANCE = 0.03
SAFE_CHANGE = 0.5  # A step that moves no logit further cannot overshoot: the curvature changes too little.


@dataclass(frozen=True, eq=False)
class Problem:
    families: list[Family]
    score: Floats
    groups: int  # With the one that stands for none.

    @cached_property
    def parts(self) -> list[slice]:
        shared_size = self.families[0].blank + 1
        own_sizes = [len(family) for family in self.families]
        ends = np.cumsum([0, shared_size, self.groups * shared_size, *own_sizes]).tolist()
        return [slice(start, stop) for start, stop in pairwise(ends)]

    def split(self, terms: Floats) -> list[Floats]:
        shared, groups, *owns = (terms[part] for part in self.parts)
        return [shared, groups.reshape(self.groups, -1), *owns]

    def logits(self, terms: Floats) -> Floats:
        shared, groups, personal, *others = self.split(terms)
        people = self.families[0]
        # Each personal slot shadows a column of the team and of a group, so one product serves all three.
        total = people.matrix @ (personal + (shared + groups).ravel()[people.group_column])
        for family, own in zip(self.families[1:], others, strict=True):
            total += family.matrix @ own
        return total

    def pull(self, by_vote: Floats) -> Floats:
        """The transpose of `logits`."""
        owns = [family.transposed @ by_vote for family in self.families]
        groups = np.bincount(self.families[0].group_column, owns[0], self.groups * self.parts[0].stop)
        shared = groups.reshape(self.groups, -1).sum(axis=0)
        return np.concatenate([shared, groups, *owns])


class Point:
    """Terms, with what the votes say about them.

    Each vote's loss is averaged over the doubt about its logit, which flattens the logistic curve by `slope`. Plain
    Laplace omits this, and with few votes for each term it understates every spread and every interval.
    """

    def __init__(
        self, problem: Problem, terms: Floats, logits: Floats | None = None, slope: Floats | float = 1.0
    ) -> None:
        self.terms = terms
        self.slope = slope
        self._score = problem.score
        self.logits = problem.logits(terms) if logits is None else logits
        self.chance = 1 / (1 + np.exp(np.minimum(self.logits * -slope, 300)))

    @cached_property
    def log_loss(self) -> float:
        return float(self.logits.sum() - self.logits @ self._score - (np.log(self.chance) / self.slope).sum())

    @cached_property
    def coin_variance(self) -> Floats:
        return self.chance * (1 - self.chance)


class Objective:
    """The negative log posterior for given variances, with its curvature factored at one point."""

    def __init__(self, problem: Problem, point: Point, variance: Floats, dispersion: float) -> None:
        self.problem = problem
        self.dispersion = dispersion
        self.prior_precision = np.divide(1, variance, out=np.zeros_like(variance), where=variance > 0)
        self.weight = point.coin_variance * point.slope / dispersion
        shared, groups, personal, *others = problem.split(variance)
        first = eliminate_people(problem.families[0], self.weight, personal, shared, groups)
        self.eliminations: list[Elimination] = [first]
        for family, own in zip(problem.families[1:], others, strict=True):
            self.eliminations.append(eliminate(family, self.weight, own, shared, first.shared_curvature))
        self.held_covariance = covariance_of(first.shared_curvature, shared)  # With every family held still.

    def value(self, point: Point) -> float:
        return point.log_loss / self.dispersion + float(point.terms**2 @ self.prior_precision) / 2

    def gradient(self, point: Point) -> Floats:
        misfit = self.problem.pull(point.chance - self.problem.score)
        return misfit / self.dispersion + self.prior_precision * point.terms

    def curve(self, direction: Floats) -> Floats:
        """The Hessian times a vector."""
        from_votes = self.problem.pull(self.weight * self.problem.logits(direction))
        return from_votes + self.prior_precision * direction

    def descend(self, point: Point) -> Point:
        """One Newton step, halved until it helps."""
        step = self._solve(-self.gradient(point))
        change = self.problem.logits(step)
        if np.abs(change).max(initial=0) < SAFE_CHANGE:
            return Point(self.problem, point.terms + step, point.logits + change, point.slope)
        before = self.value(point)
        for _ in range(20):
            moved = Point(self.problem, point.terms + step, point.logits + change, point.slope)
            if self.value(moved) <= before + 1e-9 * abs(before):
                return moved
            step = step / 2
            change = change / 2
        return point

    def _solve(self, target: Floats) -> Floats:
        """By conjugate gradients, with each family's arrow as the preconditioner. One family alone is exact."""
        direction = self._precondition(target)
        if len(self.eliminations) == 1:
            return direction
        solution = np.zeros_like(target)
        residual = target
        first_size = float(residual @ direction)
        size = first_size
        for _ in range(CG_STEPS):
            if size <= max(CG_TOLERANCE**2 * first_size, 1e-14):
                break
            curved = self.curve(direction)
            length = size / (direction @ curved)
            solution = solution + length * direction
            residual = residual - length * curved
            guess = self._precondition(residual)
            last_size = size
            size = float(residual @ guess)
            direction = guess + size / last_size * direction
        return solution

    def _precondition(self, vector: Floats) -> Floats:
        shared, groups, personal, *others = self.problem.split(vector)
        solved = [self.eliminations[0].solve(shared, personal, groups)]
        for elimination, own in zip(self.eliminations[1:], others, strict=True):
            solved.append(elimination.solve(shared, own))
        repeated = len(others) * (self.held_covariance @ shared)
        shared_part = sum(each.shared for each in solved) - repeated
        own_parts = [each.own for each in solved]
        return np.concatenate([shared_part, solved[0].groups.ravel(), *own_parts])
