"""Quality against cost, and against latency."""

from collections.abc import Callable

from plans.decision.charts import Axis, ends
from plans.decision.wording import per_thousand, seconds
from rankings.boards import Json

MOST_DOTS = 15
# What the least is called, what an amount is for, and how it is written.
MEASURES: dict[str, tuple[str, str, Callable[[float], str]]] = {
    "cost": ("cheapest", "for 1,000 replies", per_thousand),
    "latency": ("fastest", "a reply", seconds),
}


def tradeoff(options: list[Json], measure: str, margin: int) -> Json:
    """`pick` is the least among the models that are 95% sure to be within `margin` points of the team's best."""
    least, unit, write = MEASURES[measure]
    known = [option for option in options if option[measure]]
    unknown = [option["contestant"] for option in options if not option[measure]]
    result: Json = {"measure": measure, "least": least, "unit": unit, "unknown": unknown}
    if not known:
        return result
    rows = [
        {"option": option, "amount": {end: write(option[measure][end]) for end in ("value", "low", "high")}}
        for option in sorted(known, key=lambda option: option[measure]["value"])
    ]
    pick = next((row for row in rows if row["option"]["at_most_behind"] <= margin), None)
    hope = next((row for row in rows if row["option"]["behind_best"]["value"] <= margin), None)
    shown = [row for row in rows if row["option"] in known[:MOST_DOTS] or row in (pick, hope)]
    floor = options[0]["rating"]["value"] - margin
    across = Axis.for_amounts(ends([row["option"][measure] for row in shown]))
    down = Axis.around([floor, *ends([row["option"]["rating"] for row in shown])], is_downward=True)
    for row in shown:
        row["count"] = row["option"][measure]["count"]
        row |= {"x": across.span(row["option"][measure]), "y": down.span(row["option"]["rating"])}
    return result | {
        "pick": pick,
        "hope": None if hope is pick else hope,
        "rows": shown,
        "weaker": len(rows) - len(shown),
        "floor": down.place(floor),
        "is_log": across.is_log,
        "across": [(write(tick).removesuffix(".00"), across.place(tick)) for tick in across.ticks],
        "down": [(round(tick), down.place(tick)) for tick in down.ticks],
    }
