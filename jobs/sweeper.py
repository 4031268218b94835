"""The loop that calls every registered sweep when it is due."""

import logging
import threading
import time

from django.db import DatabaseError

from jobs.connections import recycle_connection
from jobs.leases import RENEW_EVERY_SECONDS, beat
from jobs.registry import Sweep, sweeps

logger = logging.getLogger(__name__)


def sweep_until(stop: threading.Event) -> None:
    due = dict.fromkeys([Sweep(beat, RENEW_EVERY_SECONDS), *sweeps], 0.0)
    while not stop.is_set():
        for sweep, moment in due.items():
            if time.monotonic() >= moment:
                _attempt(sweep)
                due[sweep] = time.monotonic() + sweep.every_seconds
        stop.wait(0.5)


def _attempt(sweep: Sweep) -> None:
    try:
        sweep.action()
    except DatabaseError as error:
        logger.warning("%s waits for the database (%s).", sweep.action.__name__, type(error).__name__)
    except Exception:
        logger.exception("%s failed.", sweep.action.__name__)
    finally:
        recycle_connection()
