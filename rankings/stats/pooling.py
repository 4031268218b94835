"""The pooled model: one Bradley-Terry fit in which people start from their group, and groups from the team."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from rankings.stats import warm_start as warm
from rankings.stats.design import AGREEMENT
from rankings.stats.fitting import MOST_PASSES, Fitting
from rankings.stats.length_effects import LengthEffects, length_effects
from rankings.stats.posterior import Belief, Posterior
from rankings.stats.scale import BASE_RATING, POINTS_PER_LOGIT
from rankings.stats.table import Bools, Floats, Ints, VoteTable
from rankings.stats.topic_effects import TopicEffects, topic_effects
from rankings.stats.wins import groups_that_met, win_matrix

_THREADS = ThreadpoolController()


class PooledFit:
    """A fitted model. Its beliefs are in logits over `table.models`, centred on the models that have votes."""

    def __init__(self, fitting: Fitting, everyone: "PooledFit | None" = None, excluded: Collection[str] = ()) -> None:
        self.fitting = fitting
        self.table = fitting.table  # The votes that count for the team.
        self.votes_by_voter: Ints = np.bincount(self.table.voter, minlength=len(self.table.voters))
        self.rated: Bools = self.table.votes_by_model() > 0
        self.excluded = frozenset(excluded)
        self.everyone = everyone  # The fit to all votes, which ranks the excluded voters. None if there are none.
        self.posterior = Posterior(fitting)

    @property
    def has_style(self) -> bool:
        return bool(self.fitting.design.style_spread.size)

    @property
    def groups(self) -> tuple[str, ...]:
        """The groups of people that have terms, and so a ranking."""
        return self.fitting.groups.names

    @cached_property
    def topics(self) -> TopicEffects:
        return topic_effects(self.fitting, self.centring)

    @cached_property
    def lengths(self) -> LengthEffects:
        return length_effects(self.fitting, self.centring)

    @cached_property
    def centring(self) -> Floats:
        return np.eye(len(self.rated)) - self.rated / max(self.rated.sum(), 1)

    @cached_property
    def model_group(self) -> Ints:
        """For each model, its group of models that met, largest first; -1 if it has no votes."""
        table = self.table
        group = np.full(len(self.rated), -1)
        wins = win_matrix(table.a, table.b, table.score, len(group))
        for number, models in enumerate(groups_that_met(wins)):
            group[models] = number
        return np.where(self.rated, group, -1)

    def sources(self, voters: Collection[str] | None = None) -> Iterator[tuple["PooledFit", Bools]]:
        """The fits that rank these voters (by default all), each with a mask of the voters that it is for."""
        chosen = set(self.table.voters if voters is None else voters)
        outside = chosen & self.excluded if self.everyone else set()
        for source, names in ((self, chosen - outside), (self.everyone, outside)):
            if source and names:
                yield source, np.array([voter in names for voter in self.table.voters], bool)

    def warm_start(self) -> dict[str, Any]:
        """JSON that makes the next fit to nearly the same votes quicker."""
        return warm.save(self.fitting)

    def team(self, *, group: str = "", style_controlled: bool = False) -> Belief:
        """The average of the rankings of everyone who has voted, or of those in one of `groups`."""
        belief = self.posterior.team(self.readout(style_controlled), self.group_number(group))
        mean = belief.mean + self.topic_mix(group) @ self.topics.effect
        return self._on_all_lengths(Belief(mean, belief.covariance))

    def stranger(self, group: str = "") -> Belief:
        """Someone of whom nothing is known, or only that they are in one of `groups`."""
        covariance = self.posterior.stranger_covariance(self.readout(False), self.group_number(group))
        return Belief(self.team(group=group).mean, covariance + self._length_covariance)

    def topic_mix(self, group: str = "") -> Floats:
        if not group:
            return self.topics.team_mix
        return self.topics.mix[self.posterior.voters_of(self.group_number(group))].mean(axis=0)

    def group_number(self, group: str) -> int | None:
        if group and group not in self.groups:
            raise ValueError(f"The group {group!r} has no ranking of its own.")
        return self.groups.index(group) if group else None

    def people(self, wanted: Bools | None = None, *, style_controlled: bool = False) -> Iterator[tuple[Ints, Belief]]:
        """Voters' numbers and their stacked beliefs, a batch at a time so that memory stays bounded."""
        for voters, belief in self.posterior.people(self.readout(style_controlled), wanted):
            yield voters, self._on_own_work(voters, belief)

    def ratings_from(self, voters: Ints, terms: Belief) -> Belief:
        """As `people` gives them, from these voters' beliefs about every term."""
        readout = self.readout(False)
        return self._on_own_work(voters, Belief(terms.mean @ readout.T, readout @ terms.covariance @ readout.T))

    def personal_shifts(self) -> Floats:
        """(voters, models): how each person's own taste moves their ranking, apart from their topics."""
        people = self.fitting.effects["people"]
        return people.family.dense(people.terms) @ self.readout(False).T

    def draws(self, count: int = 1000, *, seed: int = 0, models: Ints | slice = slice(None)) -> Floats:
        """Joint posterior ratings: (count, table.voters, models). Look at `rated` before trusting a model."""
        random = np.random.default_rng(seed)
        logits = self.posterior.draws(self.readout(False)[models], count, random)
        centring = self.centring[models][:, models]
        if self.topics.names:
            logits += (self.topics.mix @ self.topics.effect)[:, models]
            doubt = np.sqrt(self._topic_doubt[:, models]) * random.standard_normal(logits.shape)
            logits += doubt @ centring.T
        if "lengths" in self.fitting.effects:
            doubt = np.sqrt(self.lengths.doubt[models]) * random.standard_normal((count, 1, len(centring)))
            logits += self.lengths.shift[models] + doubt @ centring.T
        return BASE_RATING + POINTS_PER_LOGIT * logits

    @cached_property
    def _topic_doubt(self) -> Floats:
        """(voters, models) variance from an unusual mix of topics, less what a person's own votes have settled."""
        topics = self.topics
        from_mix = (topics.mix - topics.team_mix) ** 2 @ topics.variance
        return from_mix * self.posterior.unsettled() ** 2

    @cached_property
    def _length_covariance(self) -> Floats:
        return self.centring * self.lengths.doubt @ self.centring.T

    def _on_own_work(self, voters: Ints, belief: Belief) -> Belief:
        """On each voter's mix of topics. It may change `belief`."""
        if self.topics.names:
            diagonal = np.arange(len(self.rated))
            belief.mean[:] += self.topics.mix[voters] @ self.topics.effect
            belief.covariance[:, diagonal, diagonal] += self._topic_doubt[voters]
        return self._on_all_lengths(belief)

    def _on_all_lengths(self, belief: Belief) -> Belief:
        if "lengths" not in self.fitting.effects:
            return belief
        return Belief(belief.mean + self.lengths.shift, belief.covariance + self._length_covariance)

    def readout(self, style_controlled: bool) -> Floats:
        """(models, shared columns): from a person's terms to their ranking. Side bias is never part of it."""
        design = self.fitting.design
        by_covariate = np.zeros((len(self.rated), design.width + 1))
        by_covariate[:, AGREEMENT] = design.consensus
        if not style_controlled:
            by_covariate[:, design.style] = design.model_style
        if design.judge:
            for_style = design.model_style @ design.judge.by_style if style_controlled else 0
            by_covariate[:, design.width - 1] = design.judge.by_model - for_style
        return self.centring @ np.hstack([np.eye(len(self.rated)), by_covariate])


def fit_pooled(
    table: VoteTable,
    *,
    excluded: Collection[str] = (),
    warm_start: Mapping[str, Any] | None = None,
    most_passes: int = MOST_PASSES,
) -> PooledFit:
    """Fit the model. Voters in `excluded` have no effect on anyone else's result, but are still ranked themselves."""
    is_excluded = np.array([voter in excluded for voter in table.voters], bool)
    left_out = is_excluded[table.voter]
    everyone = fit_pooled(table, warm_start=warm_start, most_passes=most_passes) if left_out.any() else None
    fitting = Fitting(table.select(~left_out) if everyone else table)
    if warm_start:
        warm.restore(fitting, warm_start)
    with _THREADS.limit(limits=1):  # The matrices are small, so further threads would only spin.
        fitting.run(warm=bool(warm_start), most_passes=most_passes)
    return PooledFit(fitting, everyone, excluded)
