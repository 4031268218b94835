"""Who may read a study's plan, and which people in it."""

from collections import Counter

from django.core.exceptions import PermissionDenied

from accounts.models import Person
from plans.drawing.plan import Plan, SeatBasis
from plans.drawing.roster import Colleague
from studies.access import get_study_results
from studies.models import Study
from voting.visibility import Viewer


def get_study_to_plan(person: Person, slug: str) -> Study:
    study = get_study_results(person, slug)
    if not person.reads_reports:
        raise PermissionDenied("The plan is for managers and admins. Once it is adopted, My result shows your model.")
    return study


def count_exceptions(plan: Plan, viewer: Viewer) -> Counter[int | None]:
    """By group id, among the people listed for the reader. In a small group, a count would say who it is."""
    exceptions = [seat.colleague for seat in plan.seats if seat.basis is SeatBasis.EXCEPTION]
    return Counter(colleague.group_id for colleague in exceptions if lists(viewer, colleague))


def lists(viewer: Viewer, colleague: Colleague) -> bool:
    """A seat tells nothing of a withheld person, so they are listed too."""
    return viewer.oversees_person(colleague.person)
