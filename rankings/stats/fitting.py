"""Fit the pooled model: alternate a Newton step on the terms with an update of their variances."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rankings.stats import variances
from rankings.stats.design import AGREEMENT, make_design, style_gaps
from rankings.stats.elimination import Elimination, eliminate
from rankings.stats.families import Family
from rankings.stats.newton import Objective, Point, Problem
from rankings.stats.table import Bools, Floats, Ints, VoteTable
from rankings.stats.variances import Evidence

MOST_PASSES = 40
TOLERANCE = 0.01  # In any vote's logit: under one rating point for each of its models.
VARIANCE_TOLERANCE = 0.02
PATIENT_PASSES = 6
PEOPLE_PER_STRAGGLER = 400
MOST_TOPICS = 100
MOST_LONE_PROMPTS = 5000


@dataclass(eq=False)
class Effects:
    """One family as fitted so far."""

    family: Family
    names: Sequence[Hashable]  # Of its blocks.
    block: Ints  # Of each vote, or -1.
    spread: Floats  # (groups,) assumed before any vote.
    usual: Floats  # (groups,) learned variances.
    variance: Floats  # (blocks, groups), which differ from the usual ones for people who are outliers.
    terms: Floats  # By slot.
    scale: Floats  # By shared column, on those variances. It is 1, unless some models divide people more than others.

    def prior(self) -> Floats:
        """Each slot's variance."""
        return self.family.by_slot(self.variance) * self.scale[self.family.column]

    @cached_property
    def repeats(self) -> Floats:
        """(blocks, groups): the share of looks at a block's terms that are not first looks.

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
    """The state of one fit. The families are "people" and, where the votes call for them, "topics" and "answers"."""

    def __init__(self, table: VoteTable) -> None:
        self.table = table
        gaps = style_gaps(table)
        self.design = make_design(table, gaps)
        self.covariates = self.design.covariates(table.a, table.b, gaps)
        self.effects = {"people": self._effects(table.voters, table.voter, variances.PERSONAL_SPREAD, personal=True)}
        topics = _common_topics(table)
        if topics is not None:
            self.effects["topics"] = self._effects(*topics, np.array([variances.TOPIC_SPREAD]))
        prompts = _shared_prompts(table)
        if prompts is not None:
            self.effects["answers"] = self._effects(*prompts, np.array([variances.LUCK_SPREAD]))
        self.problem = Problem([effects.family for effects in self.effects.values()], table.score)
        self.ties = int(np.count_nonzero(table.score == 0.5))

        size = len(table.models)
        self.shared = np.concatenate([self.design.consensus, np.zeros(self.design.width + 1)])
        covariates = variances.SHARED_SPREAD[: self.design.width] ** 2
        models = np.full(size, self.design.team_variance)
        self.shared_variance = np.concatenate([models, covariates, [0]])

    def run(self, *, warm: bool = False) -> None:
        own_terms = [effects.terms for effects in self.effects.values()]
        point = Point(self.problem, np.concatenate([self.shared, *own_terms]))
        if warm:  # Recover each vote's doubt before moving, or the first step would undo the saved fit.
            self._factor(point)
            point = self._with_doubt(point)
        damping = {name: _FamilyDamping() for name in self.effects}
        for passes in range(1, MOST_PASSES + 1):
            self._factor(point)
            before = point
            point = self.objective.descend(before)
            self.passes = passes
            self.logits = point.logits
            self.shared, *owns = self.problem.split(point.terms)
            for effects, own in zip(self.effects.values(), owns, strict=True):
                effects.terms = own
            learned = {name: self._learn(name) for name in self.effects}
            drift = max(_drift(effects.usual, learned[name].usual) for name, effects in self.effects.items())
            moved = self._movement(np.abs(point.logits - before.logits), passes)
            is_still = moved < TOLERANCE and drift < VARIANCE_TOLERANCE
            may_stop = warm or passes > 1
            if (is_still and may_stop) or passes == MOST_PASSES:
                return
            point = self._with_doubt(point)
            for name, effects in self.effects.items():
                damping[name].move(effects, learned[name])

    def blurred_topics(self) -> Elimination:
        """The topics' elimination, with each variance widened by the terms of the prompts and people in that topic.

        A topic is seen through a limited number of those, and they blur it however many votes it has.
        """
        topics = self.effects["topics"]
        shares = self._concentration
        blur = sum(self.effects[name].usual[0] * share[:, None] for name, share in shares.items())
        widened = topics.family.by_slot(topics.variance + blur)
        curvature = self.eliminations["people"].shared_curvature
        return eliminate(topics.family, self.objective.weight, widened, self.shared_variance, curvature)

    @cached_property
    def _concentration(self) -> dict[str, Floats]:
        topics = self.effects["topics"]
        return {name: _concentration(topics, each) for name, each in self.effects.items() if each is not topics}

    def _movement(self, by_vote: Floats, passes: int) -> float:
        """A crowd always has someone on the edge of being an outlier, who creeps for many passes and need not end."""
        by_person = np.zeros(len(self.table.voters) + 1)
        np.maximum.at(by_person, self.table.voter, by_vote)
        stragglers = len(self.table.voters) // PEOPLE_PER_STRAGGLER if passes >= PATIENT_PASSES else 0
        return float(np.sort(by_person)[-1 - stragglers])

    def _factor(self, point: Point) -> None:
        self.dispersion = variances.dispersion(self.ties, float(point.coin_variance.sum()))
        own_priors = [effects.prior() for effects in self.effects.values()]
        prior = np.concatenate([self.shared_variance, *own_priors])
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
        cells = family.block * variance.shape[1] + family.group
        scale = effects.scale[family.column]
        squares = np.bincount(cells, effects.terms**2 / scale, variance.size).reshape(variance.shape)
        pull = squares / variance**2
        elimination = self.blurred_topics() if name == "topics" else self.eliminations[name]
        first, second, diagonal = elimination.traces(scale)
        if family.personal:
            agreement_terms = effects.terms * (family.group == 1 + AGREEMENT)
            opposed = -np.sign(np.bincount(family.block, agreement_terms, family.count))
            evidence = Evidence.at(variance, first, second, pull)
            usual, own = variances.learn_personal_variances(
                evidence, effects.usual, effects.spread, effects.repeats, opposed
            )
            return _Learned(usual, own, _learn_scale(effects, diagonal))
        weight = effects.repeats.T
        evidence = Evidence.at(effects.usual, weight @ first, weight @ second, weight @ pull)
        usual = variances.learn_variance(evidence, effects.usual, effects.spread)
        return _Learned(usual, np.broadcast_to(usual, variance.shape), effects.scale)

    def _effects(self, names: Sequence[Hashable], block: Ints, spread: Floats, *, personal: bool = False) -> Effects:
        table = self.table
        family = Family(block, len(names), table.a, table.b, len(table.models), self.covariates, personal=personal)
        spread = spread[: 1 + self.design.width]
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


class _Damping:
    """Variances that explain the same votes overshoot together, so each one's stride halves when it turns back."""

    def __init__(self) -> None:
        self.stride: Floats | float = 1.0
        self.last: Floats | float = 0.0

    def toward(self, current: Floats, target: Floats) -> Floats:
        step = np.log(target / current)
        turned = (step * self.last < 0) & (np.abs(step) > np.abs(self.last) / 2)
        self.stride = np.where(turned, self.stride / 2, np.minimum(self.stride * 1.2, 1))
        self.last = step
        return current * np.exp(self.stride * step)


