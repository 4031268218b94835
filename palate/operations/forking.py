"""On Linux, the first workers of `palate serve` are forks of it, and so share the memory of the code it has loaded.

Windows cannot fork, and macOS's own libraries can crash in a fork. There each worker loads the code for itself.
"""

import gc
import multiprocessing
import os
import socket
import sys
from importlib import import_module
from multiprocessing.process import BaseProcess

from django.db import connection
from django.urls import get_resolver

from jobs.lifeline import exit_when_stdin_closes
from jobs.registry import Queue, load_handlers
from palate.operations.working import work

# What each worker would otherwise import for itself, beside the jobs' handlers.
_WORKER_MODULES = ("jobs.embedded", "celery.apps.worker", "celery.worker.consumer", "celery.worker.components")


def fork_workers(queue_sets: tuple[str, ...], listener: socket.socket) -> dict[str, BaseProcess]:
    """Call this before any thread starts or the broker is used: a fork must inherit no lock and no connection."""
    if sys.platform != "linux":
        return {}
    _load_code()
    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()  # type: ignore[attr-defined]
    gc.freeze()  # Collecting garbage writes to every object, and a page that is written to is copied.
    context = multiprocessing.get_context("fork")
    forks: dict[str, BaseProcess] = {}
    for queues in queue_sets:
        forks[queues] = context.Process(target=_work, args=(queues, listener), daemon=True)
        forks[queues].start()
    return forks


def _load_code() -> None:
    get_resolver().url_patterns  # noqa: B018  Imports every view.
    load_handlers(list(Queue))
    for name in _WORKER_MODULES:
        import_module(name)


def _work(queues: str, listener: socket.socket) -> None:
    """Become what `processes.py` would have started."""
    parent = multiprocessing.parent_process()
    assert parent
    listener.close()
    os.setpgid(0, 0)
    os.dup2(parent.sentinel, 0)
    os.dup2(2, 1)
    exit_when_stdin_closes(0)
    work(queues.split(","))
