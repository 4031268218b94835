"""What was understood of an upload, as JSON that a worker stores and a page or the API shows."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import zip_longest
from typing import Any

from exchange.importing.samples import sample_pairs
from exchange.importing.storing.bundles import Stored
from exchange.importing.storing.numbering import IdsShared, Offer
from exchange.importing.storing.planning import ImportPlan
from exchange.readers import Bundle, Code, FileReport, Notice, Options, ReadError, Remedies, Source, read_files

WARNINGS_KEPT = 500
Report = dict[str, Any]


def report_of(bundle: Bundle, stored: Stored, *, done: bool) -> Report:
    warnings = stored.warnings[:WARNINGS_KEPT]
    return {
        "summary": stored.describe(done=done),
        "added": stored.added,
        "excluded": stored.excluded,
        "grouped": stored.grouped,
        "changes_anything": stored.changes_anything,
        "import_id": stored.batch_id,
        "warnings": [warning.text for warning in warnings],
        "warning_codes": [warning.code for warning in warnings],
        "warning_count": len(stored.warnings),
        "files": [asdict(file) for file in bundle.files],
    }


def preview_of(bundle: Bundle, plan: ImportPlan) -> Report:
    report = report_of(bundle, Stored.foreseen(plan), done=False)
    report["pairs"] = [asdict(pair) for pair in sample_pairs(plan)]
    return report | _offered(plan.numberings.offers)


def report_of_failure(error: ReadError, files: Sequence[FileReport]) -> Report:
    report = {"error": str(error), "error_code": error.code, "files": [asdict(file) for file in files]}
    return report | _offered(error.offers) if isinstance(error, IdsShared) else report


def _offered(offers: list[Offer]) -> Report:
    return {"prompt_files": [offer._asdict() for offer in offers]}


def files_despite(error: ReadError, sources: Sequence[Source], options: Options) -> list[FileReport]:
    """Reading stops at the first file with a fault. The others are read singly, so that all can be mended at once."""
    if not error.report:
        return []
    files = [error.report]
    for source in sources:
        if source.name == error.report.name:
            continue
        try:
            files += read_files([source], options).files
        except ReadError as another:
            if another.report:
                files.append(another.report)
    return files


def with_remedies(report: Report, remedies: Remedies) -> Report:
    """The report with a remedy after its error and its warnings. One stored by an older version has no codes."""
    worded = dict(report)
    if "error" in report:
        error = Notice(report["error"], report.get("error_code", Code.OTHER))
        worded["error"] = error.worded(remedies)
    if "warnings" in report:
        coded = zip_longest(report["warnings"], report.get("warning_codes", []), fillvalue=Code.OTHER)
        worded["warnings"] = [Notice(text, Code(code)).worded(remedies) for text, code in coded]
    return worded
