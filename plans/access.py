"""Who may read a study's plan, and which people in it."""

from django.core.exceptions import PermissionDenied

from accounts.models import Person
from plans.drawing.roster import Colleague
from studies.access import get_study_results
from studies.models import Study
from voting.visibility import Viewer


def get_study_to_plan(person: Person, slug: str) -> Study:
    study = get_study_results(person, slug)
    if not person.reads_reports:
        raise PermissionDenied("The plan is for managers and admins. Once it is adopted, My result shows your model.")
    return study


def lists(viewer: Viewer, colleague: Colleague) -> bool:
    """A seat tells nothing of a withheld person, so they are listed too."""
    return viewer.oversees_person(colleague.person)
