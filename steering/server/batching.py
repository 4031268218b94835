"""Sharing the model. Requests for one name are written together, and the names take turns at each token."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from steering.decoding import Draft, batch_size
from steering.names import ModelName
from steering.server.bodies import Refused
from steering.server.served import Writers

logger = logging.getLogger(__name__)

MOST_AT_ONCE = 256
GATHER_S = 0.1  # A batch costs little more than one answer, so it is worth waiting this long for another request.
MOST_GATHERINGS = 20
CANCELLED = "cancelled"
FAILED = "failed"

Result = TypeVar("Result")


class Batcher:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._waiting: dict[ModelName, list[Draft]] = {}
        self._tasks: dict[ModelName, asyncio.Task[None]] = {}
        self._changes: dict[Draft, asyncio.Event] = {}

    @property
    def under_way(self) -> int:
        return len(self._changes)

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    def add(self, writers: Writers, name: ModelName, draft: Draft) -> asyncio.Event:
        """The event is set whenever the draft has grown or finished."""
        if self.under_way >= MOST_AT_ONCE:
            raise Refused(429, "rate_limit_exceeded", f"{MOST_AT_ONCE} answers are under way already. Try later.")
        self._changes[draft] = asyncio.Event()
        self._waiting.setdefault(name, []).append(draft)
        if name not in self._tasks:
            self._tasks[name] = asyncio.create_task(self._serve(writers, name))
        return self._changes[draft]

    def cancel(self, draft: Draft) -> None:
        draft.finish = draft.finish or CANCELLED
        self._announce(draft)

    async def _serve(self, writers: Writers, name: ModelName) -> None:
        waiting = self._waiting[name]
        while waiting:
            await _gather(waiting)
            waiting[:] = [draft for draft in waiting if not draft.finish]
            batch = waiting[: batch_size(waiting)]
            del waiting[: len(batch)]
            await self._write(writers, name, batch)
        del self._tasks[name]

    async def _write(self, writers: Writers, name: ModelName, batch: list[Draft]) -> None:
        steps = writers.write_steps(name, batch)
        while not all(draft.finish for draft in batch):
            try:
                await self.run(next, steps, None)
            except Exception:  # Most likely the GPU is out of memory, and the next batch may well fit.
                logger.exception("%s could not write", name)
                for draft in batch:
                    draft.finish = draft.finish or FAILED
            for draft in batch:
                self._announce(draft)

    def _announce(self, draft: Draft) -> None:
        if change := self._changes.get(draft):
            change.set()
        if draft.finish:
            self._changes.pop(draft, None)


async def _gather(waiting: list[Draft]) -> None:
    for _ in range(MOST_GATHERINGS):
        before = len(waiting)
        await asyncio.sleep(GATHER_S)
        if len(waiting) == before:
            return
