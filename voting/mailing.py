"""Reminders to people who are short of the goal, and the note that a study has closed."""

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import Count, QuerySet
from django.db.models.functions import Coalesce

from accounts.mail import letter, send_each
from accounts.models import Person
from jobs.leases import Run
from studies.access import people_in
from studies.models import Study
from voting.sittings import minutes_left, sitting_at
from voting.voters import Progress


def reachable(study: Study) -> QuerySet[Person]:
    """Those who take part, want mail, and could follow a link in it."""
    if study.is_draft:
        return Person.objects.none()
    people = people_in(study).filter(wants_mail=True)
    return people if settings.OIDC_URL else people.exclude(last_login=None)


def votes_by_person(study: Study) -> dict[int, int]:
    """An imported voter's votes count for the person they are linked to."""
    person = Coalesce("voter__linked_to__person", "voter__person")
    return dict(study.votes.ranked().values_list(person).annotate(Count("pk")))


def short_of_goal(study: Study) -> list[Person]:
    votes = votes_by_person(study)
    return [person for person in reachable(study) if votes.get(person.pk, 0) < study.target_votes]


def send_reminders(run: Run, study_id: int, person_ids: list[int]) -> None:
    if study := Study.objects.filter(pk=study_id, closed_at=None).first():
        votes = votes_by_person(study)

        def write(person: Person) -> EmailMessage:
            progress = Progress(votes.get(person.pk, 0), study.target_votes)
            time = minutes_left(study, study.voters.filter(person=person).first(), progress)
            sitting = sitting_at(progress)
            return letter("reminder", person, optional=True, study=study, progress=progress, sitting=sitting, time=time)

        send_each(run, person_ids, write)


def send_closing_notes(run: Run, study_id: int) -> None:
    if study := Study.objects.filter(pk=study_id).exclude(closed_at=None).first():
        person_ids = list(reachable(study).order_by("pk").values_list("pk", flat=True))
        send_each(run, person_ids, lambda person: letter("closed", person, optional=True, study=study))
