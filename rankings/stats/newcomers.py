"""Predict a person's ranking from their own prompts, as far as that works for the people who have voted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from rankings.stats.figures import NewcomerTrust, Ranking
from rankings.stats.pooling import PooledFit, fit_pooled
from rankings.stats.posterior import Belief
from rankings.stats.prediction import log_loss
from rankings.stats.ranking import rank_one
from rankings.stats.table import Floats, Ints, VoteTable

FOLDS = 5
LEAST_PEOPLE = 8
MOST_VOTES = 40_000  # Cross-validation samples people down to about this many votes.
MOST_VOTES_EACH = 200
NEEDED_Z = 1.64  # A clue is used only when it helps held-out people by this many standard errors.
# The style regression learns from rankings that are already shrunk toward the team, so it may need stretching.
LARGEST_WEIGHTS = np.array([1.0, 3.0])


@dataclass(frozen=True)
class OwnPrompts:
    """One item for each prompt that a person wrote. Either list may be empty."""

    topics: Sequence[str | None] = ()
    styles: Sequence[Sequence[float]] = ()  # Any numbers that describe the writing, the same for everyone.


def cross_validate(fit: PooledFit, prompts: Mapping[str, OwnPrompts]) -> NewcomerTrust:
    """Treat each fifth of the voters as newcomers. A voter without `prompts` is known by the topics they voted on."""
    table = _sample(fit.table)
    voters = np.unique(table.voter)
    has_clues = fit.topics.names or any(own.styles for own in prompts.values())
    if len(voters) < LEAST_PEOPLE or not has_clues:
        return NewcomerTrust()
    rows = table.rows_by_voter()
    start = fit.warm_start()
    clues = np.zeros((len(table), 3))
    for fold in range(FOLDS):
        held_out = voters[fold::FOLDS]
        other_votes = table.select(~np.isin(table.voter, held_out))
        rest = NewcomerPredictor(fit_pooled(other_votes, warm_start=start), prompts)
        for voter in held_out:
            own_rows = rows[voter]
            own = prompts.get(table.voters[voter]) or _voted_topics(table, own_rows)
            logits = np.column_stack([rest.team, *rest.shifts(own)])
            clues[own_rows] = logits[table.a[own_rows]] - logits[table.b[own_rows]]
    weights, errors = _regress(clues, table.score, table.voter)
    helps = weights[1:] > NEEDED_Z * errors[1:]
    used = np.where(helps, np.minimum(weights[1:], LARGEST_WEIGHTS), 0)
    loss_of_team = log_loss(expit(clues[:, 0]), table.score)
    loss_with_clues = log_loss(expit(clues @ [1, *used]), table.score)
    gain = loss_of_team - loss_with_clues
    topic_weight, style_weight = (used * (gain > 0)).tolist()
    return NewcomerTrust(topic_weight, style_weight, len(voters), max(gain, 0.0))


class NewcomerPredictor:
    """`prompts` holds what the people who have voted wrote, from which the effect of writing style is learned."""

    def __init__(self, fit: PooledFit, prompts: Mapping[str, OwnPrompts]) -> None:
        self.fit = fit
        self.team = fit.team().mean
        self._style = self._learn_style(prompts)

    def ranking(self, own: OwnPrompts, trust: NewcomerTrust, group: str = "") -> Ranking:
        """With no trust this is the ranking of their group, or the team's, with intervals as wide as people differ."""
        topics = self.fit.topics
        group = group if group in self.fit.groups else ""
        start = self.fit.stranger(group)
        by_topic, by_style = self.shifts(own, group)
        mean = start.mean + trust.topic_weight * by_topic + trust.style_weight * by_style
        from_mix = (self._mix(own, group) - topics.team_mix) ** 2 @ topics.variance
        from_distrust = ((1 - trust.topic_weight) * by_topic) ** 2
        covariance = start.covariance + np.diag(from_mix + from_distrust)
        return rank_one(self.fit, Belief(mean, covariance), np.zeros(len(mean), np.intp))

    def shifts(self, own: OwnPrompts, group: str = "") -> tuple[Floats, Floats]:
        """How a person's topics, and their writing, would move each model's logit from their group's or the team's."""
        topics = self.fit.topics
        by_topic = (self._mix(own, group) - self.fit.topic_mix(group)) @ topics.effect
        if self._style is None or not own.styles:
            return by_topic, np.zeros_like(by_topic)
        centre, scale, slopes = self._style
        standardised = (np.mean(own.styles, axis=0) - centre) / scale
        return by_topic, standardised.clip(-3, 3) @ slopes

    def _mix(self, own: OwnPrompts, group: str) -> Floats:
        topics = self.fit.topics
        index = {name: number for number, name in enumerate(topics.names)}
        known = np.array([index[topic] for topic in own.topics if topic in index], np.intp)
        counts = np.bincount(known, minlength=len(topics.team_mix))
        return topics.mix_of(counts.astype(np.float64), self.fit.topic_mix(group))

    def _learn_style(self, prompts: Mapping[str, OwnPrompts]) -> tuple[Floats, Floats, Floats] | None:
        """Ridge regression of what topics leave unexplained in people's rankings on their average prompt style."""
        fit = self.fit
        known = {name: np.mean(own.styles, axis=0) for name, own in prompts.items() if own.styles}
        voters = [at for at, name in enumerate(fit.table.voters) if name in known and fit.votes_by_voter[at]]
        if len(voters) < LEAST_PEOPLE // 2:
            return None
        styles = np.array([known[fit.table.voters[voter]] for voter in voters])
        centre = styles.mean(axis=0)
        scale = styles.std(axis=0) + 1e-6
        styles = (styles - centre) / scale
        ridge = styles.T @ styles + len(centre) * np.eye(len(centre))
        slopes = np.linalg.solve(ridge, styles.T @ fit.personal_shifts()[voters])
        return centre, scale, slopes


def _voted_topics(table: VoteTable, rows: Ints) -> OwnPrompts:
    return OwnPrompts([table.topics[topic] for topic in table.topic[rows].tolist() if topic >= 0])


def _sample(table: VoteTable) -> VoteTable:
    random = np.random.default_rng(0)
    rows = []
    for own in table.rows_by_voter():
        if len(own) > MOST_VOTES_EACH:
            rows.append(random.choice(own, MOST_VOTES_EACH, replace=False))
        elif len(own):
            rows.append(own)
    if not rows:
        return table
    order = random.permutation(len(rows))
    running_total = np.cumsum([len(rows[person]) for person in order])
    kept = order[running_total <= MOST_VOTES]
    return table.select(np.concatenate([rows[person] for person in kept]))


def _regress(clues: Floats, score: Floats, voter: Ints) -> tuple[Floats, Floats]:
    """Logistic weights, with standard errors that treat each person, not each vote, as one observation."""
    weights = np.zeros(clues.shape[1])
    for _ in range(10):
        chance = expit(clues @ weights)
        coin_variance = chance * (1 - chance)
        curvature = clues.T @ (clues * coin_variance[:, None])
        inverse = np.linalg.inv(curvature + np.eye(len(weights)))
        weights += inverse @ (clues.T @ (score - chance) - weights)
    by_person = np.column_stack([np.bincount(voter, clue * (score - chance)) for clue in clues.T])
    errors = np.sqrt(((by_person @ inverse) ** 2).sum(axis=0))
    return weights, errors
