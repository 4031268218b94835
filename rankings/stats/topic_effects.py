"""How models differ by topic, and which topics each person works on."""

from dataclasses import dataclass

import numpy as np

from rankings.stats.fitting import Fitting
from rankings.stats.table import Floats


@dataclass(frozen=True, eq=False)
class TopicEffects:
    """The arrays have one more topic than `names`: the last is for votes without one, and has no effect."""

    names: tuple[str, ...]
    effect: Floats  # (topics, models) in centred logits.
    variance: Floats  # (topics, models)
    mix: Floats  # (voters, topics) shares.
    team_mix: Floats
    mix_prior: float  # How many prompts' worth of the team's mix go into each person's.

    def mix_of(self, counts: Floats, usual_mix: Floats) -> Floats:
        return _shrink(counts, usual_mix, self.mix_prior)


def topic_effects(fitting: Fitting, centring: Floats) -> TopicEffects:
    table = fitting.table
    size = len(fitting.table.models)
    if "topics" not in fitting.effects:
        return TopicEffects(
            names=(),
            effect=np.zeros((1, size)),
            variance=np.zeros((1, size)),
            mix=np.ones((len(table.voters), 1)),
            team_mix=np.ones(1),
            mix_prior=1,
        )
    topics = fitting.effects["topics"]
    terms, doubt = fitting.by_block("topics")
    width = len(terms) + 1
    effect = np.vstack([terms @ centring.T, np.zeros(size)])
    variance = np.vstack([doubt, np.zeros(size)])

    cells = table.voter * width + topics.block % width
    shape = (len(table.voters), width)
    counts = np.bincount(cells, minlength=shape[0] * width).reshape(shape).astype(np.float64)
    # A topic with long tasks is dealt less often, but is no smaller a part of anyone's work.
    fair_counts = np.bincount(cells, table.fair_weights(), counts.size).reshape(shape).astype(np.float64)
    has_voted = counts.any(axis=1)
    active = counts[has_voted]
    team_mix = (fair_counts[has_voted] / active.sum(axis=1, keepdims=True)).sum(axis=0)
    mix_prior = _mix_prior(active)
    mix = _shrink(fair_counts, team_mix / team_mix.sum(), mix_prior)
    names = tuple(map(str, topics.names))
    return TopicEffects(names, effect, variance, mix, team_mix=mix[has_voted].mean(axis=0), mix_prior=mix_prior)


def _shrink(counts: Floats, team_mix: Floats, prior: float) -> Floats:
    return (counts + prior * team_mix) / (counts.sum(axis=-1, keepdims=True) + prior)


def _mix_prior(counts: Floats) -> float:
    """A Dirichlet concentration by moments: where prompts are dealt at random, a person's mix is the team's."""
    totals = counts.sum(axis=1)
    overall = counts.sum(axis=0) / totals.sum()
    by_chance = overall @ overall
    several = totals > 1
    if several.sum() < 2 or by_chance > 1 - 1e-9:
        return 1.0
    # How often two of one person's votes share a topic.
    matching_pairs = (counts * (counts - 1)).sum(axis=1)[several]
    alike = (matching_pairs / (totals[several] - 1)).sum() / totals[several].sum()
    loyalty = float(np.clip((alike - by_chance) / (1 - by_chance), 1e-3, 0.9))
    return 1 / loyalty - 1
