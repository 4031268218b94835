"""When a fit may stop, and how far each pass moves the variances."""

import numpy as np

from rankings.stats.table import Floats, VoteTable

TOLERANCE = 0.01  # In any vote's logit: under one rating point for each of its models.
VARIANCE_TOLERANCE = 0.02
PATIENT_PASSES = 4
PEOPLE_PER_STRAGGLER = 400
CROWD_TOLERANCE = 0.025  # For all that is still to come, not for one pass.


class Progress:
    def __init__(self, table: VoteTable) -> None:
        self._table = table
        self._stragglers = len(table.voters) // PEOPLE_PER_STRAGGLER
        self._moves: list[float] = []

    def is_still(self, moved: Floats, drifted: float) -> bool:
        """After each pass, from how far it moved each vote's logit and would move the log variances."""
        if moved.max(initial=0) < TOLERANCE and drifted < VARIANCE_TOLERANCE:
            return True
        return bool(self._stragglers) and self._crowd_is_still(moved)

    def _crowd_is_still(self, moved: Floats) -> bool:
        """A crowd always has someone on the edge of being an outlier, who creeps for many passes and need not end."""
        by_person = np.zeros(len(self._table.voters))
        np.maximum.at(by_person, self._table.voter, moved)
        self._moves.append(float(np.sort(by_person)[-1 - self._stragglers]))
        if len(self._moves) < PATIENT_PASSES:
            return False
        before, last = self._moves[-2:]
        # Moves that shrink by a steady factor have last² / (before - last) left to go.
        return last < TOLERANCE or last**2 < CROWD_TOLERANCE * (before - last)


class Damping:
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


def drift(current: Floats, target: Floats) -> float:
    """The largest change in a log variance."""
    return float(np.abs(np.log(target / current)).max(initial=0))
