"""Learn how far each family of terms spreads, and which people lie far outside that spread.

Around the current fit, a block's votes act like `count` direct measurements of its terms, each with error variance
`noise`, whose squares sum to `squares`. That stand-in has the same slope and expected curvature in the variance as the
marginal likelihood, and is cheap enough to maximise outright, so a fit needs few passes over the votes.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, log_ndtr, softmax

from rankings.stats.design import AGREEMENT
from rankings.stats.table import Floats, Ints

# Weak priors, in logits. Each is the spread assumed until the votes say otherwise.
TOPIC_SPREAD = 0.3
LUCK_SPREAD = 0.5
LENGTH_SPREAD = 0.25
# For a person: taste in models, side, agreement with the consensus, length, headings, lists, bold, code, and the judge.
PERSONAL_SPREAD = np.array([0.4, 0.15, 0.15, 0.4, 0.1, 0.1, 0.1, 0.1, 0.05])
# For a group, which has terms for models and style only.
GROUP_SPREAD = np.array([0.4, 0, 0, 0.2, 0.05, 0.05, 0.05, 0.05, 0])
ALIKE_STUDIES = 0.25  # In this share of studies, groups do not differ in one kind of term, or lengths do not matter.
# For the whole team, on the same covariates. Its agreement with itself is no free term.
SHARED_SPREAD = np.array([0.3, 0, 0.6, 0.2, 0.2, 0.2, 0.2, 1.5])
# On each personal count, this share of people is expected to be outliers, with this much more variance.
OUTLIER_SHARE = np.array([0.05, 0.05, 0.2, 0.1, 0.05, 0.05, 0.05, 0.05, 0.05])
OUTLIER_VARIANCE = np.array([1.0, 2.0, 4.0, 4.0, 0.5, 0.5, 0.5, 0.5, 0.05])
# Where groups have terms, they carry much of what sets people apart. These then replace the figures above.
TASTE_SPREAD_WITHIN_GROUPS = 0.25
OPPOSED_SHARE_WITHIN_GROUPS = 0.05
# In this share of studies some models divide people: this share of the models, by one of these further variances.
DIVIDED_STUDIES = 0.5
DIVIDING_SHARE = 0.25
DIVIDING_VARIANCE = np.array([0.25, 0.5, 1.0, 2.0])
ORDINARY_SPREADS = np.geomspace(0.05, 3, 30)
SPREAD_RATIOS = np.geomspace(0.05, 10, 40)  # To the spread assumed. The first stands for none.
LEAST_DISPERSION = 0.3


@dataclass(frozen=True, eq=False)
class PersonalPrior:
    """Each by kind of term."""

    spread: Floats
    outlier_share: Floats
    outlier_variance: Floats

    @classmethod
    def for_study(cls, kinds: Ints, *, has_groups: bool) -> Self:
        prior = cls(PERSONAL_SPREAD[kinds], OUTLIER_SHARE[kinds], OUTLIER_VARIANCE[kinds])
        if has_groups:
            prior.spread[0] = TASTE_SPREAD_WITHIN_GROUPS
            prior.outlier_share[1 + AGREEMENT] = OPPOSED_SHARE_WITHIN_GROUPS
        return prior


@dataclass(frozen=True, eq=False)
class Evidence:
    """All (blocks, kinds)."""

    count: Floats
    noise: Floats
    squares: Floats

    @classmethod
    def at(cls, variance: Floats, first: Floats, second: Floats, pull: Floats) -> Self:
        """From the traces of the marginal precision and of its square, and the sum of (term / variance) squared."""
        informed = first > 1e-9
        total = np.where(informed, first / np.maximum(second, 1e-30), variance + 1)
        noise = np.maximum(total - variance, 1e-3 * variance)
        return cls(informed * first * total, noise, informed * pull * total**2)

    def score(self, variance: Floats, extra: Floats | float = 0.0, weight: Floats | float = 1.0) -> Floats:
        """Slope and expected curvature in the log of each kind's variance: (2, kinds)."""
        total = variance + extra + self.noise
        share = variance / total
        weighted = weight * share / 2
        slope = weighted * (self.squares / total - self.count)
        curvature = weighted * share * self.count
        return np.array([slope.sum(axis=0), curvature.sum(axis=0)])


def learn_variance(evidence: Evidence, start: Floats, spread: Floats) -> Floats:
    variance = start
    for _ in range(6):
        variance = _improve(variance, evidence.score(variance), spread)
    return variance


