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
from studies.access import results_opened, sees_results
from studies.models import Study
from voting.visibility import Exporter, FullRecord, exporter_for, is_team_kept_back
from voting.withholding import withholds_reports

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
    if reader is None or kind is Kind.VOTES:
        return ""
    if kind is Kind.RANKINGS:
        return "" if sees_results(reader, study) else "Results are hidden until the study closes."
    if exporter_for(study, reader).sees_answers:
        return ""
    return "Available once the study closes, so that voting stays blind."


def omission(study: Study, kind: Kind, source: str = "") -> str:
    """What the study's privacy setting keeps out of this export; empty if nothing. It is ASCII, to fit a header."""
    if not withholds_reports(study) or kind in (Kind.PROMPTS, Kind.ANSWERS):
        return ""
    if kind is Kind.RANKINGS and is_team_kept_back(study):
        return "Leaves out the rankings of people whose reports are private, and the team's until it has two voters."
    if kind is Kind.RANKINGS:
        return "Leaves out the rankings of people whose reports are private. Their votes count in the team's."
    return "" if source == "judges" else "Leaves out the votes of people whose reports are private."


def export(study: Study, kind: Kind, format: Format, *, reader: Person | None, source: str = "") -> Iterator[bytes]:
    """`source` is "people" or "judges" to have only their votes."""
    if reason := refusal(study, kind, reader):
        raise PermissionDenied(reason)
    exporter = exporter_for(study, reader)
    if reader and (kind is Kind.RANKINGS or isinstance(exporter, FullRecord)):
        results_opened.send(Study, study=study, person=reader)
    table = _table(exporter, kind, source)
    return export_table(study, table, format, reader=reader)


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


def _table(exporter: Exporter, kind: Kind, source: str) -> Table:
    match kind:
        case Kind.PROMPTS:
            return prompts_table(exporter.study)
        case Kind.ANSWERS:
            return answers_table(exporter.study)
        case Kind.RANKINGS:
            return rankings_table(exporter)
        case Kind.VOTES:
            return votes_table(exporter, source)
        case Kind.BATTLES:
            return battles_table(votes_table(exporter, source))
        case Kind.PAIRS:
            return pairs_table(votes_table(exporter, source))
