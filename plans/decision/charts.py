"""Where the marks of the decision's charts go, as percentages of their width and height."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rankings.boards import Json

WIDE_RATIO = 20  # Prices that differ by more are drawn on a log scale.


@dataclass(frozen=True)
class Axis:
    ticks: list[float]
    is_log: bool = False
    is_downward: bool = False

    @classmethod
    def around(cls, values: Sequence[float], *, is_downward: bool = False) -> "Axis":
        """Evenly spaced round numbers that enclose the values."""
        low, high = min(values), max(values)
        rough = (high - low) / 4 or 1
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * each for each in (1, 2, 5, 10, 20) if power * each >= rough)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls([step * number for number in range(first, last + 1)], is_downward=is_downward)

    @classmethod
    def for_amounts(cls, values: Sequence[float]) -> "Axis":
        low, high = min(values), max(values)
        if low <= 0 or high <= WIDE_RATIO * low:
            return cls.around([0, high])
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        return cls([10.0**power for power in powers], is_log=True)

    def place(self, value: float) -> float:
        at, first, last = (math.log(each) if self.is_log else each for each in (value, self.ticks[0], self.ticks[-1]))
        share = (at - first) / (last - first)
        return round(100 * (1 - share if self.is_downward else share), 1)

    def span(self, estimate: Json) -> dict[str, float]:
        return {end: self.place(estimate[end]) for end in ("low", "value", "high")}


def ends(estimates: Sequence[Json]) -> list[float]:
    return [estimate[end] for estimate in estimates for end in ("low", "high")]
