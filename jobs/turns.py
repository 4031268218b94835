"""Long writes, done as short transactions. SQLite has one write lock, which every vote in every study needs."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from django.db import connection, transaction

T = TypeVar("T")

SECONDS_A_TURN = 0.15
ROWS_A_TURN = 10_000
# SQLite keeps no queue: a waiting writer tries again every 0.1 s, so a shorter gap could pass it by.
LEAST_PAUSE_SECONDS = 0.12

# Writes a little at a time, and yields the number of rows after each write.
Writes = Iterable[int]


def write_in_turns(what_is_left: Callable[[], Writes], *, until: Callable[[int], bool] = lambda rows: False) -> bool:
    """Returns whether all was written. `until` is asked between transactions, with the rows written so far.

    `what_is_left` is called afresh in each transaction, since anything may have happened in between, even a restore.
    """
    written = 0
    while True:
        with transaction.atomic():
            started = time.monotonic()  # Waiting for the lock earns no pause.
            rows, is_done = write_some(what_is_left(), rows=ROWS_A_TURN, seconds=SECONDS_A_TURN)
        if is_done:
            return True
        written += rows
        if until(written):
            return False
        make_way(after_seconds=time.monotonic() - started)


def write_paced(items: Iterable[T], write: Callable[[T], None], *, until: Callable[[], bool] = lambda: False) -> None:
    """For writes that are each a transaction of their own, since holding several's row locks could deadlock."""
    started = time.monotonic()
    for item in list(items):
        if (seconds := time.monotonic() - started) >= SECONDS_A_TURN:
            make_way(after_seconds=seconds)
            started = time.monotonic()
        if until():
            return
        write(item)


def write_some(writes: Writes, *, rows: int, seconds: float = float("inf")) -> tuple[int, bool]:
    """Stops after the write that reaches either limit. Returns the rows written, and whether that was all.

    The time counts from the first write. Finding where to carry on could else use up every turn on a busy machine.
    """
    deadline = None
    written = 0
    for count in writes:
        deadline = deadline or time.monotonic() + seconds
        written += count
        if written >= rows or time.monotonic() >= deadline:
            return written, False
    return written, True


def make_way(*, after_seconds: float) -> None:
    """For as long as the lock was held. Inside a caller's transaction, a pause would only hold it for longer."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(max(LEAST_PAUSE_SECONDS, after_seconds))
