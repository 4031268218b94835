"""An embedded database that is too damaged to restore into."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.db import connection
from django.utils import timezone

from palate.operations.faults import Fault, fault_of


def is_database_damaged() -> bool:
    path = Path(connection.settings_dict["NAME"])
    if connection.vendor != "sqlite" or not path.is_file():
        return False
    try:
        with closing(sqlite3.connect(path, timeout=20)) as file:
            return file.execute("PRAGMA quick_check(1)").fetchone() != ("ok",)
    except sqlite3.DatabaseError as error:
        return fault_of(error) is Fault.DAMAGED


def set_database_aside() -> Path:
    """Keep it, with its log, under another name: it may hold votes that the backup lacks."""
    connection.close()
    path = Path(connection.settings_dict["NAME"])
    kept = path.with_name(f"damaged-{timezone.now():%Y%m%d-%H%M%S-%f}.sqlite3")
    for ending in ("", "-wal", "-shm"):
        part = Path(f"{path}{ending}")
        if part.exists():
            part.rename(f"{kept}{ending}")
    return kept
