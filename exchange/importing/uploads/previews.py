"""What was understood of an upload, as JSON that a worker stores and a page or the API shows."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from exchange.importing.storing.bundles import Stored
from exchange.readers import Bundle, FileReport, Options, ReadError, Source, read_files

WARNINGS_KEPT = 500


def file_summary(file: FileReport) -> dict[str, Any]:
    return {name: value for name, value in asdict(file).items() if name != "warnings"}


def report_of(bundle: Bundle, stored: Stored, *, done: bool) -> dict[str, Any]:
    judged = {vote.where: vote.voter for vote in bundle.votes if vote.by_judge}
    return {
        "summary": stored.describe(done=done),
        "added": stored.added,
        "changes_anything": stored.changes_anything,
        "import_id": stored.batch_id,
        "warnings": stored.warnings[:WARNINGS_KEPT],
        "warning_count": len(stored.warnings),
        "files": [
            file_summary(file) | {"judge": next((judged[at] for at in judged if at.startswith(f"{file.name}, ")), "")}
            for file in bundle.files
        ],
    }


def report_of_failure(error: ReadError, sources: Sequence[Source], options: Options) -> dict[str, Any]:
    """Reading stops at the first file with a fault. The others are read singly, so that all can be mended at once."""
    files = [error.report] if error.report else []
    for source in sources if error.report else ():
        if source.name != files[0].name:
            try:
                files += read_files([source], options).files
            except ReadError as another:
                files += [another.report] if another.report else []
    return {"error": str(error), "files": [file_summary(file) for file in files]}
