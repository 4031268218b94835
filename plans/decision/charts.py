"""Where the marks of the decision's charts go, as percentages of their width and height."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from plans.parts import Interval
from rankings.stats.figures import Estimate

WIDE_RATIO = 20  # Prices that differ by more are drawn on a log scale.


@dataclass(frozen=True)
class Axis:
    ticks: list[float]
    is_log: bool = False
    is_downward: bool = False

    @classmethod
    def around(cls, values: Sequence[float], *, is_downward: bool = False) -> "Axis":
        """Evenly spaced round numbers that enclose the values."""
        low = min(values)
        high = max(values)
        rough_step = (high - low) / 4 or 1
        power = 10 ** math.floor(math.log10(rough_step))
        round_steps = [power * factor for factor in (1, 2, 5, 10, 20)]
        step = next(each for each in round_steps if each >= rough_step)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls([step * number for number in range(first, last + 1)], is_downward=is_downward)

    @classmethod
    def for_amounts(cls, values: Sequence[float]) -> "Axis":
        low = min(values)
        high = max(values)
        if low <= 0 or high <= WIDE_RATIO * low:
            return cls.around([0, high])
        first = math.floor(math.log10(low))
        last = math.ceil(math.log10(high))
        return cls([10.0**power for power in range(first, last + 1)], is_log=True)

    def place(self, value: float) -> float:
        first = self._scale(self.ticks[0])
        last = self._scale(self.ticks[-1])
        share = (self._scale(value) - first) / (last - first)
        if self.is_downward:
            share = 1 - share
        return round(100 * share, 1)

    def span(self, figure: Interval | Estimate) -> Interval:
        return Interval(self.place(figure.value), self.place(figure.low), self.place(figure.high))

    def _scale(self, value: float) -> float:
        return math.log(value) if self.is_log else value


def ends(figures: Iterable[Interval | Estimate]) -> list[float]:
    found = []
    for figure in figures:
        found += [figure.low, figure.high]
    return found
