"""Whether a person may ask the models for more."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.timesince import timeuntil

from accounts.limits import TooManyRequests, throttle
from studies.live.budget import check_budget
from voting.ballots.casting import Conflict
from voting.models import Ballot, TaskMessage, Voter

DAY = timedelta(hours=24)
MESSAGES_A_MINUTE = 120


def messages_left(voter: Voter) -> int:
    return max(0, voter.study.daily_limit - _recent(voter).count())


def check_allowance(voter: Voter) -> None:
    study = voter.study
    if not study.is_open:
        raise Conflict("This study has closed.")
    if not study.daily_limit:
        raise Conflict("Own tasks are switched off in this study. An admin can raise its daily limit.")
    check_budget(study)
    newest_first = _recent(voter).order_by("-sent_at")
    if oldest := newest_first[study.daily_limit - 1 :].first():  # The one that has to lapse.
        wait = timeuntil(oldest.sent_at + DAY + timedelta(minutes=1))
        raise TooManyRequests(
            f"You have reached this study’s daily limit of {study.daily_limit:,}. "
            f"You can send another message in {wait}, and you can still vote."
        )


def charge(ballot: Ballot, fingerprint: str = "") -> None:
    """Count one message, or refuse it. Call it in the transaction that holds the voter's lock."""
    voter = ballot.voter
    assert voter.person is not None
    check_allowance(voter)
    throttle(voter.person, "messages", per_minute=MESSAGES_A_MINUTE)
    voter.task_messages.create(ballot=ballot, fingerprint=fingerprint)


def _recent(voter: Voter) -> QuerySet[TaskMessage]:
    return voter.task_messages.filter(sent_at__gt=timezone.now() - DAY)
