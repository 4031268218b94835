import gzip
import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.utils.module_loading import import_string
from tqdm import tqdm

from exchange.exports.catalogue import Kind, export, omission
from exchange.exports.formats import Format
from jobs.leases import Run
from jobs.models import Job
from palate.management.base import DatabaseCommand, find_study
from rankings.boards import Results
from rankings.jobs import ANALYSE, REFRESH
from rankings.models import Standing
from studies.models import Study


class Command(DatabaseCommand):
    help = "Write a study's prompts, answers, votes or rankings to a file. Private tasks' text is left out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "kind",
            choices=[kind.value for kind in Kind],
            help="battles are votes as Chatbot Arena writes them; pairs are chosen and rejected answers",
        )
        parser.add_argument("--study", required=True, metavar="SLUG")
        parser.add_argument(
            "--format", choices=[format.value for format in Format], help="default: by the ending of --out, else jsonl"
        )
        parser.add_argument(
            "--out", type=Path, metavar="FILE", help="gzipped if it ends in .gz (default: standard output)"
        )
        parser.add_argument("--source", choices=["people", "judges"], default="", help="only their votes")

    def handle(self, *args: Any, kind: str, out: Path | None, source: str, **options: Any) -> None:
        study = find_study(options["study"])
        out = None if out == Path("-") else out
        format = Format(options["format"]) if options["format"] else _format_of(out)
        if format is Format.XLSX and not out and sys.stdout.isatty():
            raise CommandError("A workbook cannot be shown in a terminal. Name a file with --out.")
        if kind == Kind.RANKINGS:
            _bring_rankings_up_to_date(study)
        pieces = export(study, Kind(kind), format, reader=None, source=source)
        if left_out := omission(study, Kind(kind), source):
            self.stderr.write(left_out, style_func=str)  # Not in the colour of an error.
        if out:
            _save(pieces, out)
        else:
            _print(pieces)


def _format_of(out: Path | None) -> Format:
    name = out.name.lower() if out else ""
    ending = Path(name.removesuffix(".gz")).suffix.removeprefix(".")
    return Format(ending) if ending in list(Format) else Format.JSONL


def _bring_rankings_up_to_date(study: Study) -> None:
    """No worker need be running."""
    if Results(study).is_behind:
        import_string(REFRESH.handler)(Run(Job()), study.pk)
    # That leaves alone the people whose own votes are unchanged.
    if Standing.objects.filter(voter__study=study, revision__lt=study.revision).exists():
        import_string(ANALYSE.handler)(Run(Job()), study.pk)


def _save(pieces: Iterator[bytes], out: Path) -> None:
    is_gzipped = out.name.lower().endswith(".gz")
    file = gzip.open(out, "wb", compresslevel=6) if is_gzipped else out.open("wb")  # noqa: SIM115 (closed below)
    # With disable=None, the bar is drawn on a terminal only.
    with file, tqdm(desc="Writing", unit="B", unit_scale=True, delay=1, leave=False, disable=None) as bar:
        for piece in pieces:
            file.write(piece)
            bar.update(len(piece))


def _print(pieces: Iterator[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # As with `| head`. Python would complain again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
