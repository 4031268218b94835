"""The jobs, sweeps and listeners behind own tasks, mail about studies, and forgetting private text."""

from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.dispatch import receiver
from django.utils import timezone

from jobs.queueing import cancel, enqueue
from jobs.registry import Queue, register_kind, sweep
from studies.lifecycle import study_closed
from studies.live.reservations import drop_precedence, money_released
from studies.models import Study
from voting.lines import MODEL_LINES, money_line, own_lines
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
        # It may have been first in a line, or have counted against its person's others.
        line = Battle.objects.values_list("waits_in", flat=True).get(pk=battle.pk)
        transaction.on_commit(partial(move_lines, line, of_voter=battle.ballot.voter_id), robust=True)


@sweep(every_seconds=5)
def end_overdue_battles() -> None:
    for battle in Battle.objects.filter(state=Battle.State.WRITING, asked_at__lt=timezone.now() - DEADLINE):
        end_battle(battle, Battle.State.FAILED)


def move_lines(*lines: str, of_voter: int) -> None:
    """Have the first battle in each of these lines, and of that voter's own, try again.

    If it is let in, it does the same for the next.
    """
    _wake_first(Q(waits_in__in=lines) | Q(waits_in__startswith=own_lines(of_voter)))


def move_model_lines() -> None:
    """A place that falls free adds to every model's share."""
    _wake_first(Q(waits_in__startswith=MODEL_LINES))


@receiver(money_released)
def move_money_line(study_id: int, **_: Any) -> None:
    if not _wake_first(Q(waits_in=money_line(study_id))):
        drop_precedence(study_id)


@sweep(every_seconds=30)
def move_all_lines() -> None:
    """For room that nobody announces: a raised cap, or what a dead worker held."""
    _wake_first(Q())


def _wake_first(in_lines: Q) -> bool:
    """False if those lines are empty."""
    waiting = Battle.objects.filter(in_lines, state=Battle.State.WRITING).exclude(waits_in="")
    first_in_line = dict(waiting.order_by("-asked_at", "-pk").values_list("waits_in", "pk"))
    for pk in first_in_line.values():
        enqueue(ANSWER_TASK, pk, ballot_id=str(pk))
    return bool(first_in_line)


@sweep(every_seconds=3600)
def request_erasure() -> None:
    if settings.RETENTION_DAYS:
        enqueue(ERASE_EXPIRED, "all")


@receiver(study_closed)
def request_closing_notes(study: Study, **_: Any) -> None:
    if settings.MAIL_ENABLED and not (study.is_example or study.is_draft):
        enqueue(MAIL_CLOSED, study.pk, study_id=study.pk)
