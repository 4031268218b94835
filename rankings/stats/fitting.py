"""Fit the pooled model: alternate a Newton step on the terms with an update of their variances."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rankings.stats import blocks, variances
from rankings.stats.blocks import Blocks
from rankings.stats.convergence import Damping, Progress, drift
from rankings.stats.design import AGREEMENT, make_design
from rankings.stats.elimination import Elimination, eliminate
from rankings.stats.families import Family
from rankings.stats.groups import Groups
from rankings.stats.newton import Objective, Point, Problem
from rankings.stats.table import Floats, Ints, VoteTable
from rankings.stats.variances import Evidence

MOST_PASSES = 40
# Besides "people": how to find each family's blocks, and its spread before any vote.
OTHER_FAMILIES = {
    "topics": (blocks.common_topics, variances.TOPIC_SPREAD),
    "lengths": (blocks.length_bands, variances.LENGTH_SPREAD),
    "answers": (blocks.shared_prompts, variances.LUCK_SPREAD),
}
BROAD_FAMILIES = ("topics", "lengths")  # Each block of these holds many prompts and people.


@dataclass(eq=False)
class Effects:
    """One family as fitted so far."""

    family: Family
    names: Sequence[Hashable]  # Of its blocks.
    block: Ints  # Of each vote, or -1.
    spread: Floats  # (kinds,) assumed before any vote.
    usual: Floats  # (kinds,) learned variances.
    variance: Floats  # (blocks, kinds), which differ from the usual ones for people who are outliers.
    terms: Floats  # By slot.
    scale: Floats  # By shared column, on those variances. It is 1, unless some models divide people more than others.

    @property
    def blocks(self) -> Blocks:
        return Blocks(self.names, self.block)

    def prior(self) -> Floats:
        """Each slot's variance."""
        return self.family.by_slot(self.variance) * self.scale[self.family.column]

    @cached_property
    def repeats(self) -> Floats:
        """(blocks, kinds): the share of looks at a block's terms that are not first looks.

        One yes-or-no vote on a term says nothing about its spread, and thousands of them would only add up the small
        errors of the approximation. So blocks count toward a variance by this share.
        """
        family = self.family
        votes = np.maximum(np.bincount(self.block[self.block >= 0], minlength=family.count), 1)
        models = np.bincount(family.block, family.column < family.models, family.count)
        of_models = 1 - models / (2 * votes)
        of_covariates = [1 - 1 / votes] * (len(self.spread) - 1)
        return np.column_stack([of_models, *of_covariates])


@dataclass(frozen=True, eq=False)
class _Learned:
    """Where the votes would take the fields of `Effects` that have these names."""

    usual: Floats
    variance: Floats
    scale: Floats


