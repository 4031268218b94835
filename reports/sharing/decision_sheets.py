"""The decision as sheets of a workbook."""

from collections.abc import Iterator

from rankings.boards import Context
from reports.sharing.workbook import RANGE, Cells, Sheet


def decision_sheets(decision: Context | None) -> Iterator[Sheet]:
    if not decision:
        return
    figures = {
        "loss": "Average points lost",
        "behind_best": "Points behind the best",
        "both_bad": "Both bad, in %",
        "failures": "Failed requests, in %",
        "cost": "Dollars for a reply",
        "latency": "Seconds for a reply",
    }
    yield Sheet(
        "The decision",
        (
            "If everyone gets",
            "People who clearly lose",
            *(cell for name in figures.values() for cell in (name, *RANGE)),
        ),
        [
            (option["contestant"], option["losers"], *(cell for name in figures for cell in _estimate(option[name])))
            for option in decision["options"]
        ],
    )
    yield Sheet(
        "Sets of models",
        ("Models in the set", "Recommended", "Model", "People", "Points gained over the smaller set", *RANGE),
        [
            (size, each["is_recommended"], taker["contestant"], taker["people"], *_estimate(each["gain"]))
            for size, each in enumerate(decision["sets"], 1)
            for taker in each["takers"]
        ],
    )
    larger = (
        cell for each in decision["sets"][1:] for cell in (f"With {each['name']} models", "Chance that it is best")
    )
    yield Sheet(
        "Who gets which",
        ("Person", *larger, f"Points clearly lost with {decision['everyone']['contestant']}", *RANGE),
        [
            (
                person["name"],
                *(cell for given in person["given"] for cell in given.values()),
                *_estimate(person["loss"]),
            )
            for person in decision["people"]
        ],
    )


def _estimate(found: Context | None) -> Cells:
    return [(found or {}).get(name) for name in ("value", "low", "high")]
