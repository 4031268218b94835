"""Keeping what is derived from an answer's replies in step with them."""

from collections.abc import Sequence
from itertools import takewhile

from studies.models import USABLE_STATUSES, Answer, Reply, Status
from studies.style import measure_style


def set_text(reply: Reply, text: str) -> None:
    reply.text = text
    for feature, value in measure_style(text)._asdict().items():
        setattr(reply, feature, value)


def summarise(answer: Answer, replies: Sequence[Reply]) -> None:
    """Set the answer's status and usable turns from its replies, given in order. The caller saves it."""
    usable = list(takewhile(lambda reply: reply.status in USABLE_STATUSES, replies))
    answer.usable_turns = len(usable)
    gravest_first = [*replies[len(usable) :], *usable]
    flaws = [reply.status for reply in gravest_first if reply.status != Status.COMPLETE]
    if flaws:
        answer.status = flaws[0]
    elif replies:
        answer.status = Status.COMPLETE
    else:
        answer.status = Status.PENDING
