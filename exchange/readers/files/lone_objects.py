"""A file of one JSON object usually wraps its records. These are the objects that only look so."""

from dataclasses import replace
from typing import Any

from exchange.readers.cells.headings import ROLE_BY_NAME, heading_key
from exchange.readers.cells.outcomes import has_vote_events
from exchange.readers.files.documents import Record, RecordFile
from exchange.readers.report import Role

_SUMMARIES = ("results", "stats")


def with_its_records(file: RecordFile) -> RecordFile:
    document = file.document
    if not isinstance(document, dict):
        return file
    if _is_one_nested_record(document):
        return replace(file, document=None)
    lists = [value for value in document.values() if _holds_answers(value)]
    if len(lists) == 1 and _has_summary(document):
        return replace(file, document={"records": lists[0]})
    return file


def _is_one_nested_record(document: Record) -> bool:
    """It is a vote, or one of its several members holds the two answers."""
    pairs = [value for value in document.values() if {Role.ANSWER_A, Role.ANSWER_B} <= _roles_in(value)]
    return has_vote_events(document.values()) or len(pairs) == 1 < len(document)


def _has_summary(document: Record) -> bool:
    """A log may keep its totals under `results`, and its records beside them. No list of votes may be passed over."""
    if any(Role.WINNER in _roles_in(_first_item(value)) for value in document.values()):
        return False
    return any(isinstance(document.get(key), dict) for key in _SUMMARIES)


def _holds_answers(value: Any) -> bool:
    return {Role.PROMPT, Role.ANSWER} <= _roles_in(_first_item(value))


def _first_item(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else None


def _roles_in(value: Any) -> set[Role | None]:
    if not isinstance(value, dict):
        return set()
    return {ROLE_BY_NAME.get(heading_key(str(key))) for key in value}
