"""Why storage refused, in words for whoever asked. SQLite, PostgreSQL and the system each have their own codes."""

import errno
import sqlite3
from enum import Enum

from django.db import InterfaceError, OperationalError


class Fault(Enum):
    BUSY = "The database is busy or cannot be reached. Try again shortly."
    FULL = "The server's disk is full, so nothing can be saved. Tell an admin, and try again once there is room."
    READ_ONLY = "The database is read-only, so nothing can be saved. Tell an admin."
    DISK = "The server's disk is full or failing, so nothing can be saved. Tell an admin."
    DAMAGED = "The database is damaged. An admin must restore a backup."


# SQLite reports a quota, and a full disk under its shared-memory file, as an input/output error.
_SQLITE = {
    sqlite3.SQLITE_FULL: Fault.FULL,
    sqlite3.SQLITE_READONLY: Fault.READ_ONLY,
    sqlite3.SQLITE_IOERR: Fault.DISK,
    sqlite3.SQLITE_CORRUPT: Fault.DAMAGED,
    sqlite3.SQLITE_NOTADB: Fault.DAMAGED,
}
_POSTGRESQL = {
    "53100": Fault.FULL,
    "25006": Fault.READ_ONLY,
    "42501": Fault.READ_ONLY,  # The role may not write.
    "58030": Fault.DISK,
    "XX001": Fault.DAMAGED,
    "XX002": Fault.DAMAGED,
}
_SYSTEM = {errno.ENOSPC: Fault.FULL, errno.EDQUOT: Fault.FULL}
_LOCK_NOT_AVAILABLE = "55P03"


def fault_of(error: BaseException | None) -> Fault | None:
    """None if the error is not the storage's."""
    cause = error
    while cause:
        fault = (
            _SQLITE.get(_sqlite_code(cause))
            or _POSTGRESQL.get(getattr(cause, "sqlstate", ""))
            or _SYSTEM.get(getattr(cause, "errno", 0))
        )
        if fault:
            return fault
        cause = cause.__cause__ or cause.__context__  # A failed rollback, for one, hides what came before it.
    return Fault.BUSY if isinstance(error, OperationalError | InterfaceError) else None


def is_lock_timeout(error: BaseException) -> bool:
    """Whether the database answered, but another writer held its lock."""
    cause = error.__cause__
    return _sqlite_code(cause) == sqlite3.SQLITE_BUSY or getattr(cause, "sqlstate", "") == _LOCK_NOT_AVAILABLE


def _sqlite_code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF  # The higher bits give detail.
