"""Eliminate one family's blocks from the Newton system.

Given the shared terms the blocks are independent, so their Hessian is an arrow: batched small solves and one Schur
complement invert it. With curvature H and prior variances D, everything follows from each block's marginal precision
P = (I + H D)^-1 H: its terms have covariance D - D P D, and move by -D P when the shared terms move.

Groups lie between people and the team, and go the same way: the people's summed P is their group's curvature.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rankings.stats.families import Family
from rankings.stats.table import Floats, Ints


@dataclass(frozen=True, eq=False)
class GroupElimination:
    """A family without groups has one whose variance is zero, which passes everything through."""

    variance: Floats  # (groups, columns)
    precision: Floats  # (groups, columns, columns)
    shared_covariance: Floats

    @cached_property
    def passed(self) -> Floats:
        """How much of a move in the shared terms is left in each group's sum of shared and own terms."""
        return np.eye(len(self.shared_covariance)) - self.variance[:, :, None] * self.precision

    @cached_property
    def own_covariance(self) -> Floats:
        """Of each group's terms, given the shared ones."""
        return self.passed * self.variance[:, None, :]

    @cached_property
    def covariance(self) -> Floats:
        """Of each group's sum of shared and own terms, which is where its people start."""
        return self.passed @ self.shared_covariance @ self.passed.mT + self.own_covariance

    def free_precision(self) -> Floats:
        """Allowing for the shared terms being unknown too."""
        return self.precision - self.precision @ self.shared_covariance @ self.precision

    def solve(self, shared: Floats, own: Floats) -> tuple[Floats, Floats]:
        push = np.einsum("gij,gj->gi", self.precision, self.variance * own)
        moved = self.shared_covariance @ (shared - push.sum(axis=0))
        return moved, self.variance * (own - push - self.precision @ moved)


class Solution(NamedTuple):
    shared: Floats
    groups: Floats  # (groups, columns)
    own: Floats


@dataclass(frozen=True, eq=False)
class Elimination:
    family: Family
    variance: Floats  # By slot.
    precision: list[Floats]  # P for each chunk: (blocks, own, columns).
    shared_curvature: Floats  # Of the likelihood in the shared terms, with every block held still.
    groups: GroupElimination

    @property
    def shared_covariance(self) -> Floats:
        """Of the shared terms, with this family's blocks free to move."""
        return self.groups.shared_covariance

    def solve(self, shared: Floats, own: Floats, groups: Floats | float = 0.0) -> Solution:
        """The arrow's inverse times a vector, which is given and returned in its parts."""
        scaled = self.variance * own
        pushed = np.zeros_like(self.groups.variance)
        pushes = []
        for chunk, precision in zip(self.family.chunks, self.precision, strict=True):
            push = (chunk.view(scaled)[:, None, :] @ precision)[:, 0]
            pushes.append(push)
            pushed[chunk.group] += np.bincount(chunk.columns.ravel(), push.ravel(), len(shared))
        moved, groups_moved = self.groups.solve(shared - pushed.sum(axis=0), groups - pushed)
        start_moved = moved + groups_moved
        result = own.copy()
        for chunk, precision, push in zip(self.family.chunks, self.precision, pushes, strict=True):
            response = (precision @ start_moved[chunk.group][chunk.columns][:, :, None])[:, :, 0]
            chunk.view(result)[:] -= push[:, : chunk.own] + response
        return Solution(moved, groups_moved, self.variance * result)

    def slot_variance(self) -> Floats:
        """Each slot's posterior variance, given the shared terms."""
        diagonal = np.zeros(len(self.family))
        for chunk, precision in zip(self.family.chunks, self.precision, strict=True):
            chunk.view(diagonal)[:] = np.diagonal(precision, axis1=1, axis2=2)
        return np.maximum(self.variance - self.variance**2 * diagonal, 0)

    def follows(self, slots: Ints) -> Floats:
        """(slots, shared columns): how much of an error in the shared terms each slot offsets. None for slot -1."""
        rows = np.zeros((len(slots), self.family.blank + 1))
        for chunk, precision in zip(self.family.chunks, self.precision, strict=True):
            (inside,) = np.nonzero((slots >= chunk.slots.start) & (slots < chunk.slots.stop))
            block, own = np.divmod(slots[inside] - chunk.slots.start, chunk.own)
            rows[inside[:, None], chunk.columns[block]] = precision[block, own]
        return rows * np.append(self.variance, 0)[slots, None]

    def vote_variance(self) -> Floats:
        """The posterior variance of this family's part of each vote's logit, given the shared terms."""
        family = self.family
        slots = self.slot_variance()
        gaps = np.empty(family.cells)
        with_covariates = np.empty((len(family), family.covariates.shape[1]))
        for chunk, precision in zip(family.chunks, self.precision, strict=True):
            size = chunk.models
            own = chunk.view(slots)[:, :size]
            cells = gaps[chunk.pairs].reshape(-1, size, size)
            prior = chunk.view(self.variance)
            np.multiply(precision[:, :size, :size], 2 * prior[:, :size, None], out=cells)
            cells *= prior[:, None, :size]
            cells += own[:, :, None]
            cells += own[:, None, :]
            if family.personal:
                covariance = chunk.view(with_covariates)
                unsettled = np.eye(chunk.own)[:, size:] - prior[:, :, None] * precision[:, :, size:]
                covariance[:] = unsettled * prior[:, None, size:]
                covariance[:, :size] *= 2  # A model's covariance with a covariate counts in both orders.
        total = np.zeros(len(family.covariates))
        total[family.rows] = gaps[family.pair]
        if family.personal:
            total += np.einsum("ij,ij->i", family.matrix @ with_covariates, family.covariates)
        return total

    def traces(self, scale: Floats) -> tuple[Floats, Floats, Floats]:
        """With S = diag(scale), the traces of S P and of its square, (blocks, kinds), and its diagonal, by slot.

        They allow for the shared terms being unknown too.
        """
        family = self.family
        diagonals = np.empty(len(self.family))
        kinds = 1 + family.blank - family.models if family.personal else 1
        first, second = np.zeros((2, family.count, kinds))
        for chunk, precision in zip(family.chunks, self.precision, strict=True):
            through_shared = precision @ chunk.gather(self.groups.covariance[chunk.group]) @ precision.mT
            free = precision[:, :, : chunk.own] - through_shared
            free *= chunk.view(scale)[:, None, :]
            size = chunk.models
            diagonal = np.diagonal(free, axis1=1, axis2=2)
            chunk.view(diagonals)[:] = diagonal
            first[chunk.blocks, 0] = diagonal[:, :size].sum(axis=1)
            second[chunk.blocks, 0] = np.einsum("nij,nji->n", free[:, :size, :size], free[:, :size, :size])
            first[chunk.blocks, 1:] = diagonal[:, size:]
            second[chunk.blocks, 1:] = diagonal[:, size:] ** 2
        return first, second, diagonals


