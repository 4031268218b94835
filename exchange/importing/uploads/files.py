"""Keeping an upload's files in the database, and getting them back as files."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File

from accounts.models import Person
from exchange.models import Chunk, Upload
from exchange.readers import Source
from jobs.deleting import deletions
from jobs.turns import write_in_turns
from studies.models import Study

CHUNK_BYTES = 2**20
SMALL_BYTES = 4 * 2**20
PACKED = (b"\x1f\x8b", b"PK")
PACKING_RATIO = 20  # Text seldom packs tighter.
MAX_WAITING = 20  # In one study. The oldest makes way.


def keep(study: Study, files: Sequence[File], settings: dict[str, Any], *, by: Person) -> Upload:
    """Each chunk is a transaction of its own, so that votes get through in between."""
    if not files:
        raise ValidationError("Choose a file, or paste some text.")
    at_rest = Upload.objects.filter(study=study, state__in=[Upload.State.READY, Upload.State.FAILED])
    for forgotten in at_rest.only("pk").order_by("-created_at")[MAX_WAITING - 1 :]:
        discard(forgotten)
    is_large = sum(map(_weight, files)) > SMALL_BYTES
    upload = Upload.objects.create(
        study=study, created_by=by, names=_names(files), settings=settings, is_large=is_large
    )
    for number, file in enumerate(files):
        file.seek(0)
        while content := file.read(CHUNK_BYTES):
            upload.chunks.create(file=number, content=content)
    return upload


def _names(files: Sequence[File]) -> list[str]:
    names: list[str] = []
    for file in files:
        name = "".join(filter(str.isprintable, file.name or "")) or "upload"
        while name in names:
            name = f"({len(names) + 1}) {name}"
        names.append(name)
    return names


def _weight(file: File) -> int:
    file.seek(0)
    is_packed = file.read(2) in PACKED
    return file.size * PACKING_RATIO if is_packed else file.size


@contextmanager
def on_disk(upload: Upload) -> Iterator[list[Source]]:
    with tempfile.TemporaryDirectory() as scratch:
        sources = [Source(name, Path(scratch) / str(number)) for number, name in enumerate(upload.names)]
        for source in sources:
            source.path.touch()
        for pk, number in list(upload.chunks.order_by("pk").values_list("pk", "file")):
            with sources[number].path.open("ab") as file:
                file.write(Chunk.objects.get(pk=pk).content)
        yield sources


def drop_files(upload: Upload) -> None:
    write_in_turns(lambda: deletions(upload.chunks.all()))


def discard(upload: Upload) -> bool:
    """False if it has been imported already. It is marked first, so that no job imports files that are half gone."""
    waiting = Upload.objects.filter(pk=upload.pk).exclude(state=Upload.State.DONE)
    stopped = waiting.update(state=Upload.State.FAILED, report={"error": "It was discarded."})
    drop_files(upload)
    waiting.delete()
    return bool(stopped)