class Fitting:
    """The state of one fit. The families are "people", and those of OTHER_FAMILIES that the votes call for."""

    def __init__(self, table: VoteTable) -> None:
        self.table = table
        self.design, self.covariates = make_design(table)
        self.groups = Groups(table, self.design)
        self._assumed = variances.PersonalPrior.for_study(self.design.slot_kinds, has_groups=bool(self.groups.names))
        people = self._effects(Blocks(table.voters, table.voter), self._assumed.spread, groups=self.groups.of_voter)
        people.variance += self.groups.left_to_people()
        self.effects = {"people": people}
        for name, (find_blocks, spread) in OTHER_FAMILIES.items():
            if found := find_blocks(table):
                self.effects[name] = self._effects(found, np.array([spread]))
        families = [effects.family for effects in self.effects.values()]
        self.problem = Problem(families, table.score, len(self.groups.terms))
        self.ties = int(np.count_nonzero(table.score == 0.5))
        self._concentrations: dict[tuple[str, str], Floats] = {}

        size = len(table.models)
        self.shared = np.concatenate([self.design.consensus, np.zeros(self.design.width + 1)])
        covariates = variances.SHARED_SPREAD[self.design.kinds] ** 2
        models = np.full(size, self.design.team_variance)
        self.shared_variance = np.concatenate([models, covariates, [0]])

    def run(self, *, warm: bool = False, most_passes: int = MOST_PASSES) -> None:
        groups = self.groups
        own_terms = [effects.terms for effects in self.effects.values()]
        point = Point(self.problem, np.concatenate([self.shared, groups.terms.ravel(), *own_terms]))
        if warm:  # Recover each vote's doubt before moving, or the first step would undo the saved fit.
            self._factor(point)
            point = self._with_doubt(point)
        damping = {name: _FamilyDamping() for name in self.effects}
        group_damping = Damping()
        progress = Progress(self.table)
        for passes in range(1, most_passes + 1):
            self._factor(point)
            before = point
            point = self.objective.descend(before)
            self.passes = passes
            self.logits = point.logits
            self.shared, groups.terms, *owns = self.problem.split(point.terms)
            for effects, own in zip(self.effects.values(), owns, strict=True):
                effects.terms = own
            learned = {name: self._learn(name) for name in self.effects}
            group_variance = groups.usual[groups.learned]
            learned_by_groups = groups.learn(self.eliminations["people"].groups)
            drifts = [drift(effects.usual, learned[name].usual) for name, effects in self.effects.items()]
            drifts.append(drift(group_variance, learned_by_groups))
            is_still = progress.is_still(np.abs(point.logits - before.logits), max(drifts))
            may_stop = warm or passes > 1
            if (is_still and may_stop) or passes == most_passes:
                return
            point = self._with_doubt(point)
            groups.usual[groups.learned] = group_damping.toward(group_variance, learned_by_groups)
            for name, effects in self.effects.items():
                damping[name].move(effects, learned[name])

    def by_block(self, name: str) -> tuple[Floats, Floats]:
        """The terms of one of BROAD_FAMILIES and their variances, both (blocks, models)."""
        effects = self.effects[name]
        family = effects.family
        prior = effects.usual[0]
        blurred = self._blurred(name)
        settled = blurred.variance - blurred.slot_variance()
        precision = settled / np.where(family.real, blurred.variance, 1) ** 2
        variance = prior - prior**2 * family.dense(precision)
        return family.dense(effects.terms)[:, : family.models], variance[:, : family.models]

    def _blurred(self, name: str) -> Elimination:
        """A broad family's elimination, with each block's variance widened by the terms of its prompts and people.

        A topic is seen through a limited number of those, and they blur it however many votes it has.
        """
        effects = self.effects[name]
        variance = effects.variance
        for other, narrow in self.effects.items():
            if other in BROAD_FAMILIES:
                continue
            if (name, other) not in self._concentrations:
                self._concentrations[name, other] = blocks.concentration(effects.blocks, narrow.blocks)
            variance = variance + narrow.usual[0] * self._concentrations[name, other][:, None]
        widened = effects.family.by_slot(variance)
        curvature = self.eliminations["people"].shared_curvature
        return eliminate(effects.family, self.objective.weight, widened, self.shared_variance, curvature)

    def _factor(self, point: Point) -> None:
        self.dispersion = variances.dispersion(self.ties, float(point.coin_variance.sum()))
        own_priors = [effects.prior() for effects in self.effects.values()]
        prior = np.concatenate([self.shared_variance, self.groups.prior().ravel(), *own_priors])
        self.objective = Objective(self.problem, point, prior, self.dispersion)
        self.eliminations = dict(zip(self.effects, self.objective.eliminations, strict=True))

    def _with_doubt(self, point: Point) -> Point:
        doubt = sum(elimination.vote_variance() for elimination in self.eliminations.values())
        slope = 1 / np.sqrt(1 + np.pi / 8 * doubt)
        return Point(self.problem, point.terms, point.logits, slope)

    def _learn(self, name: str) -> _Learned:
        effects = self.effects[name]
        family = effects.family
        variance = effects.variance
        cells = family.block * variance.shape[1] + family.kind
        scale = effects.scale[family.column]
        squares = np.bincount(cells, effects.terms**2 / scale, variance.size).reshape(variance.shape)
        pull = squares / variance**2
        elimination = self._blurred(name) if name in BROAD_FAMILIES else self.eliminations[name]
        first, second, diagonal = elimination.traces(scale)
        if family.personal:
            agreement_terms = effects.terms * (family.kind == 1 + AGREEMENT)
            opposed = -np.sign(np.bincount(family.block, agreement_terms, family.count))
            evidence = Evidence.at(variance, first, second, pull)
            ungrouped = self.groups.left_to_people()
            evidence = replace(evidence, noise=evidence.noise + ungrouped)
            usual, own = variances.learn_personal_variances(
                evidence, effects.usual, self._assumed, effects.repeats, opposed
            )
            return _Learned(usual, own + ungrouped, _learn_scale(effects, diagonal))
        weight = effects.repeats.T
        evidence = Evidence.at(effects.usual, weight @ first, weight @ second, weight @ pull)
        if name == "lengths":
            usual = variances.learn_variance_that_may_vanish(evidence, effects.spread)
        else:
            usual = variances.learn_variance(evidence, effects.usual, effects.spread)
        return _Learned(usual, np.broadcast_to(usual, variance.shape), effects.scale)

    def _effects(self, found: Blocks, spread: Floats, *, groups: Ints | None = None) -> Effects:
        table = self.table
        names, block = found
        family = Family(block, len(names), table.a, table.b, len(table.models), self.covariates, groups=groups)
        return Effects(
            family,
            names,
            block,
            spread,
            usual=spread**2,
            variance=np.tile(spread**2, (len(names), 1)),
            terms=np.zeros(len(family)),
            scale=np.ones(family.blank + 1),
        )


class _FamilyDamping:
    def __init__(self) -> None:
        self.usual = Damping()
        self.variance = Damping()
        self.scale = Damping()

    def move(self, effects: Effects, learned: _Learned) -> None:
        effects.usual = self.usual.toward(effects.usual, learned.usual)
        effects.variance = self.variance.toward(effects.variance, learned.variance)
        effects.scale = self.scale.toward(effects.scale, learned.scale)


def _learn_scale(people: Effects, diagonal: Floats) -> Floats:
    """Sum up, model by model, what everyone's votes say about how far tastes for it spread."""
    family = people.family
    prior = people.prior()
    variance = (people.usual[0] * people.scale)[: family.models]
    settled = people.variance[family.block, 0] * diagonal
    squares = people.terms**2 / np.where(prior > 0, prior, 1)
    weight = people.repeats[family.block, 0]

    def sum_by_model(by_slot: Floats) -> Floats:
        return np.bincount(family.column, weight * by_slot, family.blank)[: family.models].astype(np.float64)

    first = sum_by_model(settled) / variance
    second = sum_by_model(settled**2) / variance**2
    pull = sum_by_model(squares) / variance
    scale = np.ones_like(people.scale)
    scale[: family.models] = variances.learn_model_scales(Evidence.at(variance, first, second, pull))
    return scale
