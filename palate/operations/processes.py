"""Workers, and a gateway, that live exactly as long as the command that started them."""

import logging
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from multiprocessing.process import BaseProcess

from jobs.broker import declare_queues
from jobs.registry import Queue
from jobs.sweeper import sweep_until

logger = logging.getLogger(__name__)

Keeper = Callable[[threading.Event], None]  # Keeps something running until the event is set.

# A process for each queue, so that neither a ranking nor a bulk run competes with a streaming answer for Python's lock.
WORKER_QUEUES = tuple(queue.value for queue in Queue)
ONE_WORKER = (",".join(WORKER_QUEUES),)


@contextmanager
def running_workers(
    queue_sets: tuple[str, ...], *, sweep: bool = True, forks: Mapping[str, BaseProcess] | None = None
) -> Iterator[None]:
    """Run a Celery worker for each set of queues, and the sweeper. `forks` are those that run already."""
    declare_queues()
    keepers: list[Keeper] = []
    for queues in queue_sets:
        fork = forks.get(queues) if forks else None
        keepers.append(partial(_keep, f"worker for {queues}", ["worker", "--queues", queues], fork))
    if sweep:
        keepers.append(sweep_until)
    with _running(keepers):
        yield


def running_gateway(host: str, port: int) -> AbstractContextManager[None]:
    return _running([partial(_keep, "gateway", ["gateway", f"--host={host}", f"--port={port}"], None)])


@contextmanager
def _running(keepers: list[Keeper]) -> Iterator[None]:
    stop = threading.Event()
    threads = [threading.Thread(target=keeper, args=(stop,), daemon=True) for keeper in keepers]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(timeout=5)


def _keep(name: str, arguments: list[str], fork: BaseProcess | None, stop: threading.Event) -> None:
    code = _watch_fork(fork, stop) if fork else _run(arguments, stop)
    while not stop.wait(1):
        logger.error("The %s ended with code %s; starting another.", name, code)
        code = _run(arguments, stop)


def _watch_fork(fork: BaseProcess, stop: threading.Event) -> int | None:
    while fork.is_alive() and not stop.wait(1):
        pass
    fork.kill()
    fork.join()
    return fork.exitcode


def _run(arguments: list[str], stop: threading.Event) -> int:
    command = [sys.executable, "-P", "-m", "palate", *arguments, "--exit-with-stdin"]
    # Leaving the block closes the child's standard input, as our death would, and that ends it.
    # Its own group spares it Ctrl-C. A session of its own would make Linux ignore its lower priority.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.__stderr__, process_group=0) as child:
        while child.poll() is None and not stop.wait(1):
            pass
    return child.returncode
