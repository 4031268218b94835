"""What a run may not call, for a while or for good, after the faults that it has met."""

import time
from collections import Counter

from providers.calls import LONGEST_PAUSE_S, Completion, Concern, Fault
from studies.models import Endpoint

FAILURES_IN_A_ROW = 20
PAUSES_IN_A_ROW = 10
SHORTEST_PAUSE_S = 1.0  # Gemini rounds its waits down, as far as to none.
# For a rate limit that names no wait. Together they outlast a limit by the minute.
GUESSED_PAUSES_S = (2.0, 4.0, 8.0, 16.0, 32.0)

Held = Endpoint | str  # A model goes by its name.


class Holds:
    """Its user keeps it to one thread at a time."""

    def __init__(self) -> None:
        self.stops: dict[Held, str] = {}  # With the reason for each.
        self.paused_until: dict[Held, float] = {}
        self.failures: Counter[Held] = Counter()
        self.pauses: Counter[Held] = Counter()
        self.answering: set[Held] = set()
        self.first_not_found: dict[Endpoint, str] = {}  # The model that first met a bare 404 there.

    def is_stopped(self, endpoint: Endpoint, model: str) -> bool:
        return endpoint in self.stops or model in self.stops

    def is_paused(self, endpoint: Endpoint, model: str) -> bool:
        return self._is_waiting(endpoint) or self._is_waiting(model)

    def describe_pauses(self) -> list[str]:
        waiting = [held for held in self.paused_until if self._is_waiting(held) and held not in self.stops]
        return [f"Waiting for {held}, which is limited or busy. The run goes on by itself." for held in waiting]

    def note(self, endpoint: Endpoint, model: str, result: Completion) -> bool:
        """Take account of how a call ended. True if it is to be made again after a pause."""
        if not result.fault or result.fault.is_about_the_prompt:
            self._note_answer(endpoint, model)
            return False
        held = self._concerned(endpoint, model, result)
        wait = result.retry_after_s if result.is_put_off else self._guess_wait(held, result)
        if wait is not None:
            self._pause(held, wait, result.error)
            return True
        if result.fault.is_lasting or (result.retry_after_s or 0) > LONGEST_PAUSE_S:
            self.stops[held] = f"{_stopped(held)}. {result.error}"
        else:
            self.failures[held] += 1
            if self.failures[held] >= FAILURES_IN_A_ROW:
                self.stops[held] = f"{_stopped(held)} after {FAILURES_IN_A_ROW} failures in a row. {result.error}"
        return False

    def _guess_wait(self, held: Held, result: Completion) -> float | None:
        """Only for what has answered in this run. Otherwise its limit may well be nothing at all."""
        if result.fault is not Fault.RATE_LIMITED or result.retry_after_s is not None or held not in self.answering:
            return None
        if self._is_waiting(held):
            return 0.0
        remaining = GUESSED_PAUSES_S[self.pauses[held] :]
        return remaining[0] if remaining else None

    def _note_answer(self, endpoint: Endpoint, model: str) -> None:
        for held in (endpoint, model):
            self.answering.add(held)
            self.failures[held] = 0
            self.pauses[held] = 0

    def _concerned(self, endpoint: Endpoint, model: str, result: Completion) -> Held:
        """Faults of single calls count against their model."""
        if result.fault is Fault.WRONG_PATH:
            # Some servers say no more of a missing model, and they say it before any other has had time to answer.
            is_first = self.first_not_found.setdefault(endpoint, model) == model
            return model if is_first or endpoint in self.answering else endpoint
        return endpoint if result.concern in (Concern.ENDPOINT, Concern.MONEY) else model

    def _pause(self, held: Held, seconds: float, error: str) -> None:
        if not self._is_waiting(held):  # Calls that were under way together are all told the same.
            self.pauses[held] += 1
        if self.pauses[held] > PAUSES_IN_A_ROW:
            self.stops[held] = f"{_stopped(held)} after {PAUSES_IN_A_ROW} waits in a row. {error}"
        until = time.monotonic() + max(seconds, SHORTEST_PAUSE_S)
        self.paused_until[held] = max(until, self.paused_until.get(held, 0))

    def _is_waiting(self, held: Held) -> bool:
        return time.monotonic() < self.paused_until.get(held, 0)


def _stopped(held: Held) -> str:
    return f"Stopped calling {held}" if isinstance(held, Endpoint) else f"Stopped asking {held}"
