"""What this gateway has let through and not yet stored. It writes in the background, so no answer waits for a write."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from uuid import uuid4

from accounts.models import ApiToken
from accounts.tokens import is_use_news, note_use
from gateway.server import database, recording
from gateway.server.meters import Meter

logger = logging.getLogger(__name__)

REST_SECONDS = 0.25  # Between writes, which share SQLite's one lock with the voters.
RETRY_SECONDS = 5


class Ledger:
    """Only the event loop touches it."""

    def __init__(self) -> None:
        self.id = uuid4()
        self._meters: dict[int, set[Meter]] = defaultdict(set)  # By person.
        self._requests: Counter[tuple[int, int]] = Counter()  # By person and minute.
        self._written_requests: Counter[tuple[int, int]] = Counter()
        self._used_tokens: set[int] = set()
        self._has_news = asyncio.Event()
        self._writing = asyncio.Lock()

    def unwritten(self, person_id: int) -> set[Meter]:
        return set(self._meters.get(person_id, ()))

    @contextmanager
    def metering(self, meter: Meter) -> Iterator[Meter]:
        self._meters[meter.person_id].add(meter)
        try:
            yield meter
        finally:
            meter.stop()
            self._has_news.set()

    def requests_by(self, person_id: int, minute: int) -> int:
        return self._requests[person_id, minute]

    def count_request(self, person_id: int, minute: int) -> None:
        self._requests[person_id, minute] += 1
        self._has_news.set()

    def note_token(self, token: ApiToken) -> None:
        if is_use_news(token):
            self._used_tokens.add(token.pk)
            self._has_news.set()

    @asynccontextmanager
    async def kept_up(self) -> AsyncIterator[None]:
        writer = asyncio.create_task(self._keep_writing())
        try:
            yield
        finally:
            writer.cancel()
            for meter in self._all_meters():
                meter.stop()
            await self.write()

    async def _keep_writing(self) -> None:
        while await self._has_news.wait():
            # First, so that the write does not compete with the request that has just come.
            await asyncio.sleep(REST_SECONDS)
            self._has_news.clear()
            if not await self.write():
                self._has_news.set()
                await asyncio.sleep(RETRY_SECONDS)

    async def write(self) -> bool:
        """Whether it worked. What could not be written stays, and still counts against its person."""
        # Cancelled between a write and its note here, the same use would be added again.
        return await asyncio.shield(self._write())

    async def _write(self) -> bool:
        async with self._writing:
            try:
                await self._write_use()
                await self._write_requests()
                while self._used_tokens:
                    await database.write(partial(note_use, self._used_tokens.pop()))
            except Exception as error:  # Any that got out would end the writer for good.
                logger.warning("The gateway's use could not be stored yet (%s).", type(error).__name__)
                return False
        return True

    async def _write_use(self) -> None:
        stopped = [meter for meter in self._all_meters() if meter.is_stopped]
        for start in range(0, len(stopped), recording.ROWS_A_STATEMENT):
            batch = stopped[start : start + recording.ROWS_A_STATEMENT]
            await database.write(partial(recording.add_use, batch))
            for meter in batch:
                self._meters[meter.person_id].remove(meter)

    async def _write_requests(self) -> None:
        latest = max((minute for _, minute in self._requests), default=0)
        self._requests = Counter({key: count for key, count in self._requests.items() if key[1] >= latest - 1})
        counts = self._requests.copy()
        changed = {key: count for key, count in counts.items() if count != self._written_requests[key]}
        if changed:
            await database.write(partial(recording.set_paces, self.id, changed))
        self._written_requests = counts

    def _all_meters(self) -> list[Meter]:
        return [meter for meters in self._meters.values() for meter in meters]
