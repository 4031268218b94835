"""The bounds on rendering one text. Past them, it is shown as plain text."""

import time

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.utils import EnvType

MAX_NESTING = 40


class TooComplex(Exception):
    """The text would take too long to parse, or is nested so deeply that the parser would drop some of it."""


class Deadline:
    """In the thread's own processor time, so that a busy machine renders a text as an idle one does."""

    def __init__(self, seconds: float) -> None:
        self._by_the_clock = time.monotonic() + seconds
        self._by_the_processor = time.thread_time() + seconds

    def has_passed(self) -> bool:
        # The clock is never behind, and reading it needs no system call.
        return time.monotonic() > self._by_the_clock and time.thread_time() > self._by_the_processor


def check_deadline(env: EnvType) -> None:
    if env["deadline"].has_passed():
        raise TooComplex


def enforce_limits(state: StateBlock | StateInline, *_: object) -> bool:
    """A parser rule that matches nothing: it runs before the others, at every step."""
    if state.level > MAX_NESTING:
        raise TooComplex
    check_deadline(state.env)
    return False
