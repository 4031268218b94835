"""Whom mail about a study reaches, and the note that it has closed."""

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import QuerySet

from accounts.mail import letter, send_each
from accounts.models import Person
from jobs.leases import Run
from studies.access import people_in
from studies.models import Study


def reachable(study: Study) -> QuerySet[Person]:
    """Those who take part, want mail, and could follow a link in it."""
    if study.is_draft:
        return Person.objects.none()
    people = people_in(study).filter(wants_mail=True)
    return people if settings.OIDC_URL else people.exclude(last_login=None)


def send_closing_notes(run: Run, study_id: int) -> None:
    if study := Study.objects.filter(pk=study_id).exclude(closed_at=None).first():

        def write(person: Person) -> EmailMessage:
            return letter("closed", person, optional=True, study=study)

        send_each(run, list(reachable(study).order_by("pk").values_list("pk", flat=True)), write)
