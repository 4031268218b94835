"""Clearing deleted text out of SQLite's write-ahead log. The setting `secure_delete` clears the database file."""

from django.db import connection

WAIT_MS = 250  # Writers wait meanwhile. If a reader takes longer, the next sweep does it.


def scrub_log() -> None:
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        (usual_wait,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {WAIT_MS}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_wait:d}")
