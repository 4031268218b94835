"""Laplace beliefs about people's terms (shared plus personal), seen through a linear readout."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rankings.stats.families import CHUNK_CELLS, Chunk
from rankings.stats.fitting import Fitting
from rankings.stats.table import Bools, Floats, Ints


class Belief(NamedTuple):
    """A normal distribution, or a stack of them."""

    mean: Floats
    covariance: Floats


class Posterior:
    """A readout is a (quantities, shared columns) matrix."""

    def __init__(self, fitting: Fitting) -> None:
        self.effects = fitting.effects["people"]
        self.elimination = fitting.eliminations["people"]
        self.family = self.effects.family
        self.shared = fitting.shared
        self.covariance = self.elimination.shared_covariance
        self.voted = np.bincount(fitting.table.voter, minlength=self.family.count) > 0
        # Everyone votes on the same few answers, so their luck is an error that all share and no further vote removes.
        self.luck = np.zeros_like(self.covariance)
        if "answers" in fitting.eliminations:
            self.luck = fitting.eliminations["answers"].shared_covariance - fitting.objective.held_covariance

    def people(self, readout: Floats, wanted: Bools | None = None) -> Iterator[tuple[Ints, Belief]]:
        leaning = self.covariance @ readout.T
        common = readout @ leaning + readout @ self.luck @ readout.T
        size = self.family.models
        by_model = readout[:, :size] * self.effects.scale[:size] @ readout[:, :size].T
        step = max(1, 2 * CHUNK_CELLS // max(len(readout), 1) ** 2)
        for chunk, follows, settled in self._chunks():
            chosen = np.arange(len(chunk.blocks)) if wanted is None else np.flatnonzero(wanted[chunk.blocks])
            if not chosen.size:
                continue
            # Personal terms' covariance, less the prior on models, which `by_model` adds for seen and unseen alike.
            own = follows @ chunk.gather(self.covariance) @ follows.mT - settled
            extra = np.arange(chunk.models, chunk.own)
            own[:, extra, extra] += self.effects.variance[chunk.blocks, 1:]
            for start in range(0, len(chosen), step):
                part = chosen[start : start + step]
                voters = chunk.blocks[part]
                columns = chunk.columns[part]
                local = readout.T[columns]
                half = local.mT @ (own[part] @ local / 2 - follows[part] @ leaning[columns])
                covariance = half + half.mT
                covariance += common
                covariance += self.effects.variance[voters, 0, None, None] * by_model
                personal = (chunk.view(self.effects.terms)[part, None, :] @ local)[:, 0]
                yield voters, Belief(readout @ self.shared + personal, covariance)

    def team(self, readout: Floats) -> Belief:
        voters = max(int(self.voted.sum()), 1)
        follow, settle = np.zeros((2, *self.covariance.shape))
        for chunk, follows, settled in self._chunks():
            chunk.scatter(follows, follow)
            chunk.scatter(settled, settle)
        passed = np.eye(len(follow)) - follow / voters
        prior_total = self.effects.variance[self.voted].sum(axis=0)
        own = np.diag(self._by_column(prior_total)) - settle
        covariance = passed @ self.covariance @ passed.T + own / voters**2 + self.luck
        personal_total = np.bincount(self.family.column, self.effects.terms, len(self.shared))
        mean = self.shared + personal_total / voters
        return Belief(readout @ mean, readout @ covariance @ readout.T)

    def stranger_covariance(self, readout: Floats) -> Floats:
        variance = self.effects.variance[self.voted].mean(axis=0) if self.voted.any() else self.effects.usual
        personal = np.diag(self._by_column(variance))
        return readout @ (self.covariance + self.luck + personal) @ readout.T

    def unsettled(self) -> Floats:
        """(voters, models): the share of a person's prior doubt about a model that their votes have left."""
        prior = self.elimination.variance
        settled = 1 - self.elimination.slot_variance() / np.where(prior > 0, prior, 1)
        return 1 - self.family.dense(settled)[:, : self.family.models]

    def draws(self, readout: Floats, count: int, random: np.random.Generator) -> Floats:
        shape = (count, len(self.shared))
        shift = random.standard_normal(shape) @ root(self.covariance).T
        luck = random.standard_normal(shape) @ root(self.luck).T
        result = np.empty((count, self.family.count, len(readout)))
        for chunk, follows, settled in self._chunks():
            prior = chunk.view(self.elimination.variance)[:, :, None] * np.eye(chunk.own)
            roots = root(prior - settled)
            for at, (voter, columns) in enumerate(zip(chunk.blocks, chunk.columns, strict=True)):
                noise = random.standard_normal(shape)
                own = noise * np.sqrt(self._by_column(self.effects.variance[voter]))
                own[:, columns] = noise[:, columns] @ roots[at].T - shift[:, columns] @ follows[at].T
                own[:, columns] += chunk.view(self.effects.terms)[at]
                result[:, voter] = (self.shared + shift + luck + own) @ readout.T
        return result

    def _chunks(self) -> Iterator[tuple[Chunk, Floats, Floats]]:
        """With how personal terms offset an error in the shared ones, and the variance that votes removed."""
        for chunk, precision in zip(self.family.chunks, self.elimination.precision, strict=True):
            prior = chunk.view(self.elimination.variance)
            follows = prior[:, :, None] * precision
            yield chunk, follows, follows * prior[:, None, :]

    def _by_column(self, by_group: Floats) -> Floats:
        models = np.full(self.family.models, by_group[0])
        return np.concatenate([models, by_group[1:], [0]]) * self.effects.scale


def root(covariance: Floats) -> Floats:
    """The symmetric square root, which exists for singular matrices too. Takes a stack as well."""
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(values.clip(0))[..., None, :] @ vectors.mT
