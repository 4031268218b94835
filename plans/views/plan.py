"""The plan's page. Printed, it is the one sheet for whoever signs, which names nobody."""

from collections import defaultdict

from django.http import HttpResponse

from accounts.access import Request
from plans.access import get_study_to_plan, lists
from plans.adoption.adopting import fingerprint
from plans.adoption.in_force import PlanInForce, plan_in_force
from plans.adoption.objections import list_objections
from plans.drawing.options import Option, price_option
from plans.drawing.plan import NoPlan, Plan, SeatBasis, draw_plan
from plans.drawing.sentences import WHY_NO_PLAN, list_names
from plans.views.summary import GroupRow, Summary, summarise
from rankings.boards import Context
from rankings.updating import render_results
from rankings.wording import head_start_in_words
from studies.models import Contestant
from voting.visibility import Viewer

MOST_NAMES = 500
PRINTED_ROWS = 8  # With more groups, print gives a row to each model instead, and so stays one page.
ROW_CHARACTERS = 40  # What a group's row counts as.
MEASURED_USE_CHARACTERS = 250  # The sentences about it.
PRINT_SIZES = ((600, ""), (1500, "small-print"))  # By the most characters in the parts that hold models' names.


def show_plan(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_plan(request.user, slug)
    viewer = Viewer(study, request.user)
    return render_results(request, study, "plans/plan/page.html", lambda results: _about(draw_plan(results), viewer))


def _about(plan: Plan | NoPlan, viewer: Viewer) -> Context:
    in_force = plan_in_force(viewer.study)
    drawn = plan if isinstance(plan, Plan) else None
    context = {"in_force": in_force, "objections": list_objections(in_force, drawn) if in_force else []}
    if isinstance(plan, NoPlan):
        return context | {"why_no_plan": WHY_NO_PLAN[plan]}
    summary = summarise(plan, viewer)
    adopted = price_option(plan, "Adopted", in_force.takers) if in_force else None
    is_adopted = in_force is not None and _is_followed(plan, in_force)
    options = [*summary.options, adopted] if adopted and not is_adopted else summary.options
    return {
        **context,
        **_about_people(plan, viewer),
        "plan": plan,
        "summary": summary,
        "by_model": _groups_by_model(summary.rows) if len(summary.rows) > PRINTED_ROWS else None,
        "print_size": _print_size(plan, summary, options),
        "fingerprint": fingerprint(plan),
        "options": options,
        "adopted": adopted,
        "is_adopted": is_adopted,
        "head_start": head_start_in_words(plan.results),
    }


def _is_followed(plan: Plan, in_force: PlanInForce) -> bool:
    return all(in_force.seat_of(seat.colleague).model == seat.model for seat in plan.seats)


def _about_people(plan: Plan, viewer: Viewer) -> Context:
    listed = [seat for seat in plan.seats if lists(viewer, seat.colleague)]
    exceptions = [seat for seat in listed if seat.basis is SeatBasis.EXCEPTION]
    exceptions.sort(key=lambda seat: -seat.gain)
    all_exceptions = sum(seat.basis is SeatBasis.EXCEPTION for seat in plan.seats)
    return {
        "from_files": sum(colleague.person is None for colleague in plan.colleagues),
        "seats": listed[:MOST_NAMES],
        "unlisted_seats": len(plan.seats) - len(listed[:MOST_NAMES]),
        "exceptions": exceptions[:MOST_NAMES],
        "unlisted_exceptions": all_exceptions - len(exceptions[:MOST_NAMES]),
    }


def _print_size(plan: Plan, summary: Summary, options: list[Option]) -> str:
    """Long names and many models get smaller print, so that the plan stays on one page."""
    in_options = sum(len(model.name) for option in options for model, _ in option.takers)
    characters = in_options + len(summary.advice) + sum(map(len, [*summary.reasons, *summary.gaps]))
    characters += ROW_CHARACTERS * min(len(summary.rows), PRINTED_ROWS)
    if plan.volume.evidence and plan.pays_by_the_token:
        characters += MEASURED_USE_CHARACTERS
    return next((size for most, size in PRINT_SIZES if characters <= most), "smallest-print")


def _groups_by_model(rows: list[GroupRow]) -> list[tuple[Contestant, str]]:
    """The largest groups first."""
    names = defaultdict(list)
    for row in sorted(rows, key=lambda row: -row.group.people):
        names[row.group.model].append(row.name)
    return [(model, list_names(groups)) for model, groups in names.items()]
