"""Being a Celery worker."""

import os
import warnings
from collections.abc import Sequence

from jobs.broker import declare_queues
from jobs.connections import release_connection
from jobs.leases import lease_renewer
from jobs.registry import Queue, load_handlers
from palate.celery import app

THREADS = 128


def use_one_blas_thread() -> None:
    """Call this before numpy is imported. On many small matrices, more threads would only fight the web server."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def work(queues: Sequence[str], threads: int = THREADS) -> None:
    if list(queues) == [Queue.RANKINGS] and hasattr(os, "nice"):
        os.nice(5)  # A voter's next pair comes before a ranking.
    use_one_blas_thread()
    os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
    # Its advice names an option that `palate` lacks, and pushes the first admin's link off the screen.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    declare_queues()
    load_handlers(queues)
    release_connection()
    lease_renewer.start(queues=queues)
    app.Worker(
        queues=queues,
        pool="threads",  # Jobs mostly wait for a model server or the database.
        concurrency=threads,
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    ).start()
