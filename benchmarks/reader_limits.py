"""How long the readers take, and how much memory, to refuse files past a limit and to read large sound ones.

Each file is read in a process of its own that may use 1 GB. Linux only.
"""

import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import xlsxwriter

from exchange.readers import ReadError, Source, read_files
from scenes.files.oversized import PAST_A_LIMIT


def _answers(count: int) -> Iterator[list[str]]:
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghij", k=7)) for _ in range(5000)]
    for number in range(count):
        yield [f"Question {number // 10}", f"model-{number % 10}", " ".join(chance.choices(words, k=125))]


def write_answers(path: Path, kind: str, count: int) -> None:
    """Answers of 1,000 characters by ten models."""
    header = ["prompt", "model", "answer"]
    if kind == "xlsx":
        with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(chain([header], _answers(count))):
                sheet.write_row(number, 0, row)
        return
    with path.open("w", newline="") as stream:
        if kind == "CSV":
            csv.writer(stream).writerows(chain([header], _answers(count)))
        else:
            stream.writelines(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in _answers(count))


def read_capped(path: Path) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    start = time.process_time()
    try:
        outcome = f"{len(read_files([Source('file', path)]).answers):,} answers"
    except ReadError as error:
        outcome = str(error)[:110]
    seconds = time.process_time() - start
    print(f"{seconds:5.1f} s {_peak_megabytes():4} MB  {outcome}")


def _peak_megabytes() -> int:
    status = Path("/proc/self/status").read_text().splitlines()
    peak = next(line for line in status if line.startswith("VmHWM"))
    return int(peak.split()[1]) // 1024


def measure(path: Path) -> str:
    command = [sys.executable, "-m", "benchmarks.reader_limits", str(path)]
    result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
    return result.stdout.strip("\n") or f"CRASHED {result.stderr[-200:]}"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "file"
        for name, write in PAST_A_LIMIT.items():
            write(path)
            print(f"{name:32}{measure(path)}", flush=True)
        for kind in ("CSV", "JSON Lines", "xlsx"):
            for count in (10_000, 100_000):
                write_answers(path, kind, count)
                print(f"{kind:32}{measure(path)}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        read_capped(Path(sys.argv[1]))
    else:
        main()
