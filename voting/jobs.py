"""The jobs, sweeps and listeners behind own tasks, mail about studies, and forgetting private text."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone

from jobs.queueing import cancel, enqueue
from jobs.registry import Queue, register_kind, sweep
from studies.lifecycle import study_closed
from studies.models import Study
from voting.models.battles import DEADLINE, Battle
from voting.turnout import jobs as turnout_jobs  # noqa: F401 - Only each app's own jobs.py is found by itself.

ANSWER_TASK = register_kind("task.answer", handler="voting.tasks.answering.answer_task", queue=Queue.LIVE)
ERASE_EXPIRED = register_kind("task.expire", handler="voting.tasks.forgetting.erase_expired_tasks", queue=Queue.BULK)
MAIL_CLOSED = register_kind("mail.closed", handler="voting.mailing.send_closing_notes", queue=Queue.BULK)


@transaction.atomic
def end_battle(battle: Battle, state: str) -> None:
    """Call off the turn being written, unless it has just ended by itself."""
    writing = Battle.objects.filter(pk=battle.pk, round=battle.round, state=Battle.State.WRITING)
    if writing.update(state=state, left_draft="", right_draft=""):
        cancel(ANSWER_TASK, battle.pk)


@sweep(every_seconds=5)
def end_overdue_battles() -> None:
    for battle in Battle.objects.filter(state=Battle.State.WRITING, asked_at__lt=timezone.now() - DEADLINE):
        end_battle(battle, Battle.State.FAILED)


@sweep(every_seconds=3600)
def request_erasure() -> None:
    if settings.RETENTION_DAYS:
        enqueue(ERASE_EXPIRED, "all")


@receiver(study_closed)
def request_closing_notes(study: Study, **_: Any) -> None:
    if settings.MAIL_ENABLED and not (study.is_example or study.is_draft):
        enqueue(MAIL_CLOSED, study.pk, study_id=study.pk)
