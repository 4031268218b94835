"""Working through many calls in one job: a bounded pool for each endpoint, with a spend cap, progress and a stop."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

from jobs.connections import recycle_connection, release_connection
from jobs.leases import Run
from jobs.running import JobError
from providers.calls import Completion
from studies.answering.holds import Holds
from studies.live.budget import OverBudget
from studies.live.slots import take_slot
from studies.models import Endpoint, Study

REPORT_EVERY_S = 0.5
SLOT_POLL_S = 0.1
# How long a slot is used before other runs get their chance at it.
TURN_S = 10.0


@dataclass(frozen=True, slots=True)
class Step:
    """One step of the progress bar: a call, or a few in a row."""

    endpoint: Endpoint
    model_name: str  # As messages give it.
    # Makes the calls, stores their results, and returns how the last one ended. It must let OverBudget pass.
    # If that call met a rate limit, the step is performed again after the wait.
    perform: Callable[[], Completion | None]


def work_through(run: Run, study: Study, steps: Iterable[Step]) -> None:
    """Returns when all is done or the job is cancelled. Raises JobError, with the reasons, if work had to be left."""
    _Pool(run, study, steps).work()


class _Pool:
    def __init__(self, run: Run, study: Study, steps: Iterable[Step]) -> None:
        self.run = run
        self.study = study
        # For each model its own line, so that one can wait while the others go on. The numbers keep the order.
        self.queues: dict[Endpoint, dict[str, deque[tuple[int, Step]]]] = {}
        self.done = run.job.done  # More than 0 after a crash.
        self.total = self.done
        for step in steps:
            self._enqueue(step, self.total)
            self.total += 1
        self.holds = Holds()
        self.halt: str | None = None  # Why all the work has stopped.
        self.lock = threading.RLock()

    def _enqueue(self, step: Step, number: int) -> None:
        lines = self.queues.setdefault(step.endpoint, {})
        lines.setdefault(step.model_name, deque()).append((number, step))

    def work(self) -> None:
        lanes = []  # An endpoint for each thread.
        for endpoint, lines in self.queues.items():
            steps = sum(map(len, lines.values()))
            lanes += [endpoint] * min(endpoint.concurrency, steps)
        with ThreadPoolExecutor(len(lanes) or 1) as threads:
            futures = [threads.submit(self._work_on, endpoint) for endpoint in lanes]
            try:
                self._report()
                while wait(futures, REPORT_EVERY_S).not_done:
                    self._report()
            except BaseException:
                self.halt = ""
                raise
        for future in futures:
            future.result()
        reasons = "\n".join(self._reasons())
        self.run.report(self.done, self.total, reasons)
        recycle_connection()
        if reasons and not self.run.should_stop():
            raise JobError(reasons)

    def _reasons(self) -> list[str]:
        return list(filter(None, [*self.holds.stops.values(), self.halt]))

    def _report(self) -> None:
        with self.lock:
            notices = self._reasons() + self.holds.describe_pauses()
        self.run.report(self.done, self.total, "\n".join(notices))
        recycle_connection()

    def _open_lines(self, endpoint: Endpoint) -> dict[str, deque[tuple[int, Step]]]:
        """By model, the steps that are still to be done."""
        if self.run.should_stop() or self.halt is not None:
            return {}
        with self.lock:
            lines = self.queues[endpoint].items()
            return {model: line for model, line in lines if line and not self.holds.is_stopped(endpoint, model)}

    def _ready_lines(self, endpoint: Endpoint) -> list[deque[tuple[int, Step]]]:
        with self.lock:
            lines = self._open_lines(endpoint).items()
            return [line for model, line in lines if not self.holds.is_paused(endpoint, model)]

    def _goes_on(self, endpoint: Endpoint) -> bool:
        return bool(self._open_lines(endpoint))

    def _work_on(self, endpoint: Endpoint) -> None:
        try:
            while self._goes_on(endpoint):
                slot = take_slot(self.run, endpoint.pk) if self._ready_lines(endpoint) else None
                if not slot:
                    self._rest(endpoint, SLOT_POLL_S)
                    continue
                try:
                    self._take_turn(endpoint)
                finally:
                    slot.delete()
                self._rest(endpoint, 2 * SLOT_POLL_S)  # Longer than those who wait, so that one of them is next.
        except OverBudget as error:
            self.halt = str(error)
        except BaseException:
            self.halt = ""
            raise
        finally:
            release_connection()

    def _rest(self, endpoint: Endpoint, seconds: float) -> None:
        recycle_connection()
        if self._goes_on(endpoint):
            time.sleep(seconds)

    def _take_turn(self, endpoint: Endpoint) -> None:
        ends_at = time.monotonic() + TURN_S
        while time.monotonic() < ends_at:
            with self.lock:
                lines = self._ready_lines(endpoint)
                if not lines:
                    return
                earliest = min(lines, key=lambda line: line[0][0])
                number, step = earliest.popleft()
            result = step.perform()
            with self.lock:
                is_repeated = result and self.holds.note(endpoint, step.model_name, result)
                if is_repeated:
                    # Last in its line, so that a request which the server always puts off holds up no other.
                    self._enqueue(step, number)
                elif not self.run.should_stop():
                    self.done += 1
