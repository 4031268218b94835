"""Quality against cost, and against latency."""

from collections.abc import Callable
from dataclasses import dataclass, field

from plans.decision.charts import Axis, ends
from plans.decision.options import Option
from plans.decision.wording import per_thousand, seconds
from plans.parts import Interval, Measured
from studies.models import Contestant

MOST_DOTS = 15


@dataclass(frozen=True)
class Measure:
    name: str
    least: str  # What the model with the least of it is called.
    unit: str  # What an amount is for.
    read: Callable[[Option], Measured | None]
    write: Callable[[float], str]


MEASURES = (
    Measure("cost", "cheapest", "for 1,000 replies", lambda option: option.cost, per_thousand),
    Measure("latency", "fastest", "a reply", lambda option: option.latency, seconds),
)


@dataclass(frozen=True)
class WrittenAmount:
    value: str
    low: str
    high: str


@dataclass(frozen=True)
class Dot:
    option: Option
    amount: WrittenAmount
    count: int  # Of the replies behind the amount.
    x: Interval
    y: Interval


@dataclass(frozen=True)
class Tradeoff:
    """Without `rows` if the measure is unknown for every model."""

    measure: str
    least: str
    unit: str
    unknown: list[Contestant]
    rows: list[Dot] = field(default_factory=list)
    pick: Dot | None = None  # The least among the models that are 95% sure to be within the margin of the best.
    hope: Dot | None = None  # One with still less that is probably within it.
    weaker: int = 0  # How many models have no dot.
    floor: float = 0.0  # Where the margin ends on the chart.
    is_log: bool = False
    across: list[tuple[str, float]] = field(default_factory=list)  # Each tick's label and place.
    down: list[tuple[int, float]] = field(default_factory=list)


def tradeoff(options: list[Option], measure: Measure, margin: int) -> Tradeoff:
    amounts: dict[Option, Measured] = {}
    unknown = []
    for option in options:
        amount = measure.read(option)
        if amount:
            amounts[option] = amount
        else:
            unknown.append(option.contestant)
    if not amounts:
        return Tradeoff(measure.name, measure.least, measure.unit, unknown)

    least_first = sorted(amounts, key=lambda option: amounts[option].value)
    pick = next((option for option in least_first if option.at_most_behind <= margin), None)
    hope = next((option for option in least_first if option.behind_best.value <= margin), None)
    strongest = list(amounts)[:MOST_DOTS]
    shown = [option for option in least_first if option in strongest or option in (pick, hope)]

    floor = options[0].rating.value - margin
    across = Axis.for_amounts(ends(amounts[option] for option in shown))
    down = Axis.around([floor, *ends(option.rating for option in shown)], is_downward=True)
    dots: dict[Option | None, Dot] = {}
    for option in shown:
        amount = amounts[option]
        written = WrittenAmount(measure.write(amount.value), measure.write(amount.low), measure.write(amount.high))
        dots[option] = Dot(option, written, amount.count, x=across.span(amount), y=down.span(option.rating))
    return Tradeoff(
        measure.name,
        measure.least,
        measure.unit,
        unknown,
        rows=list(dots.values()),
        pick=dots.get(pick),
        hope=None if hope is pick else dots.get(hope),
        weaker=len(amounts) - len(shown),
        floor=down.place(floor),
        is_log=across.is_log,
        across=[(measure.write(tick).removesuffix(".00"), across.place(tick)) for tick in across.ticks],
        down=[(round(tick), down.place(tick)) for tick in down.ticks],
    )
