"""Turn beliefs into rankings that say how sure they are."""

from dataclasses import fields
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats.qmc import MultivariateNormalQMC

from rankings.stats.figures import Entry, Ranking
from rankings.stats.pooling import PooledFit
from rankings.stats.posterior import Belief
from rankings.stats.scale import BASE_RATING, POINTS_PER_LOGIT
from rankings.stats.table import Floats, Ints

Singles = NDArray[np.float32]

Z95 = 1.959964
NOISE_CELLS = 2**14  # Draws times models, so that a ranking costs about the same however many models it has.
LEAST_DRAWS = 256
FEW_MODELS = 8  # Random draws are cheap enough for so few, and keep the figures that version 1 gave.
CELLS_AT_ONCE = 2**17  # They fit in the processor's cache.


def rank_one(fit: PooledFit, belief: Belief, votes: Ints) -> Ranking:
    return rank_all(fit, Belief(belief.mean[None], belief.covariance[None]), votes[None])[0]


def rank_all(fit: PooledFit, beliefs: Belief, votes: Ints) -> list[Ranking]:
    """One ranking of the rated models for each of a stack of beliefs, best first."""
    rated = np.flatnonzero(fit.rated)
    if not rated.size:
        return [()] * len(votes)
    order, (mean, covariance) = best_first(restrict(beliefs, rated))
    models = rated[order]
    variance = np.diagonal(covariance, axis1=1, axis2=2)
    gap = mean[:, :, None] - mean[:, None, :]
    ahead = gap > Z95 * np.sqrt(gap_variance(covariance))
    rating = BASE_RATING + POINTS_PER_LOGIT * mean
    margin = POINTS_PER_LOGIT * Z95 * np.sqrt(variance.clip(0))
    columns = (  # In the order of `Entry`'s fields.
        np.array(fit.table.models, object)[models],
        rating.round(2),
        (rating - margin).round(2),
        (rating + margin).round(2),
        chance_of_best(Belief(mean, covariance)).round(6),
        np.take_along_axis(votes, models, axis=1),
        1 + ahead.sum(axis=1),
        len(rated) - ahead.sum(axis=2),
        fit.model_group[models],
    )
    entries = _entries([column.ravel().tolist() for column in columns])
    return [entries[start : start + len(rated)] for start in range(0, len(entries), len(rated))]


def _entries(columns: list[list[Any]]) -> Ranking:
    """A field at a time, which is three times as quick as a frozen class's own constructor."""
    entries = tuple(map(Entry.__new__, [Entry] * len(columns[0])))
    for field, values in zip(fields(Entry), columns, strict=True):
        set_field = getattr(Entry, field.name).__set__
        list(map(set_field, entries, values))
    return entries


def chances_among(belief: Belief, models: Ints) -> list[float]:
    """Each model's chance of being the best of these, by the same draws as in a ranking of them."""
    in_order = np.sort(models)
    stack = Belief(belief.mean[None], belief.covariance[None])
    order, ranked = best_first(restrict(stack, in_order))
    chances = np.zeros(len(belief.mean))
    chances[in_order[order[0]]] = chance_of_best(ranked)[0].round(6)
    return chances[models].tolist()


def restrict(beliefs: Belief, models: Ints) -> Belief:
    if len(models) == beliefs.mean.shape[-1]:
        return beliefs
    return Belief(beliefs.mean[..., models], beliefs.covariance[..., models[:, None], models])


def best_first(beliefs: Belief) -> tuple[Ints, Belief]:
    """Sorted beliefs meet the same random draws whatever the models are called."""
    order = np.argsort(-beliefs.mean.round(9), axis=1, kind="stable")
    stack = np.arange(len(order))[:, None]
    covariance = beliefs.covariance[stack, order].mT[stack, order]
    return order, Belief(beliefs.mean[stack, order], covariance)


def gap_variance(covariance: Floats) -> Floats:
    """The variance of each difference between two models."""
    variance = np.diagonal(covariance, axis1=-2, axis2=-1)
    return np.maximum(variance[..., :, None] + variance[..., None, :] - 2 * covariance, 0)


def lower_roots(covariance: Floats) -> np.ndarray:
    """Centred ratings are singular. A shift common to all models mends that and changes no winner."""
    return np.linalg.cholesky(covariance + 0.01 + 1e-8 * np.eye(covariance.shape[-1]))


def chance_of_best(beliefs: Belief, *, draws: int | None = None) -> Floats:
    """Give `draws` where a rough figure will do."""
    count, size = beliefs.mean.shape
    roots = lower_roots(beliefs.covariance).astype(np.float32)
    mean = beliefs.mean.astype(np.float32)
    noise = with_both_signs(fixed_noise(size)[:, :draws])
    step = max(1, CELLS_AT_ONCE // noise.size)
    wins = np.empty((count, size))
    for start in range(0, count, step):
        part = slice(start, start + step)
        ratings = draw_ratings(mean[part], roots[part], noise)
        is_best = ratings == ratings.max(axis=1, keepdims=True)
        wins[part] = np.bitwise_count(np.packbits(is_best, axis=2)).sum(axis=2)  # Far quicker than a plain sum.
    return wins / wins.sum(axis=1, keepdims=True)


def draw_ratings(mean: Singles, roots: Singles, noise: Singles) -> Singles:
    """(people, models, draws), in one product. `noise` is from `with_both_signs`."""
    people, size = mean.shape
    with_mean = np.concatenate([roots, mean[:, :, None]], axis=2).reshape(people * size, size + 1)
    return (with_mean @ noise).reshape(people, size, -1)


def with_both_signs(noise: Singles) -> Singles:
    """And with a last row of ones, for the mean."""
    both = np.hstack([noise, -noise])
    return np.vstack([both, np.ones(both.shape[1], np.float32)])


@lru_cache(maxsize=32)
def fixed_noise(size: int) -> Singles:
    """Standard normal (size, draws), the same on every call."""
    if size <= FEW_MODELS:
        return np.random.default_rng(0).standard_normal((size, NOISE_CELLS // FEW_MODELS), np.float32)
    affordable = max(LEAST_DRAWS, NOISE_CELLS // size)
    return even_noise(size, 2 ** int(np.log2(affordable)))


def even_noise(size: int, draws: int) -> Singles:
    """Sobol points, as exact as three times as many random draws. `draws` is a power of two."""
    points = MultivariateNormalQMC(np.zeros(size), rng=0).random(draws)
    return np.ascontiguousarray(points.T, np.float32)
