"""Working through many calls in one job: a bounded pool for each endpoint, with a spend cap, progress and a stop."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

from jobs.connections import recycle_connection, release_connection
from jobs.leases import Run
from jobs.running import JobError
from providers.calls import Completion, Fault
from studies.live.budget import OverBudget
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


@dataclass(frozen=True, slots=True)
class Step:
    """One step of the progress bar: a call, or a few in a row."""

    endpoint: Endpoint
    model_name: str  # As messages give it.
    # Makes the calls, stores their results, and returns how the last one ended. It must let OverBudget pass.
    perform: Callable[[], Completion | None]


def work_through(run: Run, study: Study, steps: Iterable[Step]) -> None:
    """Returns when all is done or the job is cancelled. Raises JobError, with the reasons, if work had to be left."""
    _Pool(run, study, steps).work()


class _Pool:
    def __init__(self, run: Run, study: Study, steps: Iterable[Step]) -> None:
        self.run = run
        self.study = study
        self.queues: dict[Endpoint, deque[Step]] = {}
        for step in steps:
            self.queues.setdefault(step.endpoint, deque()).append(step)
        self.done = run.job.done  # More than 0 after a crash.
        self.total = self.done + sum(map(len, self.queues.values()))
        self.halted: dict[Study | Endpoint | str, str] = {}  # Why all the work, an endpoint or a model has stopped.
        self.failures: Counter[str] = Counter()
        self.paused_until: dict[Endpoint, float] = {}
        self.lock = threading.Lock()

    def work(self) -> None:
        lanes = []  # An endpoint for each thread.
        for endpoint, queue in self.queues.items():
            lanes += [endpoint] * min(endpoint.concurrency, len(queue))
        with ThreadPoolExecutor(len(lanes) or 1) as threads:
            futures = [threads.submit(self._work_on, endpoint) for endpoint in lanes]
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
        recycle_connection()

    def _goes_on(self, endpoint: Endpoint) -> bool:
        stopped = self.run.should_stop() or self.study in self.halted or endpoint in self.halted
        return bool(self.queues[endpoint]) and not stopped

    def _work_on(self, endpoint: Endpoint) -> None:
        try:
            while self._goes_on(endpoint):
                slot = None if self._is_paused(endpoint) else take_slot(self.run, endpoint.pk)
                if not slot:
                    self._rest(endpoint, SLOT_POLL_S)
                    continue
                try:
                    self._take_turn(endpoint)
                finally:
                    slot.delete()
                self._rest(endpoint, 2 * SLOT_POLL_S)  # Longer than those who wait, so that one of them is next.
        except OverBudget as error:
            self.halted[self.study] = str(error)
        except BaseException:
            self.halted[self.study] = ""
            raise
        finally:
            release_connection()

    def _rest(self, endpoint: Endpoint, seconds: float) -> None:
        recycle_connection()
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
                step = self.queues[endpoint].popleft()
            if step.model_name not in self.halted:
                result = step.perform()
                with self.lock:
                    if not self.run.should_stop():
                        self.done += 1
                    if result:
                        self._halt_or_pause(step, result)

    def _halt_or_pause(self, step: Step, result: Completion) -> None:
        if result.fault and result.fault not in _PROMPT_FAULTS:
            self.failures[step.model_name] += 1
        else:
            self.failures[step.model_name] = 0
        pause = result.retry_after_s or 0
        if result.fault in _ENDPOINT_FAULTS or pause > LONGEST_PAUSE_S:
            self.halted[step.endpoint] = f"Stopped calling {step.endpoint}. {result.error}"
        elif result.fault in _MODEL_FAULTS:
            self.halted[step.model_name] = f"Stopped asking {step.model_name}. {result.error}"
        elif self.failures[step.model_name] >= FAILURES_IN_A_ROW:
            reason = f"Stopped asking {step.model_name} after {FAILURES_IN_A_ROW} failures in a row. {result.error}"
            self.halted[step.model_name] = reason
        elif pause:
            self.paused_until[step.endpoint] = time.monotonic() + pause
