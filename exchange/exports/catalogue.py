"""Which exports there are, who may have each, and the one way in for pages, commands and the API."""

from collections.abc import Iterator
from enum import StrEnum

from django.core.exceptions import PermissionDenied

from accounts import audit
from accounts.limits import throttle
from accounts.models import Person
from exchange.exports.formats import Format, encode, json_lines
from exchange.exports.own_data import own_records
from exchange.exports.preferences import battles_table, pairs_table
from exchange.exports.standings import rankings_table
from exchange.exports.tables import Table
from exchange.exports.texts import answers_table, prompts_table
from exchange.exports.votes import votes_table
from studies.access import sees_results
from studies.models import Study

EXPORTS_A_MINUTE = 120


class Kind(StrEnum):
    PROMPTS = "prompts"
    ANSWERS = "answers"
    VOTES = "votes"
    RANKINGS = "rankings"
    BATTLES = "battles"
    PAIRS = "pairs"


def refusal(study: Study, kind: Kind, reader: Person | None) -> str:
    """Why `reader` may not have this export; empty if they may. None stands for the command line."""
    if reader is None or reader.is_admin or not study.is_open:
        return ""
    if kind is Kind.RANKINGS:
        return "" if sees_results(reader, study) else "Results are hidden until the study closes."
    return "" if kind is Kind.VOTES else "Available once the study closes, so that voting stays blind."


def export(study: Study, kind: Kind, format: Format, *, reader: Person | None, source: str = "") -> Iterator[bytes]:
    """`source` is "people" or "judges" to have only their votes."""
    if reason := refusal(study, kind, reader):
        raise PermissionDenied(reason)
    return export_table(study, _table(study, kind, reader, source), format, reader=reader)


def export_table(study: Study, table: Table, format: Format, *, reader: Person | None) -> Iterator[bytes]:
    """For a table that `reader` is known to be allowed."""
    if reader:
        throttle(reader, "exports", per_minute=EXPORTS_A_MINUTE)
    pieces = encode(table, format)
    audit.record("exported", by=reader, detail=f"{table.name} of {study.slug} as {format}")
    return pieces


def export_own_data(person: Person) -> Iterator[bytes]:
    throttle(person, "exports", per_minute=EXPORTS_A_MINUTE)
    audit.record("exported", by=person, person=person, detail="their own data")
    return json_lines(own_records(person))


def _table(study: Study, kind: Kind, reader: Person | None, source: str) -> Table:
    if kind is Kind.PROMPTS:
        return prompts_table(study)
    if kind is Kind.ANSWERS:
        return answers_table(study)
    if kind is Kind.RANKINGS:
        return rankings_table(study, reader)
    votes = votes_table(study, reader, source)
    return votes if kind is Kind.VOTES else battles_table(votes) if kind is Kind.BATTLES else pairs_table(votes)
