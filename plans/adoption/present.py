"""The model that each person has at present."""

from plans.adoption.in_force import plan_in_force
from plans.drawing.plan import Plan, draw_plan
from plans.money.pricing import terms_of
from rankings.boards import Results
from studies.access import people_in
from studies.models import Contestant, Study


def present_models(study: Study) -> dict[int, Contestant]:
    """By person id: from the adopted plan, else what is used today, else what the plan recommends.

    Empty if none of these is known.
    """
    in_force = plan_in_force(study)
    if not in_force:
        return _without_adoption(study)
    seats = {seat.colleague.person.pk: seat.model for seat in in_force.seats if seat.colleague.person}
    adopted = {person_id: model for person_id, model in seats.items() if model}
    if len(adopted) == len(seats):
        return adopted
    return _without_adoption(study) | adopted  # The others' model went with an import that was undone.


def _without_adoption(study: Study) -> dict[int, Contestant]:
    if todays_model := terms_of(study).todays_model:
        return dict.fromkeys(people_in(study).values_list("pk", flat=True), todays_model)
    plan = draw_plan(Results(study))
    if not isinstance(plan, Plan):
        return {}
    return {seat.colleague.person.pk: seat.model for seat in plan.seats if seat.colleague.person}
