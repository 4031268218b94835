"""Keeping out of a backup the studies that have been deleted, but whose rows are still being cleared away."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path


def drop_deleted_studies(path: Path) -> None:
    """By the file's own keys, since the backup before an upgrade has older tables than the models describe."""
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        columns = [name for _, name, *_ in file.execute("PRAGMA table_info(studies_study)")]
        if "deleted_at" not in columns:
            return
        file.execute("PRAGMA secure_delete = ON")
        file.execute("PRAGMA journal_mode = OFF")  # A draft that fails is thrown away.
        file.execute("BEGIN")
        has_deleted = file.execute("DELETE FROM studies_study WHERE deleted_at IS NOT NULL").rowcount
        # No row points into another study, so whatever has lost its parent belonged to one of these.
        while has_deleted and (orphans := _orphans(file)):
            for table, rows in orphans.items():
                file.executemany(f'DELETE FROM "{table}" WHERE rowid = ?', rows)
        file.execute("COMMIT")
        if has_deleted:
            file.execute("VACUUM")


def _orphans(file: sqlite3.Connection) -> dict[str, list[tuple[int]]]:
    orphans = defaultdict(list)
    for table, rowid, *_ in file.execute("PRAGMA foreign_key_check"):
        orphans[table].append((rowid,))
    return orphans
