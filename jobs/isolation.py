"""Long computations run in a short-lived process of low priority.

In a worker's own process they would hold Python's lock against the quick job. The child only reads the database,
since a process that waits for the processor must not hold SQLite's write lock meanwhile.
"""

import json
import os
import subprocess
import sys
import threading
from typing import Any

import django
from celery import current_task
from django.utils.module_loading import import_string

from jobs.connections import release_connection

NICENESS = 3  # On top of the worker's own. Much more, and a busy machine would starve it for minutes.


def in_worker() -> bool:
    return bool(current_task)


def compute(path: str, *arguments: Any, heavy: bool = True) -> Any:
    """Call the function at this dotted path. Its arguments and its result must be fit for JSON."""
    if not (heavy and in_worker()):
        return import_string(path)(*arguments)
    release_connection()
    command = [sys.executable, "-P", "-m", __name__, path, json.dumps(arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout
        output = child.stdout.read()
        if child.wait():
            raise subprocess.CalledProcessError(child.returncode, command)
    return json.loads(output)


def _end_with_parent() -> None:
    os.read(0, 1)  # Returns when the parent's end of the pipe closes.
    os._exit(1)


def _main(path: str, arguments: str) -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    django.setup()
    result = import_string(path)(*json.loads(arguments))
    print(json.dumps(result), flush=True)
    os._exit(0)  # The database pool's threads would delay an orderly exit.


if __name__ == "__main__":
    _main(*sys.argv[1:])