class _FamilyDamping:
    def __init__(self) -> None:
        self.usual = _Damping()
        self.variance = _Damping()
        self.scale = _Damping()

    def move(self, effects: Effects, learned: _Learned) -> None:
        effects.usual = self.usual.toward(effects.usual, learned.usual)
        effects.variance = self.variance.toward(effects.variance, learned.variance)
        effects.scale = self.scale.toward(effects.scale, learned.scale)


def _drift(current: Floats, target: Floats) -> float:
    """The largest change in a log variance."""
    return float(np.abs(np.log(target / current)).max())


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


def _common_topics(table: VoteTable) -> tuple[list[Hashable], Ints] | None:
    """The topics with most votes. A single topic says nothing that the team's terms do not."""
    votes = np.bincount(table.topic[table.topic >= 0], minlength=len(table.topics))
    least = np.sort(votes)[-MOST_TOPICS - 1] if len(votes) > MOST_TOPICS else 0
    kept = votes > least
    kinds = kept.sum() + (table.topic < 0).any()  # Votes without a topic are one more kind.
    return _keep(table.topics, table.topic, kept) if kinds > 1 else None


def _shared_prompts(table: VoteTable) -> tuple[list[Hashable], Ints] | None:
    """An answer's luck can be told from chance only where a prompt has several votes."""
    votes = np.bincount(table.prompt[table.prompt >= 0], minlength=len(table.prompts))
    if not (votes > 1).any():
        return None
    lone_prompts = np.count_nonzero(votes == 1)
    least_votes = 2 if lone_prompts > MOST_LONE_PROMPTS else 1
    return _keep(table.prompts, table.prompt, votes >= least_votes)


def _keep(names: Sequence[Hashable], block: Ints, kept: Bools) -> tuple[list[Hashable], Ints]:
    numbers = np.where(kept, np.cumsum(kept) - 1, -1)
    renumbered = np.append(numbers, -1)
    kept_names = [names[index] for index in np.flatnonzero(kept).tolist()]
    return kept_names, renumbered[block]


def _concentration(topics: Effects, other: Effects) -> Floats:
    """For each topic, the share of the other family's variance that does not average out against the other topics."""
    topic = topics.block
    block = other.block
    blocks = other.family.count
    both = (topic >= 0) & (block >= 0)
    keys, votes = np.unique(topic[both] * blocks + block[both], return_counts=True)
    topic_of_key, block_of_key = np.divmod(keys, blocks)
    within = votes / np.bincount(topic[topic >= 0])[topic_of_key]
    overall = np.bincount(block[both], minlength=blocks)[block_of_key] / max(both.sum(), 1)
    shares = np.bincount(topic_of_key, within * (within - overall), topics.family.count)
    return np.maximum(shares, 0.0)
