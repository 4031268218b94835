"""What speaks against the plan in force: later votes, or a model that is gone."""

from collections.abc import Iterator

from plans.adoption.in_force import PlanInForce
from plans.drawing.plan import GroupPlan, Plan, Seat, SeatBasis
from plans.drawing.sentences import list_names
from plans.wording import count_people


def list_objections(in_force: PlanInForce, plan: Plan | None) -> list[str]:
    """As sentences, which name groups but no person."""
    objections = list(_of_models_gone(in_force))
    if not plan or plan.is_early:
        return objections
    by_change: dict[tuple[str, str], list[str]] = {}
    for group in plan.groups:
        adopted = in_force.for_group(group.id).model
        if adopted and _is_group_better_off(in_force, plan, group):
            by_change.setdefault((group.model.name, adopted.name), []).append(_name(plan, group))
    for (better, worse), groups in by_change.items():
        objections.append(f"The votes now clearly favour {better} over {worse} for {list_names(groups)}.")
    people = sum(_is_person_better_off(in_force, plan, seat) for seat in plan.seats)
    if people:
        objections.append(f"By their own votes, {count_people(people)} would now clearly do better with another model.")
    return objections


def _of_models_gone(in_force: PlanInForce) -> Iterator[str]:
    retired = [model for model, _ in in_force.takers if model.retired_at]
    if retired:
        yield f"It gives people {list_names(retired)}, which this study has retired since."
    without = sum(seat.model is None for seat in in_force.seats)
    if without:
        yield f"It leaves {count_people(without)} without a model, because an import has been undone."


def _is_group_better_off(in_force: PlanInForce, plan: Plan, group: GroupPlan) -> bool:
    """Advice that the admin overrode is no news."""
    seating = in_force.for_group(group.id)
    advised = plan.number(group.model)
    adopted = plan.number(seating.model)
    if advised is None or adopted is None or seating.advised_id == group.model.pk:
        return False
    if group.follows_team and seating.advised_id != in_force.for_group(None).advised_id:
        return False  # Its own votes chose its model, and the team's do not speak for it.
    return group.taste.clearly_prefers(advised, adopted)


def _is_person_better_off(in_force: PlanInForce, plan: Plan, seat: Seat) -> bool:
    """A new exception, or an adopted one whose votes have turned."""
    own = in_force.for_colleague(seat.colleague)
    adopted = in_force.seat_of(seat.colleague).model
    if not adopted or (own.advised_id == seat.model.pk if own else seat.basis is not SeatBasis.EXCEPTION):
        return False
    change = (str(seat.model.pk), str(adopted.pk))
    return any((gain.better, gain.worse) == change for gain in plan.gains_of(seat.colleague))


def _name(plan: Plan, group: GroupPlan) -> str:
    if group.name:
        return group.name
    return "the team" if len(plan.groups) == 1 else "people in no group"
