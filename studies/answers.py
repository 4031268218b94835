"""Keeping what is derived from an answer's replies in step with them."""

from collections.abc import Sequence
from itertools import takewhile

from providers.tools import ToolCall
from studies.models import USABLE_STATUSES, Answer, Reply, Status
from studies.style import Style, length_of_calls, measure_style


def set_text(reply: Reply, text: str, tool_calls: Sequence[ToolCall] = ()) -> None:
    reply.text = text
    reply.tool_calls = [call.to_stored() for call in tool_calls] or None
    for feature, value in style_of(text, tool_calls)._asdict().items():
        setattr(reply, feature, value)


def style_of(text: str, tool_calls: Sequence[ToolCall] = ()) -> Style:
    """Tool calls add to a reply's length, and to nothing else."""
    style = measure_style(text)
    return style._replace(length=style.length + length_of_calls(tool_calls))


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
