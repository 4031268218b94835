"""Files that are past a limit of the readers, by what each holds."""

import gzip
import zipfile
from collections.abc import Iterable
from itertools import chain, repeat
from pathlib import Path

from scenes.files.building import ods, ods_cell, ods_row, unpacked, xlsx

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
