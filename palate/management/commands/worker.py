from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from jobs.lifeline import exit_when_stdin_closes
from jobs.registry import Queue
from palate.management.base import DatabaseCommand
from palate.operations.working import THREADS, work


class Command(DatabaseCommand):
    help = "Run background jobs in a Celery worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", default=",".join(Queue), help="default: %(default)s")
        parser.add_argument("--threads", type=int, default=THREADS, help="jobs at once (default: %(default)s)")
        parser.add_argument("--exit-with-stdin", action="store_true", help="end when standard input closes")

    def handle(self, *args: Any, queues: str, threads: int, exit_with_stdin: bool, **options: Any) -> None:
        names = queues.split(",")
        if unknown := set(names) - set(Queue):
            raise CommandError(f"There is no queue '{unknown.pop()}'. The queues are {', '.join(Queue)}.")
        if exit_with_stdin:
            exit_when_stdin_closes(0)  # Unfinished jobs lose their leases and are run again.
        work(names, threads)
