"""What a process and all that it has started use, as Linux reports it."""

import os
from contextlib import suppress
from pathlib import Path


def family(pid):
    members = [pid]
    with suppress(OSError):  # It has just ended.
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                members += family(int(child))
    return members


def family_megabytes(pid):
    """The proportional set size, in which a page that several processes share is counted once."""
    kilobytes = 0
    for member in family(pid):
        with suppress(OSError, StopIteration):
            lines = Path(f"/proc/{member}/smaps_rollup").read_text().splitlines()
            kilobytes += int(next(line for line in lines if line.startswith("Pss:")).split()[1])
    return kilobytes / 1024


def family_processor_seconds(pid):
    """With those of children that have ended."""
    ticks = 0
    for member in family(pid):
        with suppress(OSError):
            fields = Path(f"/proc/{member}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")
