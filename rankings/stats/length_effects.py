"""The guard against a diet of short tasks: what turns the votes' mix of lengths back into the study's."""

from typing import NamedTuple

import numpy as np

from rankings.stats.fitting import Fitting
from rankings.stats.table import PERCENTILES, Floats, VoteTable


class LengthEffects(NamedTuple):
    shift: Floats  # (models,) centred logits: the average over short and long tasks alike.
    doubt: Floats  # (models,) the variance that comes from having few votes on long ones.


def length_effects(fitting: Fitting, centring: Floats) -> LengthEffects:
    if "lengths" not in fitting.effects:
        return LengthEffects(*np.zeros((2, len(centring))))
    band = fitting.effects["lengths"].block
    effect, variance = fitting.by_block("lengths")
    voted = np.bincount(band[band >= 0], minlength=len(effect)) / len(band)
    wanted = np.full(len(effect), voted.mean())
    return LengthEffects(centring @ (wanted @ effect), (wanted - voted) ** 2 @ variance)


def fair_weights(table: VoteTable) -> Floats:
    """For each vote, how many it would be if tasks of every length were dealt alike. The mean is 1."""
    weights = np.ones(len(table))
    if table.length_percentile is None:
        return weights
    chosen = np.flatnonzero(table.length_percentile >= 0)
    if not chosen.size:
        return weights
    seen, at, votes = np.unique(table.length_percentile[chosen], return_inverse=True, return_counts=True)
    # Each percentile with votes stands for those that lie nearest to it.
    borders = np.concatenate([[0], (seen[1:] + seen[:-1] + 1) / 2, [PERCENTILES]])
    share = np.diff(borders) / PERCENTILES
    weights[chosen] = (share / votes)[at] * len(chosen)
    return weights
