"""Handing this thread's database connection back. There are far more threads than the pool has connections."""

from django.db import connection


def release_connection() -> None:
    """Call this before a long wait, and when a thread's work ends. The next query takes a connection again.

    A transaction keeps its connection, since its writes would be lost with it.
    """
    if not connection.in_atomic_block:
        connection.close()


def recycle_connection() -> None:
    """For a loop that is soon back: return a pooled or broken connection, but keep a sound one to SQLite open."""
    if not connection.in_atomic_block:
        connection.close_if_unusable_or_obsolete()
