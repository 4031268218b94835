"""Does a person's taste really differ from the team's?

Two score tests ask whether their votes surprise the team's prediction: one for any pattern over models and style, one
for going against the consensus. Neither uses the person's fitted taste, so the learned variances cannot tilt them.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc, expit, ndtr

from rankings.stats.design import AGREEMENT, SIDE, voices
from rankings.stats.elimination import covariance_of
from rankings.stats.families import Chunk
from rankings.stats.pooling import PooledFit
from rankings.stats.table import Floats
from rankings.stats.variances import LEAST_DISPERSION

LEVEL = 0.03  # The nominal share of people with the team's exact taste who are said to differ.
LEAST_VOTES = 8
# A vote counts as at least this variable, or a single upset would convict someone.
LEAST_COIN_VARIANCE = 0.1
# The variances of the departures looked for: models, side (never), agreement (tested apart), length, formatting, judge.
SOUGHT = np.array([0.5, 0, 0, 0.5, 0.05, 0.05, 0.05, 0.05, 0])


def p_values(fit: PooledFit) -> Floats:
    """For each voter, the chance of so large a departure if their taste were the team's. 1 with too few votes."""
    family = fit.fitting.effects["people"].family
    result = np.ones(len(fit.table.voters))
    if np.count_nonzero(fit.votes_by_voter) < 2:
        return result
    sought = SOUGHT[fit.fitting.design.slot_kinds][family.kind] * family.real
    for chunk, score, covariance in _departures(fit):
        prior = chunk.view(sought)
        at = chunk.models + AGREEMENT
        variance = np.diagonal(covariance, axis1=1, axis2=2)
        scale = np.sqrt(prior / (1 + prior * variance))
        squares = ((scale * score) ** 2).sum(axis=1)
        scaled_covariance = covariance * scale[:, :, None] * scale[:, None, :]
        pattern = _quadratic_tail(squares, scaled_covariance)
        opposed = ndtr(score[:, at] / np.sqrt(variance[:, at].clip(1e-12)))
        result[chunk.blocks] = np.minimum(2 * np.minimum(pattern, opposed), 1)
    return np.where(fit.votes_by_voter >= LEAST_VOTES, result, 1.0)


def _departures(fit: PooledFit) -> Iterator[tuple[Chunk, Floats, Floats]]:
    """Each person's score against one taste fitted to everyone, and its covariance if all really share that taste."""
    fitting = fit.fitting
    table = fit.table
    people = fitting.effects["people"]
    prior = fitting.shared_variance
    family = people.family
    voice = voices(fit.votes_by_voter)
    from_group = fitting.groups.terms.ravel()[family.group_column]
    own_taste = (people.terms + from_group) * (family.kind != 1 + SIDE)
    expected = expit(fitting.logits - family.matrix @ own_taste)
    coin = np.maximum(expected * (1 - expected), LEAST_COIN_VARIANCE)
    ties = np.bincount(table.voter, table.score == 0.5, family.count)
    coins = np.bincount(table.voter, coin, family.count)
    dispersion = np.maximum(1 - ties / 4 / (coins + 2), LEAST_DISPERSION)[table.voter]
    scores = family.transposed @ ((table.score - expected) / dispersion)
    curvatures = list(family.information(coin / dispersion))

    # One Newton step leads from the pooled fit to that one taste, and a sandwich gives the step's own noise.
    weighted, lost = np.zeros((2, len(prior), len(prior)))
    for chunk, curvature in zip(family.chunks, curvatures, strict=True):
        weight = voice[chunk.blocks, None, None]
        chunk.scatter(weight * curvature, weighted)
        chunk.scatter(weight * (1 - weight) * curvature, lost)
    inverse = covariance_of(weighted, prior)
    pull = np.bincount(family.column, voice[family.block] * scores, len(prior))
    step = inverse @ (pull - fitting.shared / np.where(prior > 0, prior, 1))
    noise = inverse - inverse @ lost @ inverse
    for chunk, curvature in zip(family.chunks, curvatures, strict=True):
        shared = chunk.gather(noise) - 2 * voice[chunk.blocks, None, None] * chunk.gather(inverse)
        explained = (curvature @ step[chunk.columns][:, :, None])[:, :, 0]
        score = chunk.view(scores) - explained
        yield chunk, score, curvature + curvature @ shared @ curvature


def _quadratic_tail(squares: Floats, covariance: Floats) -> Floats:
    """The chance that a centred normal vector is this long, by Pearson's three-moment chi-squared approximation."""
    first = np.trace(covariance, axis1=1, axis2=2)
    second = np.einsum("nij,nij->n", covariance, covariance) + 1e-20
    third = np.einsum("nij,nij->n", covariance @ covariance, covariance) + 1e-30
    freedom = second**3 / third**2
    matched = (squares - first) * second / third + freedom
    return chdtrc(freedom, np.maximum(matched, 0))
