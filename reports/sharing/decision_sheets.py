"""The decision as sheets of a workbook."""

from collections.abc import Iterator

from plans.decision.report import DecisionReport
from plans.parts import Interval, Loss
from rankings.stats.figures import Estimate
from reports.sharing.workbook import RANGE, Cells, Sheet

# The heading for each field of an Option.
FIGURES = {
    "loss": "Average points lost",
    "behind_best": "Points behind the best",
    "both_bad": "Both bad, in %",
    "failures": "Failed requests, in %",
    "cost": "Dollars for a reply",
    "latency": "Seconds for a reply",
}


def decision_sheets(decision: DecisionReport | None) -> Iterator[Sheet]:
    if not decision:
        return
    if decision.sets or decision.tradeoffs:  # As on the page: otherwise the models cannot be compared.
        yield _options_sheet(decision)
    if decision.sets:
        yield _sets_sheet(decision)
        yield _people_sheet(decision)


def _options_sheet(decision: DecisionReport) -> Sheet:
    columns = ["If everyone gets", "People who clearly lose"]
    for heading in FIGURES.values():
        columns += [heading, *RANGE]
    rows = []
    for option in decision.options:
        row = [option.contestant, option.losers]
        for name in FIGURES:
            row += _estimate(getattr(option, name))
        rows.append(row)
    return Sheet("The decision", columns, rows)


def _sets_sheet(decision: DecisionReport) -> Sheet:
    columns = ("Models in the set", "Recommended", "Model", "People", "Points gained over the smaller set", *RANGE)
    rows = []
    for size, each in enumerate(decision.sets, 1):
        for taker in each.takers:
            rows.append((size, each.is_recommended, taker.contestant, taker.people, *_estimate(each.gain)))
    return Sheet("Sets of models", columns, rows)


def _people_sheet(decision: DecisionReport) -> Sheet:
    columns = ["Person"]
    for each in decision.sets[1:]:
        columns += [f"With {each.name} models", "Chance that it is best"]
    columns += [f"Points clearly lost with {decision.everyone.contestant}", *RANGE]
    rows = []
    for person in decision.people:
        row: list[object] = [person.name]
        for given in person.given:
            row += [given.contestant, given.chance]
        row += _estimate(person.loss)
        rows.append(row)
    return Sheet("Who gets which", columns, rows)


def _estimate(figure: Interval | Estimate | Loss | None) -> Cells:
    if not figure:
        return None, None, None
    return figure.value, figure.low, figure.high
