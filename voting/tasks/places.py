"""Sharing a worker's threads among the models that battles call, so that a silent one cannot take them all.

A model may have as many battles as there are free places left. So it gets at most half, the next one half of the
rest, and one that is not yet in trouble finds room. The threads are this process's own, and so is the count.
"""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from celery.signals import worker_init

ENDPOINT_SHARE = 4  # All of an endpoint's models may have this many battles for each free place.


class Callee(NamedTuple):
    endpoint_id: int | None
    model_id: str


class Places:
    def __init__(self, threads: int = 128) -> None:
        self.threads = threads
        self._calls: dict[object, list[Callee]] = {}  # Those under way, for each battle that has a place.
        self._lock = threading.Lock()

    def take(self, battle: object, callees: Sequence[Callee]) -> Callee | None:
        """Count these calls as the battle's. If one has no room, count none, and return that one."""
        with self._lock:
            others = [calls for holder, calls in self._calls.items() if holder is not battle]
            for_other_jobs = self.threads // 8
            free = self.threads - for_other_jobs - len(others)
            for callee in callees:
                if not _has_room(callee, others, free):
                    return callee
            self._calls.setdefault(battle, []).extend(callees)
            return None

    def end_call(self, battle: object, callee: Callee) -> None:
        """A model that has answered is not blamed for the place that its silent opponent keeps."""
        with self._lock:
            self._calls[battle].remove(callee)

    def leave(self, battle: object) -> None:
        with self._lock:
            self._calls.pop(battle, None)


def _has_room(callee: Callee, others: list[list[Callee]], free: int) -> bool:
    with_model = sum(callee in calls for calls in others)
    with_endpoint = sum(any(call.endpoint_id == callee.endpoint_id for call in calls) for calls in others)
    return with_model < free and with_endpoint < ENDPOINT_SHARE * free


places = Places()


@worker_init.connect
def _count_threads(sender: Any, **_: Any) -> None:
    """A worker imports its handlers, and so this module, before it starts."""
    places.threads = sender.concurrency
