import os
import warnings
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from jobs.broker import declare_queues
from jobs.connections import release_connection
from jobs.leases import lease_renewer
from jobs.registry import Queue, load_handlers
from palate.celery import app
from palate.management.base import DatabaseCommand
from palate.operations.processes import exit_when_stdin_closes


class Command(DatabaseCommand):
    help = "Run background jobs in a Celery worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", default=",".join(Queue), help="default: %(default)s")
        parser.add_argument("--threads", type=int, default=128, help="jobs at once (default: %(default)s)")
        parser.add_argument("--exit-with-stdin", action="store_true", help="end when standard input closes")

    def handle(self, *args: Any, queues: str, threads: int, exit_with_stdin: bool, **options: Any) -> None:
        names = queues.split(",")
        if unknown := set(names) - set(Queue):
            raise CommandError(f"There is no queue '{unknown.pop()}'. The queues are {', '.join(Queue)}.")
        if exit_with_stdin:
            exit_when_stdin_closes()
        if names == [Queue.RANKINGS] and hasattr(os, "nice"):
            os.nice(5)  # A voter's next pair comes before a ranking.
        # Many small matrices: BLAS's own threads would only fight the web server for the processor.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
        # Its advice names an option that `palate` lacks, and pushes the first admin's link off the screen.
        warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
        declare_queues()
        load_handlers(names)
        release_connection()
        lease_renewer.start(queues=names)
        app.Worker(
            queues=names,
            pool="threads",  # Jobs mostly wait for a model server or the database.
            concurrency=threads,
            quiet=True,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        ).start()
