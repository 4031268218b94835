"""Changing who may read a study's personal reports."""

from django.core.exceptions import ValidationError

from accounts import audit
from accounts.models import Person
from studies.models import Study

_MOST_OPEN_FIRST = list(Study.PersonalReports)


def check_change(study: Study, wanted: str) -> None:
    """`study` holds the setting as it is now."""
    is_looser = _MOST_OPEN_FIRST.index(wanted) < _MOST_OPEN_FIRST.index(study.personal_reports)  # type: ignore[arg-type]
    if is_looser and study.pk and study.votes.exists():
        raise ValidationError("People have voted under the present setting, so it can only be made stricter.")


def record_change(study: Study, *, before: str, by: Person) -> None:
    if study.personal_reports != before:
        detail = f"{study.slug}, from {before} to {study.personal_reports}"
        audit.record("personal reports changed", by=by, detail=detail)
