"""Setting money aside for calls under way, in the database, so that a spend cap holds over all workers.

Calls may start while the spending and all that is set aside stay under the cap. So only the last to start can pass it.
"""

import logging
import threading
import time
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import QuerySet, Sum
from django.dispatch import Signal
from django.utils import timezone

from jobs.connections import release_connection
from jobs.leases import LEASE, RENEW_EVERY_SECONDS
from studies.live.budget import check_budget, has_room, if_capped
from studies.locks import share_study, take_spending
from studies.models import Reservation

logger = logging.getLogger(__name__)

# How long runs stand back for a person's task that waits, from its last try or the last release.
PRECEDENCE = timedelta(seconds=8)

money_released = Signal()  # With `study_id`, so that tasks that wait need not poll.


class NoRoom(Exception):
    """The cap is not reached, but calls under way may reach it. Ask again later."""


def is_capped(study_id: int) -> bool:
    return if_capped(study_id).exists()


def reserve(
    study_id: int, amounts: Sequence[float], *, is_watched: bool = False, own: Iterable[Reservation | None] = ()
) -> list[Reservation | None]:
    """Set all the amounts aside, or none. Pass each result to `release` once its call is on record.

    Raises OverBudget or NoRoom. Work that a person watches goes before runs. `own` is what the same work holds already.
    """
    own_ids = [reservation.pk for reservation in own if reservation]
    try:
        # At first without the lock, which those who wait would otherwise keep taking.
        if not _needs_reserving(study_id, amounts, is_watched, own_ids):
            return [None] * len(amounts)
        with transaction.atomic():
            share_study(study_id)
            take_spending(study_id)
            if not _needs_reserving(study_id, amounts, is_watched, own_ids):
                return [None] * len(amounts)
            made = _set_aside(study_id, amounts)
    except NoRoom:
        if is_watched:
            _claim_precedence(study_id)
        raise
    _renewer.add(reservation.pk for reservation in made if reservation)
    return made


def release(*reservations: Reservation | None) -> None:
    """Give back what was set aside in one study."""
    held = [reservation for reservation in reservations if reservation]
    if not held:
        return
    ids = [reservation.pk for reservation in held]
    study_id = held[0].study_id
    _renewer.discard(ids)  # First, so that they lapse if the database is away.
    # Or a run, which is already awake, would take the money each time.
    _precedence(study_id).update(lapses_at=timezone.now() + PRECEDENCE)
    Reservation.objects.filter(pk__in=ids).delete()
    money_released.send(Reservation, study_id=study_id)


def drop_precedence(study_id: int) -> None:
    """Let runs go on, as no task waits any more."""
    _precedence(study_id).delete()


def _precedence(study_id: int) -> QuerySet[Reservation]:
    return Reservation.objects.filter(study=study_id, is_waiting=True)


def _needs_reserving(study_id: int, amounts: Sequence[float], is_watched: bool, own_ids: list[int]) -> bool:
    """Raises OverBudget or NoRoom if the calls may not start."""
    study = if_capped(study_id).first()
    if not study:
        return False
    standing = study.reservations.filter(lapses_at__gt=timezone.now()).exclude(pk__in=own_ids)
    # Read before the spending, so that a call that ends in between counts twice rather than not at all.
    reserved = standing.aggregate(total=Sum("amount", default=0.0))["total"]
    if not has_room(study, reserved=reserved):
        check_budget(study)
        if any(amounts):
            raise NoRoom
    if any(amounts) and not is_watched and standing.filter(is_waiting=True).exists():
        raise NoRoom
    return any(amounts)


def _set_aside(study_id: int, amounts: Sequence[float]) -> list[Reservation | None]:
    now = timezone.now()
    Reservation.objects.filter(study=study_id, lapses_at__lte=now).delete()
    drop_precedence(study_id)
    create = partial(Reservation.objects.create, study_id=study_id, lapses_at=now + LEASE)
    return [create(amount=amount) if amount else None for amount in amounts]


@transaction.atomic
def _claim_precedence(study_id: int) -> None:
    share_study(study_id)
    take_spending(study_id)
    if is_capped(study_id):
        until = timezone.now() + PRECEDENCE
        if not _precedence(study_id).update(lapses_at=until):
            Reservation.objects.create(study_id=study_id, is_waiting=True, lapses_at=until)


class _Renewer:
    """A thread that renews this process's reservations while it has any. When the process dies, they lapse."""

    def __init__(self) -> None:
        self._held: set[int] = set()
        self._lock = threading.Lock()
        self._is_running = False

    def add(self, ids: Iterable[int]) -> None:
        with self._lock:
            self._held.update(ids)
            if not self._is_running:
                threading.Thread(target=self._keep, name="reservations", daemon=True).start()
                self._is_running = True

    def discard(self, ids: Iterable[int]) -> None:
        with self._lock:
            self._held.difference_update(ids)

    def renew(self) -> None:
        with self._lock:
            held = list(self._held)
        Reservation.objects.filter(pk__in=held).update(lapses_at=timezone.now() + LEASE)

    def _keep(self) -> None:
        while True:
            time.sleep(RENEW_EVERY_SECONDS)
            with self._lock:
                if not self._held:
                    self._is_running = False
                    return
            try:
                self.renew()
            except Exception as error:  # If the thread ended, nothing would be renewed again in this process.
                logger.warning("Reservations could not be renewed (%s).", type(error).__name__)
            release_connection()


_renewer = _Renewer()
