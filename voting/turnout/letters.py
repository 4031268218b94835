"""Reminders by mail."""

from django.conf import settings
from django.core.mail import EmailMessage

from accounts.links import issue_link
from accounts.mail import letter, send_each
from accounts.models import Person
from jobs.leases import Run
from studies.models import Study
from voting.sittings import minutes_left, sitting_at
from voting.turnout.standing import Turnout, turnout_of


def send_reminders(run: Run, study_id: int, person_ids: list[int]) -> None:
    study = Study.objects.filter(pk=study_id).first()
    if not study or not study.is_asking:
        return
    turnout = turnout_of(study)
    behind = set(turnout.behind)

    def write(person: Person) -> EmailMessage | None:
        # While the job waited, they may have voted, left the study or opted out.
        return _reminder(person, turnout) if person in behind and person.wants_mail else None

    send_each(run, person_ids, write, never_twice=True)


def _reminder(person: Person, turnout: Turnout) -> EmailMessage:
    study = turnout.study
    if settings.PASSWORDS and person.awaits_password:
        link = issue_link(person, keep_others=True)  # They may still hold their invitation.
        return letter("reminder_to_join", person, optional=True, study=study, link=link)
    if owed := turnout.owed_in_round.get(person.pk):
        return letter("reminder_of_round", person, optional=True, study=study, owed=owed)
    progress = turnout.progress_of(person)
    time = minutes_left(study, study.voters.filter(person=person).first(), progress)
    sitting = sitting_at(progress)
    return letter("reminder", person, optional=True, study=study, progress=progress, sitting=sitting, time=time)
