import io
import json
import sys
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from tqdm import tqdm

from exchange.importing.linking import describe_offer
from exchange.importing.mapping import column_roles
from exchange.importing.remedies import ON_THE_COMMAND_LINE
from exchange.importing.samples import SamplePair, sample_pairs
from exchange.importing.storing.bundles import Stored, counted, store_bundle
from exchange.importing.storing.planning import ImportPlan
from exchange.readers import Bundle, Options, ReadError, Role, Source, read_files
from exchange.readers.cells.values import shorten
from exchange.terminal import printable
from palate.management.base import DatabaseCommand
from studies.lifecycle import check_slug, find_or_create_study
from studies.models import Study
from studies.totals import study_totals

WARNINGS_SHOWN = 100
NOTHING = {"prompts": 0, "answers": 0, "models": 0, "votes": 0}


class Command(DatabaseCommand):
    help = "Load prompts, answers or votes from files, all or nothing. Importing a file again adds nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "files", nargs="+", type=Path, metavar="FILE", help="a file, a folder of files, or - for standard input"
        )
        parser.add_argument("--study", required=True, metavar="SLUG", help="created, open to everyone, if it is new")
        parser.add_argument("--model", default="", metavar="NAME", help="the model that wrote the answers")
        whose = parser.add_mutually_exclusive_group()
        whose.add_argument("--judge", default="", metavar="NAME", help="the votes or scores are this model's")
        whose.add_argument("--people", action="store_true", help="the votes are people's, whatever they look like")
        parser.add_argument(
            "--map",
            action="append",
            default=[],
            metavar="COLUMN=ROLE",
            help=f"say what a column holds; may be repeated. Roles: {', '.join(Role)}",
        )
        parser.add_argument("--encoding", default="", metavar="NAME", help="such as cp1252, if it is guessed wrongly")
        parser.add_argument(
            "--keep-exclusions", action="store_true", help="exclude the voters whom an export marks as excluded"
        )
        parser.add_argument(
            "--fill-variables", action="store_true", help="fill each {{name}} in a prompt from its row's columns"
        )
        parser.add_argument(
            "--prompts-from", default="", metavar="FILE", help="whose prompts are meant, if several files share ids"
        )
        parser.add_argument("--dry-run", action="store_true", help="say what would be imported, and change nothing")
        parser.add_argument("--json", action="store_true", help="print the study's totals as JSON")

    def handle(self, *args: Any, files: list[Path], dry_run: bool, **options: Any) -> None:
        slug = options["study"]
        sources = _sources(files)
        check_slug(slug)
        pairs: list[SamplePair] = []
        with tqdm(desc="Reading", unit=" rows", delay=1, leave=False, mininterval=0.5) as bar:
            try:
                bundle = read_files(sources, _options(options, bar))
                bar.set_description("Checking" if dry_run else "Storing", refresh=bar.format_dict["elapsed"] > 1)
                if dry_run:
                    study = Study.objects.filter(slug=slug).first()
                    plan = ImportPlan(study.pk if study else 0, bundle)
                    stored = Stored.foreseen(plan)
                    pairs = sample_pairs(plan)
                else:
                    study, stored = _store(slug, bundle, ", ".join(source.name for source in sources))
            except ReadError as error:
                raise CommandError(error.worded(ON_THE_COMMAND_LINE)) from None
        warnings = [warning.worded(ON_THE_COMMAND_LINE) for warning in stored.warnings]
        self._warn(warnings)
        totals = study_totals(study) if study else NOTHING
        if options["json"]:
            reports = [asdict(file) for file in bundle.files]
            details = {"study": slug, "added": stored.added, "dry_run": dry_run, "warnings": warnings, "files": reports}
            voters = {"excluded": stored.excluded, "grouped": stored.grouped}
            self.stdout.write(json.dumps(totals | details | voters | {"pairs": [asdict(pair) for pair in pairs]}))
        elif dry_run:
            self._describe(bundle)
            self.stdout.write(stored.describe(done=False))
            self._show(pairs)
            self.stdout.write("Nothing was imported, because of --dry-run.")
        else:
            self.stdout.write(f"{stored.describe()}\nThe study '{slug}' now holds {counted(totals) or 'nothing'}.")
            if study and stored.added["votes"] and (offer := describe_offer(study)):
                self.stdout.write(offer)

    def _warn(self, warnings: list[str]) -> None:
        for warning in warnings[:WARNINGS_SHOWN]:
            self.stderr.write(warning)
        if len(warnings) > WARNINGS_SHOWN:
            self.stderr.write(f"And {len(warnings) - WARNINGS_SHOWN:,} more warnings, which --json lists.")

    def _describe(self, bundle: Bundle) -> None:
        for file in bundle.files:
            found = counted({"prompts": file.prompts, "answers": file.answers, "votes": file.votes})
            title = f"{file.name}, sheet {file.sheet}" if file.sheet else file.name
            self.stdout.write(f"{title}: {file.format}, {file.shape}; {found or 'nothing to import'}")
            for column in file.columns:
                self.stdout.write(f"  {column.name} = {column.role}")
            if file.left_behind:
                self.stdout.write("  What does not travel in this export:")
            for thing in file.left_behind:
                self.stdout.write(f"    {thing}")

    def _show(self, pairs: list[SamplePair]) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):  # A text may have letters that the terminal's encoding lacks.
            sys.stdout.reconfigure(errors="backslashreplace")
        for number, pair in enumerate(pairs, start=1):
            self.stdout.write(f"Example {number} of what voters would get:")
            for turn in pair.turns:
                self.stdout.write(f"  Prompt: {_on_one_line(turn.prompt)}")
                for model, text in zip(pair.models, turn.answers, strict=False):
                    self.stdout.write(f"    {_on_one_line(model)}: {_on_one_line(text)}")
            if pair.verdict:
                self.stdout.write(f"  {_on_one_line(pair.verdict)}")


def _on_one_line(text: str) -> str:
    return shorten(" ".join(printable(text).split()), 200)


def _sources(files: list[Path]) -> list[Source]:
    paths = []
    for given in files:
        if given == Path("-"):
            if sys.platform == "win32":
                raise CommandError("On Windows, Palate cannot import from standard input. Name a file.")
            paths.append(Path("/dev/stdin"))
        elif given.is_dir():
            paths += _data_files(given)
        else:
            paths.append(given)
    if not paths:
        raise CommandError(f"There are no files in {files[0]}.")
    return [Source(path.name.encode(errors="replace").decode(), path) for path in paths]


def _data_files(folder: Path) -> list[Path]:
    """A README would be read as a prompt on each line. Excel keeps a ~$ file beside each open workbook."""
    found = (path for path in folder.glob("[!.~]*.*") if path.stem.lower() not in ("readme", "license", "licence"))
    return sorted(filter(Path.is_file, found))


def _options(given: dict[str, Any], bar: tqdm) -> Options:
    def show(done: int, total: int) -> None:
        bar.total = total
        bar.update(done - bar.n)

    return Options(
        model=given["model"],
        judge=given["judge"],
        people=given["people"],
        columns=column_roles(given["map"]),
        encoding=given["encoding"],
        keep_exclusions=given["keep_exclusions"],
        progress=show,
        fill_variables=given["fill_variables"],
        prompts_from=given["prompts_from"],
    )


def _store(slug: str, bundle: Bundle, name: str) -> tuple[Study, Stored]:
    is_new = not Study.objects.filter(slug=slug).exists()
    study = find_or_create_study(slug)
    try:
        return study, store_bundle(study, bundle, name=name)
    except BaseException:
        if is_new and not study.batches.exists():
            study.delete()
        raise
