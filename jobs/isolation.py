"""Long computations run in a short-lived process of low priority.

In a worker's own process they would hold Python's lock against the quick job. The child only reads the database,
since a process that waits for the processor must not hold SQLite's write lock meanwhile.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, get_type_hints

import django
from celery import current_task
from django.utils.module_loading import import_string
from pydantic import TypeAdapter

from jobs.connections import release_connection
from jobs.lifeline import exit_when_stdin_closes

T = TypeVar("T")

NICENESS = 3  # On top of the worker's own. Much more, and a busy machine would starve it for minutes.
CHILDREN = 2  # Of each sort, in one worker. Each takes 150 MB or more.

_background_places = threading.Semaphore(CHILDREN)
_awaited_places = threading.Semaphore(CHILDREN)


def in_worker() -> bool:
    return bool(current_task)


def compute(function: Callable[..., T], *arguments: Any, heavy: bool = True, awaited: bool = False) -> T:
    """Call a module's function. Its arguments must be fit for JSON, and its result comes back as the annotated type.

    Work that a person has asked for is `awaited`, and does not queue behind work that nobody watches.
    """
    if not (heavy and in_worker()):
        return function(*arguments)
    release_connection()
    path = f"{function.__module__}.{function.__name__}"
    command = [sys.executable, "-P", "-m", __name__, path, json.dumps(arguments)]
    places = _awaited_places if awaited else _background_places
    with places, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout
        output = child.stdout.read()
        if child.wait():
            raise subprocess.CalledProcessError(child.returncode, command)
    return _result_adapter(function).validate_json(output)


def _result_adapter(function: Callable[..., Any]) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(function)["return"])


def _main(path: str, arguments: str) -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    exit_when_stdin_closes(1)
    django.setup()
    function = import_string(path)
    result = function(*json.loads(arguments))
    sys.stdout.buffer.write(_result_adapter(function).dump_json(result))
    sys.stdout.flush()
    os._exit(0)  # The database pool's threads would delay an orderly exit.


if __name__ == "__main__":
    _main(*sys.argv[1:])