def eliminate_people(
    family: Family, weight: Floats, variance: Floats, shared_variance: Floats, group_variance: Floats
) -> Elimination:
    """The personal family covers every vote and column, and so also yields the shared terms' curvature."""
    size = len(shared_variance)
    total = np.zeros((size, size))
    by_group = np.zeros((len(group_variance), size, size))
    precisions = []
    for chunk, curvature in zip(family.chunks, family.information(weight), strict=True):
        precision = _marginal_precision(curvature, chunk.view(variance))
        precisions.append(precision)
        chunk.scatter(curvature, total)
        chunk.scatter(precision, by_group[chunk.group])
    group_precision = _marginal_precision(by_group, group_variance)
    shared_covariance = covariance_of(group_precision.sum(axis=0), shared_variance)
    groups = GroupElimination(group_variance, group_precision, shared_covariance)
    return Elimination(family, variance, precisions, total, groups)


def eliminate(
    family: Family, weight: Floats, variance: Floats, shared_variance: Floats, shared_curvature: Floats
) -> Elimination:
    explained = np.zeros_like(shared_curvature)
    precisions = []
    for chunk, curvature in zip(family.chunks, family.information(weight), strict=True):
        prior = chunk.view(variance)
        precision = _marginal_precision(curvature, prior)
        precisions.append(precision)
        chunk.scatter(curvature.mT @ (prior[:, :, None] * precision), explained)
    left = shared_curvature - explained
    no_groups = GroupElimination(np.zeros((1, len(left))), left[None], covariance_of(left, shared_variance))
    return Elimination(family, variance, precisions, shared_curvature, no_groups)


def _marginal_precision(curvature: Floats, variance: Floats) -> np.ndarray:
    own = variance.shape[1]
    system = curvature[:, :, :own] * variance[:, None, :] + np.eye(own)
    return np.linalg.solve(system, curvature)


def covariance_of(curvature: Floats, variance: Floats) -> Floats:
    """(curvature + 1 / variance)^-1, where some variances may be zero."""
    scale = np.outer(np.sqrt(variance), np.sqrt(variance))
    covariance = np.linalg.inv(curvature * scale + np.eye(len(variance))) * scale
    return (covariance + covariance.T) / 2
