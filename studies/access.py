"""Who may see a study, vote in it and read its results."""

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.http import Http404

from accounts.access import require_admin
from accounts.models import Person
from studies.models import Study

results_opened = Signal()  # With `study` and `person`, before they are shown anything.

_NO_SUCH_STUDY = "There is no such study, or you do not take part in it."


def studies_inviting(person: Person) -> QuerySet[Study]:
    """With the drafts, so never for showing to `person`."""
    if person.is_admin:
        return Study.objects.all()
    invited = Q(everyone=True) | Q(pk__in=person.studies.values("pk"))
    if person.group_id:
        invited |= Q(pk__in=Study.objects.filter(groups=person.group_id).values("pk"))
    return Study.objects.filter(invited)


def studies_joined(person: Person) -> QuerySet[Study]:
    """The studies that `person` takes part in, and may see."""
    studies = studies_inviting(person)
    return studies if person.is_admin else studies.filter(is_draft=False)


def people_in(study: Study) -> QuerySet[Person]:
    """The active people who are asked to vote, or will be once a draft opens."""
    people = Person.objects.filter(is_active=True)
    if study.everyone:
        return people
    return people.filter(Q(group__in=study.groups.all()) | Q(pk__in=study.people.all()))


def studies_visible(person: Person) -> QuerySet[Study]:
    if person.reads_reports and not person.is_admin:
        return Study.objects.filter(is_draft=False)
    return studies_joined(person)


def takes_part(person: Person, study: Study) -> bool:
    return study.everyone or studies_inviting(person).filter(pk=study.pk).exists()


def sees_results(person: Person, study: Study) -> bool:
    return person.reads_reports or not (study.hide_results and study.is_open)


def get_study(person: Person, slug: str) -> Study:
    study = Study.objects.filter(slug=slug).first() if "\0" not in slug else None
    if not study or not (person.reads_reports or takes_part(person, study)):
        raise Http404(_NO_SUCH_STUDY)
    _hide_unlisted(person, study)
    return study


def _hide_unlisted(person: Person, study: Study) -> None:
    if study.deleted_at or (study.is_draft and not person.is_admin):
        raise Http404(_NO_SUCH_STUDY)


def require_part(person: Person, study: Study) -> None:
    _hide_unlisted(person, study)
    if not takes_part(person, study):
        raise PermissionDenied("You do not take part in this study. An admin can add you.")


def get_study_to_vote(person: Person, slug: str) -> Study:
    study = get_study(person, slug)
    require_part(person, study)
    return study


def get_study_results(person: Person, slug: str) -> Study:
    study = get_study(person, slug)
    if not sees_results(person, study):
        raise PermissionDenied("This study's results are hidden until it closes, so that they sway nobody's votes.")
    results_opened.send(Study, study=study, person=person)
    return study


def get_study_to_manage(person: Person, slug: str) -> Study:
    require_admin(person)
    return get_study(person, slug)
