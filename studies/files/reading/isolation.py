"""Documents and pictures are read in a child process, so that a crash, a hang or a bomb costs only that file.

The file goes in through a pipe. Back comes one line of JSON, followed by the picture if there is one.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress

from studies.files.reading import limits
from studies.files.reading.kinds import Kind
from studies.files.reading.results import Content, ReadFile, Unfit

TOO_SLOW = f"{{name}} took more than {limits.SECONDS} seconds to read. Attach a smaller part of it instead."
CRASHED = (
    "{name} could not be read: it is damaged, or needs more memory than one file may use. "
    "Save a new copy of the part that matters and attach that."
)

COMMAND = [sys.executable, "-B", "-P", "-m", "studies.files.reading.child"]
# Only what Python needs to start. The rest of a worker's environment holds keys and passwords.
_INHERITED = ("PATH", "HOME", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "APPDATA")


def read_in_child(kind: Kind, data: Content) -> ReadFile:
    output = _run_child(kind, data)
    header, _, picture = output.partition(b"\n")
    fields = json.loads(header)
    if "refusal" in fields:
        raise Unfit(fields["refusal"])
    return ReadFile(picture=picture, **fields)


def start_child(kind: Kind, size: int) -> subprocess.Popen[bytes]:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment["OPENBLAS_NUM_THREADS"] = "1"  # openpyxl imports numpy, which would reserve memory for every core.
    return subprocess.Popen(
        [*COMMAND, kind, str(size)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A library's warning can quote the file.
        env=environment,
    )


def _run_child(kind: Kind, data: Content) -> bytes:
    """`communicate` will not do: it closes the child's input, which is how the child knows that its parent has gone."""
    child = start_child(kind, len(data))
    assert child.stdin
    assert child.stdout
    overdue = threading.Event()

    def stop() -> None:
        overdue.set()
        child.kill()

    timer = threading.Timer(limits.SECONDS, stop)
    timer.daemon = True
    output = b""
    with suppress(OSError), child:  # The pipe breaks if the child dies early.
        timer.start()
        child.stdin.write(data)
        child.stdin.flush()
        output = child.stdout.read()
        child.wait()
    timer.cancel()
    if child.returncode or not output:
        raise Unfit(TOO_SLOW if overdue.is_set() else CRASHED)
    return output
