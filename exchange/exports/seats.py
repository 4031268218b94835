"""The adopted plan as a list of seats, for whoever orders them."""

from django.http import Http404
from django.http.response import HttpResponseBase

from accounts.access import Request
from exchange.exports.formats import Format, encode
from exchange.exports.responses import browser_attachment
from exchange.exports.tables import Row, Table
from plans.access import get_study_to_plan, lists
from plans.adoption.in_force import AdoptedSeat, PlanInForce, plan_in_force
from voting.visibility import Viewer

COLUMNS = ("name", "email", "group", "model", "basis")


def download(request: Request, slug: str, format: str) -> HttpResponseBase:
    study = get_study_to_plan(request.user, slug)
    if format not in tuple(Format):
        raise Http404("A seat list comes as csv, xlsx or jsonl.")
    in_force = plan_in_force(study)
    if not in_force:
        raise Http404("There is a seat list once a plan has been adopted.")
    viewer = Viewer(study, request.user)
    rows = [_row(in_force, seat) for seat in in_force.seats if lists(viewer, seat.colleague)]
    pieces = encode(Table("seats", COLUMNS, rows), Format(format))
    return browser_attachment(pieces, f"{study.slug}-seats", Format(format))


def _row(in_force: PlanInForce, seat: AdoptedSeat) -> Row:
    colleague = seat.colleague
    return {
        "name": colleague.name,
        "email": colleague.email,
        "group": in_force.membership.name(colleague.group_id),
        "model": seat.model.name if seat.model else None,
        "basis": seat.reason.value,
    }
