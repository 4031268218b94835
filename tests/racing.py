"""Running one action in the middle of another, at each point where the first talks to the database."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

from django.db import connection

from voting import queries

# An action that has not ended by then is taken to be waiting for a lock. If it is only slow, the race is a later one.
BLOCKED_AFTER_SECONDS = 0.06


def race(first, second, *, at):
    """Start `second` just before `first` sends its statement number `at`, counted from 0.

    Returns both results, or None if `first` sends fewer statements.
    """
    started = []
    count = 0
    with ThreadPoolExecutor(1) as pool:

        def before_statement():
            nonlocal count
            if count == at:
                started.append(pool.submit(_closing, second))
                wait(started, BLOCKED_AFTER_SECONDS)
            count += 1

        with _watching_statements(before_statement):
            result = first()
        return (result, started[0].result()) if started else None


def _closing(action):
    try:
        return action()
    finally:
        connection.close()


@contextmanager
def _watching_statements(before):
    thread = threading.current_thread()
    run_plain_sql = queries._run

    def watch_orm(execute, *arguments):
        before()
        return execute(*arguments)

    def watch_plain_sql(*arguments):
        # On PostgreSQL these go round Django's cursor.
        if threading.current_thread() is thread and connection.vendor == "postgresql":
            before()
        return run_plain_sql(*arguments)

    queries._run = watch_plain_sql
    try:
        with connection.execute_wrapper(watch_orm):
            yield
    finally:
        queries._run = run_plain_sql
