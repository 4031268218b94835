"""For commands that queue paid work: asking first, and waiting for the job."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack

from django.core.management.base import CommandError
from tqdm import tqdm

from jobs.broker import is_embedded
from jobs.leases import has_worker
from jobs.models import Job
from palate.operations.processes import running_workers

# A heartbeat outlives its worker, so a job that nobody has taken by now also counts as having none.
PICKUP_S = 3.0
POLL_S = 0.2


def confirm() -> None:
    if not sys.stdin or not sys.stdin.isatty():
        raise CommandError("Nothing was started, as there is no terminal to ask on. Pass --yes to go ahead.")
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise CommandError("Nothing was started.")


def wait_for(job: Job, *, unit: str, cancel: Callable[[], None] | None = None) -> None:
    """Show progress until `job` has ended. On the embedded default, start a worker for it if none runs.

    Ctrl-C calls `cancel`, and waits for the job to notice; a second one does not wait.
    """
    with ExitStack() as workers:
        workers.enter_context(running_workers(()))  # The sweeper alone, which brings the job back if its worker dies.
        try:
            _follow(job, unit, workers)
        except KeyboardInterrupt:
            if not cancel:
                raise
            cancel()
            while job.is_active:
                time.sleep(POLL_S)
                job.refresh_from_db()


def require_done(job: Job, *, advice: str) -> None:
    """End the command, with the job's reason, if the job failed or was cancelled."""
    if job.state != Job.State.DONE:
        reason = " ".join(job.message.split()) or "The run was cancelled."
        raise CommandError(f"{reason} {advice}")


def _follow(job: Job, unit: str, workers: ExitStack) -> None:
    alone = False
    running_at = time.monotonic()
    interval = 0.1 if sys.stderr.isatty() else 5  # A log keeps every redraw.
    with tqdm(initial=job.done, unit=unit, mininterval=interval, file=sys.stderr) as bar:
        while job.is_active:
            if job.state == Job.State.RUNNING:
                running_at = time.monotonic()
            if not alone and (not has_worker(job.queue) or time.monotonic() - running_at > PICKUP_S):
                alone = True
                if is_embedded():
                    workers.enter_context(running_workers((job.queue,), sweep=False))
                else:
                    bar.write("Waiting for a worker. If none runs, start one with `palate worker`.", file=sys.stderr)
            time.sleep(POLL_S)
            job.refresh_from_db()
            bar.total = job.total or None
            bar.update(job.done - bar.n)
