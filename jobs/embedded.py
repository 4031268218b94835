"""The embedded broker: kombu's SQLAlchemy transport on a SQLite file, made cheap to poll."""

import sqlite3
from functools import cached_property
from queue import Empty
from typing import Any

from kombu.transport import sqlalchemy

_ANY_WAITING = """
    SELECT 1 FROM kombu_message JOIN kombu_queue ON kombu_queue.id = queue_id WHERE visible = 1 AND name = ? LIMIT 1
"""
_CONNECTION_ERRORS: Any = (*sqlalchemy.Transport.connection_errors, sqlite3.OperationalError)


class Channel(sqlalchemy.Channel):
    @cached_property
    def _reader(self) -> sqlite3.Connection | None:
        """None if the operator has named a broker in another kind of database."""
        url = self.session.get_bind().url
        if url.get_backend_name() != "sqlite":
            return None
        return sqlite3.connect(url.database, timeout=20, check_same_thread=False)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        """kombu's own look takes the write lock and milliseconds of processor, ten times a second in each worker."""
        if self._reader and not self._reader.execute(_ANY_WAITING, [queue]).fetchall():
            raise Empty
        return super()._get(queue)

    def close(self) -> None:
        """kombu leaves its session to the garbage collector, and fifteen of those use up the pool of connections."""
        super().close()
        if self._session is not None:
            self._session.close()


class Transport(sqlalchemy.Transport):
    Channel = Channel
    polling_interval = 0.1  # As a transport option, this would be passed on to SQLAlchemy and crash the worker.
    connection_errors = _CONNECTION_ERRORS
