"""How long `read_upload` takes, and how much memory, to read large sound files and to refuse those past a limit.

Each file is read from a process of its own that may use 1 GB, as may its child. The baseline is the bare library call,
under the same cap. Then each is sent as a task to a running Palate. Linux only.
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

import xlsxwriter
from PIL import Image

from scenes import documents
from scenes.installation import Installation
from scenes.providers.fake import FakeProvider
from scenes.resources import family_megabytes
from studies.files.reading import limits
from studies.files.reading.results import UnreadableFile
from studies.files.reading.uploads import read_upload

BASELINE_SECONDS = 30
BASELINES = {
    ".pdf": "import pypdfium2; [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]",
    ".docx": "import docx; [paragraph.text for paragraph in docx.Document(path).paragraphs]",
    ".xlsx": "import openpyxl; list(openpyxl.load_workbook(path, read_only=True).active.values)",
    ".picture": (
        "import io, PIL.Image; picture = PIL.Image.open(path); picture.thumbnail((2048, 2048)); "
        "picture.convert('RGB').save(io.BytesIO(), 'JPEG')"
    ),
    ".txt": "open(path, errors='replace').read()",
}
CROWD = 20  # As many files as one person may have waiting.
CLAUSE = b"<w:p><w:r><w:t>The simulated supplier shall deliver the simulated goods on time.</w:t></w:r></w:p>"


def word_file(element: bytes, thousands: int) -> bytes:
    opening = b'<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>'
    chunks = [opening, *[element * 1000] * thousands, b"</w:body></w:document>"]
    return documents.with_parts(documents.LETTER.read_bytes(), {"word/document.xml": chunks})


def falsely_sized_zip() -> bytes:
    true_size = (1000 * 2**20).to_bytes(4, "little")
    return documents.zip_bomb(1000).replace(true_size, (1000).to_bytes(4, "little"))


def workbook(rows: int, *, far_corner: bool = False) -> bytes:
    stream = BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for row in range(rows):
            sheet.write_row(row, 0, [f"Item {row}", *range(row, row + 8)])
            sheet.write_formula(row, 9, f"=B{row + 1}+1", value=row + 1)
        if far_corner:
            sheet.write("XFD1048576", "far")
    return stream.getvalue()


def photo(width: int, height: int, file_format: str, mode: str = "RGB") -> bytes:
    blots = Image.frombytes(mode, (40, 30), random.Random(0).randbytes(40 * 30 * len(mode)))
    return documents.saved(blots.resize((width, height), Image.Resampling.NEAREST), file_format)


SOUND = {
    "100 dense pages.pdf": lambda: documents.long_pdf(100, lines=60),
    "100 pages of figures.pdf": lambda: documents.pdf_of(*[documents.text_page(*["1,234.56 78 " * 8] * 60)] * 100),
    "8,000 paragraphs.docx": lambda: word_file(CLAUSE, 8),
    "70,000 cells.xlsx": lambda: workbook(7000),
    "cell at XFD1048576.xlsx": lambda: workbook(1, far_corner=True),
    "48-megapixel JPEG.picture": lambda: photo(8000, 6000, "JPEG"),
    "24-megapixel PNG with alpha.picture": lambda: photo(6000, 4000, "PNG", "RGBA"),
    "24-megapixel WebP.picture": lambda: photo(6000, 4000, "WEBP"),
    "600,000 characters in Shift JIS.txt": lambda: "会議の資料を送ります。\n".encode("cp932") * 50_000,
}
PAST_A_LIMIT = {
    "5,000 pages.pdf": lambda: documents.long_pdf(5000),
    "400 dense pages.pdf": lambda: documents.long_pdf(400, lines=60),
    "unpacks to 1 GB.pdf": documents.pdf_bomb,
    "5 million letters on a page.pdf": lambda: documents.pdf_of(documents.text_page(*["word " * 20] * 50_000)),
    "unpacks to 1 GB.docx": lambda: documents.zip_bomb(1000),
    "the same, declared as 1 KB.docx": falsely_sized_zip,
    "15 million empty paragraphs.docx": lambda: word_file(b"<w:p/>", 15_000),
    "200,000 paragraphs.docx": lambda: word_file(CLAUSE, 200),
    "a million cells.xlsx": lambda: workbook(100_000),
    "400-megapixel PNG.picture": documents.pixel_bomb,
    "120-megapixel JPEG.picture": lambda: photo(12_000, 10_000, "JPEG", "L"),
    "19 MB.txt": lambda: b"A line of a log.\n" * 1_170_000,
}


def _cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


def _outcome(data: bytes) -> str:
    try:
        return read_upload("It", data).extent
    except UnreadableFile as refusal:
        return str(refusal)[:70]


def _own_peak_megabytes() -> int:
    status = Path("/proc/self/status").read_text().splitlines()
    peak = next(line for line in status if line.startswith("VmHWM"))
    return int(peak.split()[1]) // 1024


def _child_peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024


def read_capped(path: Path) -> None:
    _cap_memory()
    start = time.perf_counter()
    outcome = _outcome(path.read_bytes())
    figures = f"{time.perf_counter() - start:5.1f} s {_own_peak_megabytes():3} + {_child_peak_megabytes():3} MB"
    print(f"{figures}   baseline {_baseline(path)}   {outcome}")


def _baseline(path: Path) -> str:
    command = [sys.executable, "-c", f"path = {str(path)!r}; {BASELINES[path.suffix]}"]
    start = time.perf_counter()
    try:
        result = subprocess.run(command, capture_output=True, check=False, timeout=BASELINE_SECONDS)
    except subprocess.TimeoutExpired:
        return f"over {BASELINE_SECONDS} s    "
    return f"{time.perf_counter() - start:5.1f} s {'failed' if result.returncode else '      '}"


def read_crowd(data: bytes) -> None:
    start = time.perf_counter()
    with ThreadPoolExecutor(limits.CHILDREN) as pool:  # As many as a worker lets through.
        outcomes = list(pool.map(_outcome, [data] * CROWD))
    print(f"{CROWD} at once: {time.perf_counter() - start:.1f} s  {set(outcomes)}")


def send_as_task(palate: Installation, token: str, path: Path) -> None:
    """From the start of the upload to the reply, with the peak memory of all of Palate's processes together."""
    form = {"data": {"prompt": "Sum this up"}, "files": {"files": (path.name, path.read_bytes())}}
    peak = 0.0
    start = time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(palate.fetch, "POST", "/studies/demo/tasks", token, **form)
        while not sending.done():
            peak = max(peak, family_megabytes(palate.processes["web"].pid))
            time.sleep(0.05)
    print(f"{path.name:38}{time.perf_counter() - start:5.1f} s {peak:4.0f} MB   {sending.result().status_code}")


def send_all(paths: list[Path], folder: Path) -> None:
    with FakeProvider() as provider, Installation(folder) as palate:
        for name in ("One", "Other"):
            palate.run("addmodel", name, "--study", "demo", "--url", provider.base_url, "--model", "fake", "--images")
        token = palate.json("adduser", "member@example.org", "--token")["token"]
        palate.serve()
        print("Through the API. The first waits for the workers to start.")
        for path in (documents.LETTER, *paths):
            send_as_task(palate, token, path)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, build in (SOUND | PAST_A_LIMIT).items():
            path = Path(folder) / name
            path.write_bytes(build())
            print(f"{name:38}", end="", flush=True)
            subprocess.run([sys.executable, "-m", "benchmarks.documents", str(path)], check=True)
        send_all([Path(folder) / name for name in SOUND | PAST_A_LIMIT], Path(folder) / "palate")
    read_crowd(documents.long_pdf(100, lines=60))


if __name__ == "__main__":
    if sys.argv[1:]:
        read_capped(Path(sys.argv[1]))
    else:
        main()
