"""The guard against a diet of short tasks: what turns the votes' mix of lengths back into the study's."""

from typing import NamedTuple

import numpy as np

from rankings.stats.fitting import Fitting
from rankings.stats.table import Floats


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
