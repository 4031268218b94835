"""Bringing the database up to date before a command uses it."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

MIGRATION_LOCK = 0x70616C61


def prepare_database() -> None:
    # SQLite's first connection switches a new file to WAL, which fails at once if another process is doing the same.
    if connection.vendor != "sqlite" and not _lacks_migrations() and _has_cache_table():
        return
    with _one_process_at_a_time():
        if _lacks_migrations():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        call_command("createcachetable", verbosity=0)


def _lacks_migrations() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _has_cache_table() -> bool:
    return settings.CACHES["default"]["LOCATION"] in connection.introspection.table_names()


@contextmanager
def _one_process_at_a_time() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    # A transaction pooler would leave a session's lock with whoever gets that session next.
    # So the lock is a transaction's, which stays open on a connection of its own.
    with connection.wrap_database_errors:
        holder = connection.Database.connect(**connection.get_connection_params())  # type: ignore[attr-defined]
        with closing(holder):
            while not holder.execute("SELECT pg_try_advisory_xact_lock(%s)", [MIGRATION_LOCK]).fetchone()[0]:
                holder.rollback()  # Those who wait must not use up the pooler's connections.
                time.sleep(0.2)
            holder.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield
            holder.rollback()
