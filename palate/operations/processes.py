"""Worker processes that live exactly as long as the command that started them."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from jobs.broker import declare_queues
from jobs.registry import Queue
from jobs.sweeper import sweep_until

logger = logging.getLogger(__name__)

# A process for each queue, so that neither a ranking nor a bulk run competes with a streaming answer for Python's lock.
WORKER_QUEUES = tuple(queue.value for queue in Queue)
ONE_WORKER = (",".join(WORKER_QUEUES),)


@contextmanager
def running_workers(queue_sets: tuple[str, ...], *, sweep: bool = True) -> Iterator[None]:
    """Run a Celery worker for each set of queues, and the sweeper."""
    declare_queues()
    stop = threading.Event()
    threads = [threading.Thread(target=_keep_worker, args=(queues, stop), daemon=True) for queues in queue_sets]
    if sweep:
        threads.append(threading.Thread(target=sweep_until, args=(stop,), daemon=True))
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(timeout=5)


def _keep_worker(queues: str, stop: threading.Event) -> None:
    command = [sys.executable, "-P", "-m", "palate", "worker", "--queues", queues, "--exit-with-stdin"]
    while not stop.is_set():
        # Leaving the block closes the worker's standard input, as our death would, and that ends it.
        # Its own group spares it Ctrl-C. A session of its own would make Linux ignore its lower priority.
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.__stderr__, process_group=0) as worker:
            while worker.poll() is None and not stop.wait(1):
                pass
        if not stop.wait(1):
            logger.error("The worker for %s ended with code %s; starting another.", queues, worker.returncode)


def exit_when_stdin_closes() -> None:
    def watch() -> None:
        while os.read(0, 1024):
            pass
        os._exit(0)  # Unfinished jobs lose their leases and are run again.

    threading.Thread(target=watch, daemon=True).start()
