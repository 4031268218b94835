"""How a group's model compares with the best of the others, and how sure that is."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from plans.drawing.plan import GroupPlan, Plan
from rankings.stats.allocations import LARGE_POINTS
from rankings.stats.scale import wins_in_100
from rankings.stats.tastes import Taste
from rankings.stats.verdict import LEVEL_POINTS
from studies.models import Contestant

LIKELY_CHANCE = 0.7


class Certainty(StrEnum):
    CLEAR = "Clear"
    LIKELY = "Likely"
    CLOSE = "Too close to call"
    CHEAPER = "About as good, and cheaper"
    FEWER = "About as good, with fewer models"
    SECOND_CHOICE = "Not its first choice"


@dataclass(frozen=True)
class Comparison:
    rival: Contestant
    wins: int  # In 100.
    certainty: Certainty


def is_too_close(taste: Taste, model: int, others: Iterable[int]) -> bool:
    """Whether it is level with one of the others, or too unsure to be ahead."""
    return any(
        taste.gap(model, other) < LEVEL_POINTS or taste.chance_better(model, other) < LIKELY_CHANCE for other in others
    )


def compare_with_rival(plan: Plan, group: GroupPlan) -> Comparison | None:
    """None if there is no other model to have."""
    given = plan.number(group.model)
    assert given is not None
    taste = group.taste
    others = [number for number in plan.offered if number != given]
    if not others:
        return None
    rival = max(others, key=lambda number: taste.ratings[number])
    if taste.clearly_prefers(rival, given) or taste.gap(rival, given) > LARGE_POINTS:
        certainty = Certainty.SECOND_CHOICE
    elif taste.gap(rival, given) > 0 and plan.allocator.prices[given] < plan.allocator.prices[rival]:
        certainty = Certainty.CHEAPER
    elif taste.gap(rival, given) > LEVEL_POINTS and not (plan.is_early or plan.choices.recommended.seats[rival]):
        certainty = Certainty.FEWER
    elif plan.is_early or is_too_close(taste, given, others):
        certainty = Certainty.CLOSE
    elif all(taste.clearly_prefers(given, other) for other in others):
        certainty = Certainty.CLEAR
    else:
        certainty = Certainty.LIKELY
    return Comparison(plan.model(rival), round(wins_in_100(taste.gap(given, rival))), certainty)
