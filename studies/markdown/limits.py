"""The bounds on rendering one text. Past them, it is shown as plain text."""

import time

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.utils import EnvType

MAX_NESTING = 40


class TooComplex(Exception):
    """The text would take too long to parse, or is nested so deeply that the parser would drop some of it."""


def check_deadline(env: EnvType) -> None:
    if time.thread_time() > env["deadline"]:
        raise TooComplex


def enforce_limits(state: StateBlock | StateInline, *_: object) -> bool:
    """A parser rule that matches nothing: it runs before the others, at every step."""
    if state.level > MAX_NESTING:
        raise TooComplex
    check_deadline(state.env)
    return False
