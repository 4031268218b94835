"""Fits work in logits; people read ratings on the Elo scale."""

import math
from typing import TypeVar

from rankings.stats.table import Floats

BASE_RATING = 1000.0
POINTS_PER_LOGIT = 400 / math.log(10)

Points = TypeVar("Points", float, Floats)


def wins_in_100(lead: Points) -> Points:
    """How many comparisons in 100 a lead of so many rating points wins."""
    return 100 / (1 + math.e ** (-lead / POINTS_PER_LOGIT))
