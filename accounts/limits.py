"""A ceiling on how fast one person may call, kept in memory so that it costs a vote nothing."""

import time

from django.core.cache import caches

from accounts.models import Person
from jobs.refusals import Refusal

CALLS_A_MINUTE = 30_000  # For each web process. One script at full speed stays well below it.


class TooManyRequests(Refusal):
    """The same request will be accepted later."""


def throttle(person: Person, action: str = "calls", *, per_minute: int = CALLS_A_MINUTE) -> None:
    cache = caches["process"]
    key = f"rate:{action}:{person.pk}:{int(time.time() // 60)}"
    cache.add(key, 0, timeout=120)
    if cache.incr(key) > per_minute:
        raise TooManyRequests(f"More than {per_minute:,} {action} in a minute. Wait a moment, then try again.")
