"""Sending a reminder, by each way that is set up and has not just been used."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from jobs.models import Job
from jobs.queueing import enqueue, latest_job
from jobs.registry import Kind, Queue, register_kind
from studies.locks import share_study
from studies.models import ReminderPlan, Study
from voting.turnout.channels import channel_of
from voting.turnout.standing import Turnout, turnout_of

MAIL_REMINDERS = register_kind("mail.reminders", handler="voting.turnout.letters.send_reminders", queue=Queue.BULK)
POST_REMINDER = register_kind("chat.reminder", handler="voting.turnout.channels.post_reminder", queue=Queue.BULK)

PAUSE = timedelta(hours=20)  # Under a day, so that a daily reminder is never held back by the last.


def plan_of(study: Study) -> ReminderPlan:
    return ReminderPlan.objects.filter(study=study).first() or ReminderPlan(study=study)


def take_plan(study: Study) -> ReminderPlan:
    """Until the transaction ends, nobody else sends or schedules this study's reminders."""
    share_study(study.pk)
    return ReminderPlan.objects.select_for_update().get_or_create(study=study)[0]


@transaction.atomic
def remind(study: Study) -> list[Job]:
    """The jobs that it started."""
    take_plan(study)
    turnout = turnout_of(study)
    jobs = []
    if can_mail(turnout):
        person_ids = [person.pk for person in turnout.to_mail]
        jobs.append(enqueue(MAIL_REMINDERS, study.pk, study_id=study.pk, person_ids=person_ids))
    if can_post(turnout):
        jobs.append(enqueue(POST_REMINDER, study.pk, study_id=study.pk))
    return jobs


def can_mail(turnout: Turnout) -> bool:
    return bool(settings.MAIL_ENABLED and turnout.to_mail) and _is_free(MAIL_REMINDERS, turnout.study)


def can_post(turnout: Turnout) -> bool:
    return bool(turnout.behind and channel_of(turnout.study)) and _is_free(POST_REMINDER, turnout.study)


def _is_free(kind: Kind, study: Study) -> bool:
    return study.is_asking and not _holding_back(kind, study)


def recent_reminder(study: Study) -> Job | None:
    """One that holds the next back."""
    return _holding_back(MAIL_REMINDERS, study) or _holding_back(POST_REMINDER, study)


def _holding_back(kind: Kind, study: Study) -> Job | None:
    """After a failure that reached nobody, the next may go at once."""
    last = latest_job(kind, study.pk)
    if not last or last.created_at <= timezone.now() - PAUSE:
        return None
    reached_nobody = last.state == Job.State.FAILED and not last.done
    return None if reached_nobody else last
