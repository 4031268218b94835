"""The process that reads one document or picture. `isolation.py` starts it."""

import json
import os
import pkgutil
import sys
from contextlib import suppress
from dataclasses import asdict

from jobs.lifeline import exit_when_stdin_closes
from studies.files.reading import limits, messages
from studies.files.reading.kinds import Kind
from studies.files.reading.results import Unfit

# By path, so that each child loads only the library that it needs.
READERS = {
    Kind.PDF: "studies.files.reading.pdf.pages:read_pdf",
    Kind.OFFICE: "studies.files.reading.office.opening:read_office",
    Kind.PICTURE: "studies.files.reading.pictures:read_picture",
}


def reply_to(kind: Kind, data: bytes) -> bytes:
    read = pkgutil.resolve_name(READERS[kind])
    try:
        fields = asdict(read(data))
    except Unfit as unfit:
        fields = {"refusal": str(unfit)}
    except MemoryError:
        fields = {"refusal": messages.TOO_MUCH_MEMORY}
    except Exception:  # Parsers raise anything at all on a damaged file.
        fields = {"refusal": messages.DAMAGED}
    picture = fields.pop("picture", b"")
    return json.dumps(fields).encode() + b"\n" + picture


def _confine() -> None:
    if sys.platform == "win32":
        return
    import resource

    ceilings = {
        resource.RLIMIT_DATA: limits.MEMORY_MB * 2**20,
        resource.RLIMIT_CPU: 2 * limits.SECONDS,  # For an orphan that is stuck where Python's threads cannot run.
        resource.RLIMIT_CORE: 0,  # A core dump would hold the file.
        resource.RLIMIT_FSIZE: 0,
    }
    for kind, ceiling in ceilings.items():
        with suppress(ValueError):  # The limit is lower already, or macOS does not take it.
            resource.setrlimit(kind, (ceiling, ceiling))


def _main(kind: str, size: str) -> None:
    _confine()
    replies = sys.stdout.buffer
    sys.stdout = sys.stderr  # openpyxl prints some of its complaints.
    data = sys.stdin.buffer.read(int(size))
    exit_when_stdin_closes(1)
    replies.write(reply_to(Kind(kind), data))
    replies.flush()
    os._exit(0)


if __name__ == "__main__":
    _main(*sys.argv[1:])
