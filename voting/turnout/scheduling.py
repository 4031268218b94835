"""Reminders that go by themselves. An occasion is used up in the transaction that queues its reminder."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from studies.models import ReminderPlan, Study
from voting.turnout.reminding import recent_reminder, remind, take_plan

LAST_CALL = timedelta(days=1)  # Before the deadline.


@transaction.atomic
def set_schedule(study: Study, *, next_at: datetime | None, every_days: int, before_deadline: bool, by: Person) -> None:
    plan = take_plan(study)
    wanted = (next_at, every_days, before_deadline)
    if wanted == (plan.next_at, plan.every_days, plan.before_deadline):
        return
    plan.next_at, plan.every_days, plan.before_deadline = wanted
    plan.save(update_fields=["next_at", "every_days", "before_deadline"])
    audit.record("reminders scheduled", by=by, detail=study.slug)


def send_due_reminders() -> None:
    now = timezone.now()
    is_near = Q(before_deadline=True, study__deadline__range=(now, now + LAST_CALL))
    is_last_call = is_near & (Q(reminded_of_deadline=None) | ~Q(reminded_of_deadline=F("study__deadline")))
    for plan in ReminderPlan.objects.filter(Q(next_at__lte=now) | is_last_call).select_related("study"):
        _send_if_due(plan.study, now)


@transaction.atomic
def _send_if_due(study: Study, now: datetime) -> None:
    plan = take_plan(study)  # Read again, since another sweeper may have come first.
    is_due = False
    if plan.next_at and plan.next_at <= now:
        # Used up even if nothing can go, so that a study which opens later sends no stale reminder.
        plan.next_at = following(plan.next_at, every_days=plan.every_days, now=now)
        is_due = True
    # The last call waits out the pause after another reminder, since it has no next occasion.
    if _is_last_call(plan, study, now) and not recent_reminder(study):
        plan.reminded_of_deadline = study.deadline
        is_due = True
    if is_due:
        plan.save(update_fields=["next_at", "reminded_of_deadline"])
        remind(study)


def _is_last_call(plan: ReminderPlan, study: Study, now: datetime) -> bool:
    if not (plan.before_deadline and study.deadline and study.is_asking):
        return False
    return study.deadline <= now + LAST_CALL and study.deadline != plan.reminded_of_deadline


def following(occasion: datetime, *, every_days: int, now: datetime) -> datetime | None:
    """The first one after `now`, at the same time on the clock even if the clocks have changed."""
    if not every_days:
        return None
    local = timezone.localtime(occasion)
    while local <= now:
        local += timedelta(days=every_days)
    return local
