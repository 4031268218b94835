"""Eliminate one family's blocks from the Newton system.

Given the shared terms the blocks are independent, so their Hessian is an arrow: batched small solves and one Schur
complement invert it. With curvature H and prior variances D, everything follows from each block's marginal precision
P = (I + H D)^-1 H: its terms have covariance D - D P D, and move by -D P when the shared terms move.
"""

from dataclasses import dataclass

import numpy as np

from rankings.stats.families import Family
from rankings.stats.table import Floats


@dataclass(frozen=True, eq=False)
class Elimination:
    family: Family
    variance: Floats  # By slot.
    precision: list[Floats]  # P for each chunk: (blocks, own, columns).
    shared_curvature: Floats  # Of the likelihood in the shared terms, with every block held still.
    shared_covariance: Floats  # Of the shared terms, with this family's blocks free to move.

    def solve(self, shared: Floats, own: Floats) -> tuple[Floats, Floats]:
        """The arrow's inverse times a vector, which is given and returned as its shared and its own part."""
        scaled = self.variance * own
        pushes = []
        for chunk, precision in zip(self.family.chunks, self.precision, strict=True):
            push = (chunk.view(scaled)[:, None, :] @ precision)[:, 0]
            pushes.append(push)
            shared = shared - np.bincount(chunk.columns.ravel(), push.ravel(), len(shared))
        moved = self.shared_covariance @ shared
        result = own.copy()
        for chunk, precision, push in zip(self.family.chunks, self.precision, pushes, strict=True):
            response = (precision @ moved[chunk.columns][:, :, None])[:, :, 0]
            chunk.view(result)[:] -= push[:, : chunk.own] + response
        return moved, self.variance * result

    def slot_variance(self) -> Floats:
        """Each slot's posterior variance, given the shared terms."""
        diagonal = np.zeros(len(self.family))
        for chunk, precision in zip(self.family.chunks, self.precision, strict=True):
            chunk.view(diagonal)[:] = np.diagonal(precision, axis1=1, axis2=2)
        return np.maximum(self.variance - self.variance**2 * diagonal, 0)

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
        """With S = diag(scale), the traces of S P and of its square, (blocks, groups), and its diagonal, by slot.

        They allow for the shared terms being unknown too.
        """
        family = self.family
        diagonals = np.empty(len(self.family))
        groups = 1 + family.blank - family.models if family.personal else 1
        first, second = np.zeros((2, family.count, groups))
        for chunk, precision in zip(family.chunks, self.precision, strict=True):
            through_shared = precision @ chunk.gather(self.shared_covariance) @ precision.mT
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


def eliminate(
    family: Family, weight: Floats, variance: Floats, shared_variance: Floats, shared_curvature: Floats | None = None
) -> Elimination:
    """Leave out `shared_curvature` for the personal family, which covers every vote and column and so yields it."""
    total, explained = np.zeros((2, len(shared_variance), len(shared_variance)))
    precisions: list[np.ndarray] = []
    for chunk, curvature in zip(family.chunks, family.information(weight), strict=True):
        prior = chunk.view(variance)
        system = curvature[:, :, : chunk.own] * prior[:, None, :] + np.eye(chunk.own)
        precision = np.linalg.solve(system, curvature)
        precisions.append(precision)
        if shared_curvature is None:
            chunk.scatter(curvature, total)
            chunk.scatter(curvature - precision, explained)
        else:
            chunk.scatter(curvature.mT @ (prior[:, :, None] * precision), explained)
    if shared_curvature is not None:
        total = shared_curvature
    shared_covariance = covariance_of(total - explained, shared_variance)
    return Elimination(family, variance, precisions, total, shared_covariance)


def covariance_of(curvature: Floats, variance: Floats) -> Floats:
    """(curvature + 1 / variance)^-1, where some variances may be zero."""
    scale = np.outer(np.sqrt(variance), np.sqrt(variance))
    covariance = np.linalg.inv(curvature * scale + np.eye(len(variance))) * scale
    return (covariance + covariance.T) / 2
