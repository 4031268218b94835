"""What the plan's page shows, as far as one reader may see it."""

from dataclasses import dataclass

from plans.access import count_exceptions
from plans.drawing import sentences
from plans.drawing.certainty import Comparison, compare_with_rival
from plans.drawing.options import Option, list_options
from plans.drawing.plan import GroupPlan, Plan
from rankings.predictions import Predictions
from studies.models import Contestant
from voting.visibility import Viewer


@dataclass(frozen=True)
class GroupRow:
    group: GroupPlan
    name: str
    exceptions: int
    comparison: Comparison | None  # None too where the group's ranking is kept back from the reader.


@dataclass(frozen=True)
class Part:
    """One model's part of the bar of seats."""

    model: Contestant
    people: int
    start: float  # In percent.
    width: float


@dataclass(frozen=True)
class Summary:
    advice: str
    outcome: str
    reasons: list[str]
    certainty: str
    gaps: list[str]
    parts: list[Part]
    rows: list[GroupRow]
    options: list[Option]

    @property
    def knows_costs(self) -> bool:
        return any(option.cost is not None for option in self.options)

    @property
    def knows_savings(self) -> bool:
        return any(option.saving is not None for option in self.options)

    @property
    def knows_preference(self) -> bool:
        return any(option.preferred for option in self.options)


def summarise(plan: Plan, viewer: Viewer) -> Summary:
    options = list_options(plan)
    return Summary(
        advice=sentences.write_advice(plan),
        outcome=sentences.write_outcome(plan, options[0]),
        reasons=sentences.write_reasons(plan),
        certainty=sentences.write_certainty(plan),
        gaps=sentences.write_gaps(plan),
        parts=list_parts(plan.takers),
        rows=_list_rows(plan, viewer),
        options=options,
    )


def list_parts(takers: list[tuple[Contestant, int]]) -> list[Part]:
    everyone = sum(people for _, people in takers)
    parts = []
    start = 0.0
    for model, people in takers:
        width = 100 * people / everyone
        parts.append(Part(model, people, start, width))
        start += width
    return parts


def _list_rows(plan: Plan, viewer: Viewer) -> list[GroupRow]:
    predictions = Predictions(plan.results, viewer)
    without_group = "Everyone" if len(plan.groups) == 1 else "No group"
    exceptions = count_exceptions(plan, viewer)
    rows = []
    for group in plan.groups:
        is_visible = group.follows_team or predictions.is_visible(group.id or 0)
        comparison = compare_with_rival(plan, group) if is_visible else None
        rows.append(GroupRow(group, group.name or without_group, exceptions[group.id], comparison))
    return rows
