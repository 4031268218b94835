"""Two sweepers, or two newcomers, at the same moment."""

from contextlib import suppress
from datetime import timedelta
from itertools import count

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from accounts.join_links.joining import add_newcomer
from accounts.models import AuditEvent, Group, JoinLink
from jobs.models import Job
from studies.lifecycle import close_overdue_studies
from studies.models import ReminderPlan, Study
from tests.racing import race
from voting.turnout.scheduling import send_due_reminders

pytestmark = pytest.mark.django_db(transaction=True)


def test_two_sweepers_close_a_study_once():
    for at in count():
        Study.objects.create(slug=f"s{at}", deadline=timezone.now() - timedelta(hours=1))
        has_raced = race(close_overdue_studies, close_overdue_studies, at=at)
        assert AuditEvent.objects.filter(action="study closed").count() == at + 1
        if not has_raced:
            break


def test_two_sweepers_send_one_reminder(member, settings):
    settings.MAIL_ENABLED = True

    def sweep_and_finish():
        send_due_reminders()
        Job.objects.update(state=Job.State.DONE)  # Or a second reminder would merge with the one that waits.

    for at in count():
        ReminderPlan.objects.create(study=Study.objects.create(slug=f"s{at}"), next_at=timezone.now())
        has_raced = race(sweep_and_finish, sweep_and_finish, at=at)
        assert Job.objects.filter(kind="mail.reminders").count() == at + 1
        if not has_raced:
            break


def test_two_newcomers_cannot_both_take_the_last_place():
    def joining(link, name):
        def join():
            with suppress(ValidationError):
                add_newcomer(link, email=f"{name}{link.pk}@example.org", is_verified=True)

        return join

    for at in count():
        link = JoinLink.objects.create(group=Group.objects.create(name=f"G{at}"), digest=str(at), places=1)
        has_raced = race(joining(link, "a"), joining(link, "b"), at=at)
        assert link.group.people.count() == 1
        if not has_raced:
            break
