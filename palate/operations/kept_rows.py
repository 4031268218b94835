"""Keeping out of a backup what people were promised would be gone within a week."""

import sqlite3
from contextlib import closing
from pathlib import Path

from gateway.kept.models import KeptPicture, KeptRequest


def drop_kept_requests(path: Path) -> None:
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        file.execute("PRAGMA secure_delete = ON")
        file.execute("PRAGMA journal_mode = OFF")  # A draft that fails is thrown away.
        # The backup before an upgrade may be older than these tables.
        present = {name for (name,) in file.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        tables = present & {KeptPicture._meta.db_table, KeptRequest._meta.db_table}
        deleted = [file.execute(f'DELETE FROM "{table}"').rowcount for table in tables]
        if any(deleted):
            file.execute("VACUUM")
