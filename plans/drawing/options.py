"""The options that a buyer weighs: what each costs and saves, and how often people would prefer it to today's."""

from dataclasses import dataclass

from plans.drawing.plan import Plan
from rankings.stats.allocations import Allocation
from rankings.stats.planning import Share, preferred_to
from studies.models import Contestant


@dataclass(frozen=True)
class Option:
    name: str
    takers: list[tuple[Contestant, int]]
    cost: float | None  # For a month, in the plan's currency.
    saving: float | None  # Against today's cost, so negative if it costs more.
    preferred: Share | None  # To today's model. None for that model itself, or if it has no votes.
    is_over_budget: bool


def list_options(plan: Plan) -> list[Option]:
    """The recommended one first. One that repeats an earlier one is left out."""
    choices = plan.choices
    named: list[tuple[str, Allocation | None]] = [
        ("Recommended", choices.recommended),
        ("One model for all", choices.one_model),
        ("Without the budget", choices.without_budget),
        ("Whatever the price", choices.on_preference),
        ("Cheapest", choices.cheapest),
    ]
    listed: list[Allocation] = []
    options = []
    for name, allocation in named:
        if allocation and not any(allocation.is_same_as(earlier) for earlier in listed):
            listed.append(allocation)
            options.append(_option(plan, name, allocation))
    return options


def _option(plan: Plan, name: str, allocation: Allocation) -> Option:
    takers = plan.takers_of(allocation)
    today = plan.number(plan.todays_model)
    is_todays = [model for model, _ in takers] == [plan.todays_model]
    preferred = None if today is None or is_todays else preferred_to(plan.allocator, allocation, today)
    return price_option(plan, name, takers, preferred)


def price_option(plan: Plan, name: str, takers: list[tuple[Contestant, int]], preferred: Share | None = None) -> Option:
    budget = plan.terms.budget
    cost = plan.cost_of(takers) if takers else None
    return Option(
        name=name,
        takers=takers,
        cost=cost,
        saving=None if cost is None or plan.todays_cost is None else round(plan.todays_cost - cost, 2),
        preferred=preferred,
        is_over_budget=cost is not None and budget is not None and cost > budget,
    )
