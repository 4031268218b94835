"""Reminders by mail."""

from django.conf import settings
from django.core.mail import EmailMessage

from accounts.links import issue_link
from accounts.mail import letter, send_each
from accounts.models import Person
from jobs.leases import Run
from studies.models import Study
from studies.templatetags.studies import has_live_pair
from voting.sittings import has_run_out, minutes_left, sitting_at
from voting.turnout.standing import Turnout, turnout_of
from voting.voters import voter_or_newcomer


def send_reminders(run: Run, study_id: int, person_ids: list[int]) -> None:
    study = Study.objects.filter(pk=study_id).first()
    if not study or not study.is_asking:
        return
    turnout = turnout_of(study)
    behind = set(turnout.behind)

    def write(person: Person) -> EmailMessage | None:
        # While the job waited, they may have voted, left the study or opted out.
        if person not in behind or not person.wants_mail:
            return None
        return None if _has_nothing_left(person, turnout) else _reminder(person, turnout)

    send_each(run, person_ids, write, never_twice=True)


def _has_nothing_left(person: Person, turnout: Turnout) -> bool:
    """Asked only here. If they left the admin's list of who is behind, it would show that they had stopped topics."""
    study = turnout.study
    if has_live_pair(study) and study.daily_limit:  # They can still vote on tasks of their own.
        return False
    return person.pk not in turnout.owed_in_round and has_run_out(study, voter_or_newcomer(person, study))


def _reminder(person: Person, turnout: Turnout) -> EmailMessage:
    study = turnout.study
    if settings.PASSWORDS and person.awaits_password:
        link = issue_link(person, keep_others=True)  # They may still hold their invitation.
        return letter("reminder_to_join", person, optional=True, study=study, link=link)
    if owed := turnout.owed_in_round.get(person.pk):
        return letter("reminder_of_round", person, optional=True, study=study, owed=owed)
    progress = turnout.progress_of(person)
    time = minutes_left(study, voter_or_newcomer(person, study), progress)
    sitting = sitting_at(progress)
    return letter("reminder", person, optional=True, study=study, progress=progress, sitting=sitting, time=time)
