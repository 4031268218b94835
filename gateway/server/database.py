"""Django's queries block, so the event loop hands them to a few threads."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from jobs.connections import recycle_connection

T = TypeVar("T")

# Apart, so that a write which waits for SQLite's lock delays nobody's answer.
_readers = ThreadPoolExecutor(4, "gateway-reads")
_writers = ThreadPoolExecutor(2, "gateway-writes")


async def read(queries: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_readers, _run, queries)


async def write(queries: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_writers, _run, queries)


def _run(queries: Callable[[], T]) -> T:
    try:
        return queries()
    finally:
        recycle_connection()
