"""The plans of the studies in use, kept ready. Reading one takes longer than all the rest of a request."""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from accounts.models import Person
from gateway.routing import Routes
from gateway.server import database
from plans.adoption.in_force import plan_in_force
from studies.access import people_in, studies_joined
from studies.models import Study

logger = logging.getLogger(__name__)

READ_EVERY_SECONDS = 2
OLDEST_SECONDS = 4  # So a change to a model, a key or who takes part holds within five.
KEPT_READY_SECONDS = 3600  # After a study's last request.


class Entry:
    def __init__(self, study_id: int) -> None:
        self.read_at = time.monotonic()
        self.study_id = study_id
        study = Study.objects.filter(pk=study_id).first()
        in_force = plan_in_force(study) if study else None
        self.adoption_id = in_force.adoption.pk if in_force else None
        self.routes = Routes(in_force) if in_force else None
        self._people = set(people_in(study).values_list("pk", flat=True)) if study and not study.is_draft else set()

    def admits(self, person: Person) -> bool:
        """Admins, and people who have only just been added, cost a query."""
        return person.pk in self._people or studies_joined(person).filter(pk=self.study_id).exists()


class Directory:
    def __init__(self) -> None:
        self._entries: dict[int, Entry] = {}
        self._asked_at: dict[int, float] = {}
        self._reading = threading.Lock()  # So that a burst of requests reads a plan once.
        self._reading_ahead = asyncio.Lock()

    def entry(self, study_id: int, adoption_id: int | None) -> Entry:
        """For a thread of `database.read`. `adoption_id` is that of the study's latest plan."""
        self._asked_at[study_id] = time.monotonic()
        with self._reading:
            entry = self._entries.get(study_id)
            is_fresh = entry and time.monotonic() - entry.read_at < OLDEST_SECONDS
            if not (entry and is_fresh and entry.adoption_id == adoption_id):
                entry = self._entries[study_id] = Entry(study_id)
            return entry

    @asynccontextmanager
    async def kept_fresh(self) -> AsyncIterator[None]:
        reader = asyncio.create_task(self._keep_reading())
        try:
            yield
        finally:
            async with self._reading_ahead:  # Cancelling would leave its thread at work.
                reader.cancel()

    async def _keep_reading(self) -> None:
        while True:
            await asyncio.sleep(READ_EVERY_SECONDS)
            try:
                async with self._reading_ahead:
                    await database.read(self._read_again)
            except Exception as error:  # Requests then read for themselves, and report the fault.
                logger.warning("The gateway could not read its plans ahead (%s).", type(error).__name__)

    def _read_again(self) -> None:
        for study_id, asked_at in self._asked_at.copy().items():
            if time.monotonic() - asked_at < KEPT_READY_SECONDS:
                self._entries[study_id] = Entry(study_id)
            else:
                self._entries.pop(study_id, None)
