"""Whether a vote could be stored. Anyone may ask, so each process makes one trial write at a time, and few of them."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from django.db import Error, connection, transaction
from django.utils import timezone

from jobs.models import Heartbeat
from palate.operations.faults import Fault, fault_of, is_lock_timeout

TRIAL_EVERY_SECONDS = 1
LOCK_WAIT_MILLISECONDS = 500
LOCKED_TOO_LONG_SECONDS = 60
HUNG_SECONDS = 20
REMEMBERED_SECONDS = 60
# The last room on a disk must run out for a trial before it does for a vote. On SQLite a vote rewrites about twenty
# pages in the log. On PostgreSQL it needs a new page at most.
TRIAL_BYTES = {"sqlite": 128 * 1024, "postgresql": 8 * 1024}


class StorageWatch:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._fault: Fault | None = None
        self._next_trial_at = monotonic()
        self._trial_began_at = monotonic()
        self._locked_too_long_at: float | None = None
        self._last_locked_at = monotonic()

    def fault(self) -> Fault | None:
        """What keeps votes from being stored, if anything. Nobody waits for someone else's trial."""
        if not self._turn.acquire(blocking=False):
            is_hung = monotonic() - self._trial_began_at > HUNG_SECONDS
            return Fault.BUSY if is_hung else self._fault
        try:
            self._trial_began_at = monotonic()
            if monotonic() >= self._next_trial_at:
                self._fault = self._try()
                self._next_trial_at = monotonic() + TRIAL_EVERY_SECONDS
            return self._fault
        finally:
            self._turn.release()

    def note(self, fault: Fault) -> None:
        """The database has refused a request, which says more than the last trial did."""
        if fault is Fault.BUSY:  # It counts only if the next trial is kept out too.
            self._last_locked_at = monotonic()
            self._locked_too_long_at = self._last_locked_at
            return
        self._fault = fault
        seconds = REMEMBERED_SECONDS if _can_escape_a_trial(fault) else TRIAL_EVERY_SECONDS
        self._next_trial_at = monotonic() + seconds

    def _try(self) -> Fault | None:
        try:
            write_trial()
        except Error as error:
            if is_lock_timeout(error):
                return self._while_locked()
            return fault_of(error) or Fault.BUSY
        self._locked_too_long_at = None
        return None

    def _while_locked(self) -> Fault | None:
        now = monotonic()
        may_be_another_lock = now - self._last_locked_at > REMEMBERED_SECONDS
        self._last_locked_at = now
        if self._locked_too_long_at is None or may_be_another_lock:
            self._locked_too_long_at = now + LOCKED_TOO_LONG_SECONDS
        if now >= self._locked_too_long_at:
            return Fault.BUSY
        return None if self._fault is Fault.BUSY else self._fault


def _can_escape_a_trial(fault: Fault) -> bool:
    """A trial may miss the damaged page. On PostgreSQL its own table may have room when that of votes has none."""
    return fault is Fault.DAMAGED or (fault is Fault.FULL and connection.vendor == "postgresql")


def write_trial() -> None:
    """Commit a write that leaves no row behind."""
    filler = secrets.token_hex(TRIAL_BYTES[connection.vendor] // 2)  # Random, or PostgreSQL would compress it away.
    with _impatient_transaction(), connection.cursor() as cursor:
        cursor.execute("INSERT INTO voting_vote SELECT * FROM voting_vote WHERE 1 = 0")  # It is there, and open to us.
        Heartbeat.objects.create(name=f"trial {filler[:32]}", queues=[filler], seen_at=timezone.now()).delete()


@contextmanager
def _impatient_transaction() -> Iterator[None]:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute(f"SET LOCAL lock_timeout = {LOCK_WAIT_MILLISECONDS}")
                yield
            return
        (usual_wait,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_MILLISECONDS}")
    try:
        with transaction.atomic():
            yield
    finally:
        if connection.connection:  # Django closes one that it could not roll back.
            connection.connection.execute(f"PRAGMA busy_timeout = {usual_wait}")


storage = StorageWatch()
