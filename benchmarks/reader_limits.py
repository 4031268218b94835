"""How long the readers take, and how much memory, to refuse files past a limit and to read large sound ones.

Each file is read in a process of its own that may use 1 GB. Linux only.
"""

import csv
import gzip
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

import xlsxwriter

from exchange.readers import ReadError, Source, read_files
from tests.exchange.readers.files import ods, ods_cell, ods_row, unpacked, xlsx

MB = 2**20
SHEET = "xl/worksheets/sheet1.xml"


def gzipped(path: Path, start: bytes, piece: bytes, megabytes: int) -> None:
    path.write_bytes(gzip.compress(start) + gzip.compress(piece * (MB // len(piece))) * megabytes)


def workbook(path: Path, rows: Iterable[bytes], shared: str = "prompt") -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, data in unpacked(xlsx(Data=[["SHARED"]])).items():
            if name != SHEET:
                packed.writestr(name, data.replace(b"SHARED", shared.encode()))
        with packed.open(SHEET, "w") as sheet:
            sheet.writelines(chain([b"<worksheet><sheetData>"], rows, [b"</sheetData></worksheet>"]))


CELL = b'<c t="s"><v>0</v></c>'
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
PAST_A_LIMIT = {
    "2 GB, gzipped": lambda path: gzipped(path, b"prompt\n", b"a\n", 2048),
    "500 MB of short rows": lambda path: gzipped(path, b"prompt\n", b"a\n", 500),
    "500 MB of empty lines": lambda path: gzipped(path, b"", b"\n", 500),
    "500 MB in one line": lambda path: gzipped(path, b"prompt\n", b"a,", 500),
    "500 MB in one row of many lines": lambda path: gzipped(path, b"prompt,model,answer\n", b'"\n",', 500),
    "rows of a million cells": lambda path: gzipped(
        path, b"prompt,model,answer\n", b"ab," * (MB // 3 - 1) + b"\n", 500
    ),
    "500 MB of JSON Lines": lambda path: gzipped(path, b"", b'{"prompt":"a"}\n', 500),
    "500 MB in one JSON text": lambda path: gzipped(path, '{"prompt":"😀'.encode(), b"a", 500),
    "500 MB of empty JSON lists": lambda path: gzipped(path, b'{"prompt":[', b"[],", 500),
    "JSON nested 100 million deep": lambda path: gzipped(path, b"", b"[", 100),
    "YAML aliases": lambda path: path.write_text(f"tests:\n- vars:\n    a: b\n{ALIASES}"),
    "xlsx of 300 MB": lambda path: workbook(path, repeat(b" " * MB, 300)),
    "xlsx of 6 million cells": lambda path: workbook(path, repeat(b"<row>" + CELL * 1000 + b"</row>", 6000)),
    "xlsx of 600,000 rows": lambda path: workbook(path, repeat((b"<row>" + CELL + b"</row>") * 1000, 600)),
    "xlsx with one far cell": lambda path: workbook(path, [b"<row>", CELL, b'<c r="XFD1048576"><v>1</v></c></row>']),
    "xlsx repeating a long text": lambda path: workbook(path, repeat(b"<row>" + CELL + b"</row>", 9999), "a" * MB),
    "xlsx nested 10 million deep": lambda path: workbook(path, repeat(b"<a>" * 1000, 10_000)),
    "ods repeating a cell": lambda path: path.write_bytes(
        ods(ods_row(ods_cell("a", 'table:number-columns-repeated="16000"'), repeated=10**6))
    ),
    "ods of a billion spaces": lambda path: path.write_bytes(
        ods(ods_row(ods_cell("a").replace(">a<", '><text:s text:c="1000000000"/><')))
    ),
}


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
