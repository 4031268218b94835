"""Working through many calls in one job: a bounded pool for each endpoint, with a spend cap, progress and a stop."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Protocol

from django.db import connection

from jobs.leases import Run
from jobs.running import JobError
from providers.calls import Fault
from studies.live.budget import OverBudget, check_budget
from studies.live.slots import take_slot
from studies.models import Endpoint, Study

REPORT_EVERY_S = 0.5
SLOT_POLL_S = 0.1
# How long a slot is used before other runs get their chance at it.
TURN_S = 10.0
FAILURES_IN_A_ROW = 20
LONGEST_PAUSE_S = 300.0
# After these, the next call would only fail in the same way.
_ENDPOINT_FAULTS = {Fault.NO_CREDIT, Fault.WRONG_KEY, Fault.BAD_URL, Fault.WRONG_PATH, Fault.REDIRECT}
_MODEL_FAULTS = {Fault.UNKNOWN_MODEL, Fault.BAD_HEADER}
_PROMPT_FAULTS = {Fault.CONTENT_FILTER, Fault.TOO_LONG}


class Result(Protocol):
    """A Completion or a Score."""

    @property
    def fault(self) -> Fault | None: ...
    @property
    def error(self) -> str: ...


@dataclass(frozen=True, slots=True)
class Piece:
    """One step of the progress bar: a call, or a few in a row."""

    endpoint: Endpoint
    model: str  # The name that messages give it.
    # Makes the calls and stores their results. It must call its argument before each, and let what that raises pass.
    perform: Callable[[Callable[[], None]], Result | None]


def work_through(run: Run, study: Study, pieces: Iterable[Piece]) -> None:
    """Returns when all is done or the job is cancelled. Raises JobError, with the reasons, if work had to be left."""
    _Pool(run, study, pieces).work()


class _Pool:
    def __init__(self, run: Run, study: Study, pieces: Iterable[Piece]) -> None:
        self.run, self.study = run, study
        self.queues: dict[Endpoint, deque[Piece]] = {}
        for piece in pieces:
            self.queues.setdefault(piece.endpoint, deque()).append(piece)
        self.done = run.job.done  # More than 0 after a crash.
        self.total = self.done + sum(map(len, self.queues.values()))
        self.halted: dict[Study | Endpoint | str, str] = {}  # Why all the work, an endpoint or a model has stopped.
        self.failures: Counter[str] = Counter()
        self.paused_until: dict[Endpoint, float] = {}
        self.lock = threading.Lock()

    def work(self) -> None:
        lanes = [endpoint for endpoint, queue in self.queues.items() for _ in range(endpoint.concurrency)[: len(queue)]]
        with ThreadPoolExecutor(len(lanes) or 1) as threads:
            futures = [threads.submit(self._lane, endpoint) for endpoint in lanes]
            try:
                self._report()
                while wait(futures, REPORT_EVERY_S).not_done:
                    self._report()
            except BaseException:
                self.halted[self.study] = ""
                raise
        for future in futures:
            future.result()
        self._report()
        if self.halted and not self.run.should_stop():
            raise JobError(self._reasons())

    def _reasons(self) -> str:
        return "\n".join(self.halted.copy().values())

    def _report(self) -> None:
        self.run.report(self.done, self.total, self._reasons())
        _hand_back_connection()

    def _goes_on(self, endpoint: Endpoint) -> bool:
        stopped = self.run.should_stop() or self.study in self.halted or endpoint in self.halted
        return bool(self.queues[endpoint]) and not stopped

    def _lane(self, endpoint: Endpoint) -> None:
        try:
            while self._goes_on(endpoint):
                if not self._is_paused(endpoint) and (slot := take_slot(self.run, endpoint.pk)):
                    try:
                        self._take_turn(endpoint)
                    finally:
                        slot.delete()
                    self._rest(endpoint, 2 * SLOT_POLL_S)  # Longer than those who wait, so that one of them is next.
                else:
                    self._rest(endpoint, SLOT_POLL_S)
        except OverBudget as error:
            self.halted[self.study] = str(error)
        except BaseException:
            self.halted[self.study] = ""
            raise
        finally:
            connection.close()

    def _rest(self, endpoint: Endpoint, seconds: float) -> None:
        _hand_back_connection()
        if self._goes_on(endpoint):
            time.sleep(seconds)

    def _is_paused(self, endpoint: Endpoint) -> bool:
        return time.monotonic() < self.paused_until.get(endpoint, 0)

    def _take_turn(self, endpoint: Endpoint) -> None:
        ends_at = time.monotonic() + TURN_S
        while time.monotonic() < ends_at and not self._is_paused(endpoint):
            with self.lock:
                if not self._goes_on(endpoint):
                    return
                piece = self.queues[endpoint].popleft()
            if piece.model not in self.halted:
                result = piece.perform(self._check_budget)
                with self.lock:
                    self.done += not self.run.should_stop()
                    if result:
                        self._learn(piece, result)

    def _check_budget(self) -> None:
        # Read afresh, as an admin may change the cap meanwhile.
        if study := Study.objects.filter(pk=self.study.pk).exclude(spend_cap=None).first():
            check_budget(study)

    def _learn(self, piece: Piece, result: Result) -> None:
        failed = result.fault is not None and result.fault not in _PROMPT_FAULTS
        self.failures[piece.model] = self.failures[piece.model] + 1 if failed else 0
        pause = getattr(result, "retry_after_s", None) or 0
        if result.fault in _ENDPOINT_FAULTS or pause > LONGEST_PAUSE_S:
            self.halted[piece.endpoint] = f"Stopped calling {piece.endpoint}. {result.error}"
        elif result.fault in _MODEL_FAULTS:
            self.halted[piece.model] = f"Stopped asking {piece.model}. {result.error}"
        elif self.failures[piece.model] >= FAILURES_IN_A_ROW:
            reason = f"Stopped asking {piece.model} after {FAILURES_IN_A_ROW} failures in a row. {result.error}"
            self.halted[piece.model] = reason
        elif pause:
            self.paused_until[piece.endpoint] = time.monotonic() + pause


def _hand_back_connection() -> None:
    """A thread that waits must not hold one of the pool's. SQLite has no pool, and is slow to open."""
    if connection.vendor != "sqlite" and not connection.in_atomic_block:
        connection.close()
