"""Laplace beliefs about people's terms (shared, their group's and their own), seen through a linear readout."""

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
        self.groups = fitting.groups
        self.start = fitting.shared + fitting.groups.terms  # (groups, columns): where each group's people start.
        self.by_group = self.elimination.groups
        self.covariance = self.elimination.shared_covariance
        self.voted = np.bincount(fitting.table.voter, minlength=self.family.count) > 0
        # Everyone votes on the same few answers, so their luck is an error that all share and no further vote removes.
        self.luck = np.zeros_like(self.covariance)
        if "answers" in fitting.eliminations:
            self.luck = fitting.eliminations["answers"].shared_covariance - fitting.objective.held_covariance

    def people(self, readout: Floats, wanted: Bools | None = None) -> Iterator[tuple[Ints, Belief]]:
        leaning = self.by_group.covariance @ readout.T
        common = readout @ leaning + readout @ self.luck @ readout.T
        size = self.family.models
        by_model = readout[:, :size] * self.effects.scale[:size] @ readout[:, :size].T
        step = max(1, 2 * CHUNK_CELLS // max(len(readout), 1) ** 2)
        for chunk, follows, settled in self._chunks():
            chosen = np.arange(len(chunk.blocks)) if wanted is None else np.flatnonzero(wanted[chunk.blocks])
            if not chosen.size:
                continue
            # Personal terms' covariance, less the prior on models, which `by_model` adds for seen and unseen alike.
            own = follows @ chunk.gather(self.by_group.covariance[chunk.group]) @ follows.mT - settled
            extra = np.arange(chunk.models, chunk.own)
            own[:, extra, extra] += self.effects.variance[chunk.blocks, 1:]
            for start in range(0, len(chosen), step):
                part = chosen[start : start + step]
                voters = chunk.blocks[part]
                columns = chunk.columns[part]
                local = readout.T[columns]
                half = local.mT @ (own[part] @ local / 2 - follows[part] @ leaning[chunk.group][columns])
                covariance = half + half.mT
                covariance += common[chunk.group]
                covariance += self.effects.variance[voters, 0, None, None] * by_model
                personal = (chunk.view(self.effects.terms)[part, None, :] @ local)[:, 0]
                yield voters, Belief(readout @ self.start[chunk.group] + personal, covariance)

    def voters_of(self, group: int | None) -> Bools:
        """Those who have voted, in one group or in the whole team."""
        return self.voted if group is None else self.voted & (self.groups.of_voter == group)

    def team(self, readout: Floats, group: int | None = None) -> Belief:
        """The average of those who have voted, in one group or in the whole team."""
        counted = self.voters_of(group)
        voters = max(int(counted.sum()), 1)
        share = np.bincount(self.groups.of_voter[counted], minlength=len(self.start)) / voters
        share[self.groups.none] += 1 - share.sum()  # With no voters, the shared terms stand alone.
        follow = np.zeros_like(self.by_group.precision)
        settle = np.zeros_like(self.covariance)
        for chunk, follows, settled in self._chunks():
            if group in (None, chunk.group):
                chunk.scatter(follows, follow[chunk.group])
                chunk.scatter(settled, settle)
        from_start = share[:, None, None] * np.eye(len(settle)) - follow / voters
        passed = (from_start @ self.by_group.passed).sum(axis=0)
        from_groups = (from_start @ self.by_group.own_covariance @ from_start.mT).sum(axis=0)
        prior_total = self.effects.variance[counted].sum(axis=0)
        own = np.diag(self._by_column(prior_total)) - settle
        covariance = passed @ self.covariance @ passed.T + from_groups + own / voters**2 + self.luck
        counted_terms = self.effects.terms * counted[self.family.block]
        personal_total = np.bincount(self.family.column, counted_terms, len(self.shared))
        mean = share @ self.start + personal_total / voters
        return Belief(readout @ mean, readout @ covariance @ readout.T)

    def stranger_covariance(self, readout: Floats, group: int | None = None) -> Floats:
        own = (self.effects.variance - self.groups.left_to_people()).clip(0)
        variance = own[self.voted].mean(axis=0) if self.voted.any() else self.effects.usual
        personal = np.diag(self._by_column(variance))
        of_any_group = self.covariance + np.diag(self.groups.by_column())
        start = of_any_group if group is None else self.by_group.covariance[group]
        return readout @ (start + self.luck + personal) @ readout.T

    def unsettled(self) -> Floats:
        """(voters, models): the share of a person's prior doubt about a model that their votes have left."""
        prior = self.elimination.variance
        settled = 1 - self.elimination.slot_variance() / np.where(prior > 0, prior, 1)
        return 1 - self.family.dense(settled)[:, : self.family.models]

    def draws(self, readout: Floats, count: int, random: np.random.Generator) -> Floats:
        shape = (count, len(self.shared))
        shared_shift = random.standard_normal(shape) @ root(self.covariance).T
        luck = random.standard_normal(shape) @ root(self.luck).T
        result = np.empty((count, self.family.count, len(readout)))
        group = None
        for chunk, follows, settled in self._chunks():
            if chunk.group != group:  # A group's chunks are together.
                group = chunk.group
                shift = self._draw_start(group, shared_shift, random)
            prior = chunk.view(self.elimination.variance)[:, :, None] * np.eye(chunk.own)
            roots = root(prior - settled)
            for at, (voter, columns) in enumerate(zip(chunk.blocks, chunk.columns, strict=True)):
                noise = random.standard_normal(shape)
                own = noise * np.sqrt(self._by_column(self.effects.variance[voter]))
                own[:, columns] = noise[:, columns] @ roots[at].T - shift[:, columns] @ follows[at].T
                own[:, columns] += chunk.view(self.effects.terms)[at]
                result[:, voter] = (self.start[group] + shift + luck + own) @ readout.T
        return result

    def _draw_start(self, group: int, shared_shift: Floats, random: np.random.Generator) -> Floats:
        """Errors in where a group's people start, which go with these errors in the shared terms."""
        if group == self.groups.none:
            return shared_shift
        own = random.standard_normal(shared_shift.shape) @ root(self.by_group.own_covariance[group]).T
        return shared_shift @ self.by_group.passed[group].T + own

    def _chunks(self) -> Iterator[tuple[Chunk, Floats, Floats]]:
        """With how personal terms offset an error in where they start, and the variance that votes removed."""
        for chunk, precision in zip(self.family.chunks, self.elimination.precision, strict=True):
            prior = chunk.view(self.elimination.variance)
            follows = prior[:, :, None] * precision
            yield chunk, follows, follows * prior[:, None, :]

    def _by_column(self, by_kind: Floats) -> Floats:
        models = np.full(self.family.models, by_kind[0])
        return np.concatenate([models, by_kind[1:], [0]]) * self.effects.scale


def root(covariance: Floats) -> Floats:
    """The symmetric square root, which exists for singular matrices too. Takes a stack as well."""
    values, vectors = np.linalg.eigh(covariance)
    return vectors * np.sqrt(values.clip(0))[..., None, :] @ vectors.mT