def learn_variance_that_may_vanish(evidence: Evidence, spread: Floats) -> Floats:
    """For a family of few blocks, whose variance stays in doubt. `evidence` is by kind, summed over the blocks.

    Gives the single variance that shrinks the terms as much as all that are possible do on average.
    """
    prior = np.log(softmax(2 * (np.log(SPREAD_RATIOS) - SPREAD_RATIOS)) * (1 - ALIKE_STUDIES))
    prior[0] = np.log(ALIKE_STUDIES)
    variance = np.outer(SPREAD_RATIOS, spread) ** 2
    total = variance + evidence.noise
    fit = -(evidence.count * np.log(total) + evidence.squares / total) / 2
    weight = softmax(fit + prior[:, None], axis=0) / total
    return (weight * variance).sum(axis=0) / weight.sum(axis=0)


def learn_personal_variances(
    evidence: Evidence, start: Floats, assumed: PersonalPrior, weight: Floats, opposed: Floats
) -> tuple[Floats, Floats]:
    """The usual variances, and each person's own. `opposed` is 1 for who leans against the consensus, else -1.

    People are a mixture of ordinary ones and outliers, since one shared variance would flatten a lone dissenter. Each
    person gets the single variance that shrinks their terms as much as the mixture does on average.
    """
    usual = start
    extra = assumed.outlier_variance
    share = assumed.outlier_share
    prior = np.tile(np.log(share / (1 - share)), (len(opposed), 1))
    # Outliers ignore or oppose the consensus; they do not follow it threefold. So that tail is a half normal.
    at = 1 + AGREEMENT
    noise = evidence.noise[:, at]
    squares = evidence.squares[:, at]
    evident_lean = opposed * np.sqrt(squares / noise * extra[at] / (extra[at] + noise))
    prior[:, at] += np.log(2) + log_ndtr(evident_lean)
    for _ in range(4):
        chance = _outlier_chance(evidence, usual, extra, prior)
        from_ordinary = evidence.score(usual, 0, weight * (1 - chance))
        from_outliers = evidence.score(usual, extra, weight * chance)
        usual = _improve(usual, from_ordinary + from_outliers, assumed.spread)
    chance = _outlier_chance(evidence, usual, extra, prior)
    near = (1 - chance) / (usual + evidence.noise)
    far = chance / (usual + extra + evidence.noise)
    return usual, usual + extra * far / (near + far)


def learn_model_scales(evidence: Evidence) -> Floats:
    """How far tastes for each model spread, as a multiple of the average variance. `evidence` is by model.

    Two camps may disagree on two models and agree on the rest, which one variance for all models would shrink away.
    So models are a mixture of ordinary and dividing ones, averaged over a grid of both variances and over there being
    no dividing model at all. Each gets the single variance that shrinks its terms as much as that does.
    """
    informed = evidence.count > 0
    if not informed.any():
        return np.ones(len(informed))
    count = evidence.count[informed]
    noise = evidence.noise[informed]
    squares = evidence.squares[informed]
    extra = np.append(0, DIVIDING_VARIANCE)
    total = ORDINARY_SPREADS[:, None, None] ** 2 + extra[:, None] + noise  # (spreads, extras, models)
    fit = -(count * np.log(total) + squares / total) / 2
    ordinary = fit[:, :1] + np.log1p(-DIVIDING_SHARE)
    dividing = fit + np.log(DIVIDING_SHARE)
    ratio = ORDINARY_SPREADS[:, None] / PERSONAL_SPREAD[0]
    prior = np.log(np.where(extra, DIVIDED_STUDIES / len(DIVIDING_VARIANCE), 1 - DIVIDED_STUDIES))
    likelihood = np.logaddexp(ordinary, dividing).sum(axis=2)
    spread_prior = 2 * (np.log(ratio) - ratio)
    weight = softmax(likelihood + prior + spread_prior)
    chance = expit(dividing - ordinary)
    precision = (1 - chance) / total[:, :1] + chance / total
    variance = 1 / np.tensordot(weight, precision) - noise
    scale = np.ones(len(informed))
    scale[informed] = variance / variance.mean()
    return scale


def dispersion(ties: int, coin_variance: float) -> float:
    """Votes' variance as a share of coin flips': a score of one half takes exactly a quarter off p (1 - p)."""
    return max(LEAST_DISPERSION, 1 - ties / 4 / (coin_variance + 2))


def _outlier_chance(evidence: Evidence, usual: Floats, extra: Floats, prior_log_odds: Floats) -> Floats:
    near = usual + evidence.noise
    far = usual + extra + evidence.noise
    log_ratio = (evidence.count * np.log(near / far) + evidence.squares * (1 / near - 1 / far)) / 2
    return expit(prior_log_odds + log_ratio)


def _improve(variance: Floats, score: Floats, spread: Floats) -> Floats:
    """A cautious step of Fisher scoring on the log variance, under a gamma prior of shape 2 on its root."""
    slope, curvature = score
    ratio = np.sqrt(variance) / spread
    step = (slope + 1 - ratio) / (curvature + ratio / 2 + np.abs(slope))
    return variance * np.exp(step.clip(-1, 1))
