"""Who may read a study's personal reports: what people are told, and when that can change."""

from django.core.exceptions import ValidationError
from django.dispatch import Signal

from accounts import audit
from accounts.models import Person
from studies.models import Study
from studies.revisions import mark_changed

# Both are sent with `study`. A receiver of the first refuses by raising ValidationError.
loosening_asked = Signal()
loosened = Signal()

_MOST_OPEN_FIRST = Study.PersonalReports.values
_PROMISES: dict[str, str] = {
    Study.PersonalReports.MANAGERS: "Your managers and admins can see your votes and result. "
    "Colleagues see votes without names.",
    Study.PersonalReports.OPT_IN: "Only you see your votes and result, unless you share them with managers and admins. "
    "They see totals, and how many votes you cast.",
    Study.PersonalReports.PRIVATE: "Only you see your votes and result. "
    "Managers and admins see totals, and how many votes you cast.",
}


def who_sees(study: Study) -> str:
    """What a person is told before their first vote."""
    return _PROMISES[study.personal_reports]


def check_change(study: Study, wanted: str) -> None:
    """`study` holds the setting as it is now. Keep it taken from here until it is saved, or a vote could slip in."""
    if not study.pk or not _is_looser(wanted, than=study.personal_reports):
        return
    # Undone and skipped votes are still stored, with their comments. A judge was promised nothing.
    if study.votes.filter(source="person").exists():
        raise ValidationError("People have voted under the present setting, so it can only be made stricter.")
    if study.votes.filter(source="import").exists():
        raise ValidationError("People's votes have been imported, so this setting can only be made stricter.")
    if study.frozen_reports.exists():
        raise ValidationError("A frozen report holds people's votes, so this setting can only be made stricter.")
    if study.prompts.filter(author__isnull=False, erased_at=None).exists():
        raise ValidationError("People have sent own tasks under the present setting, so it can only be made stricter.")
    loosening_asked.send(Study, study=study)


def record_change(study: Study, *, before: str, by: Person) -> None:
    """Call it in the transaction that saves the setting."""
    if study.personal_reports == before:
        return
    detail = f"{study.slug}, from {before} to {study.personal_reports}"
    audit.record("personal reports changed", by=by, detail=detail)
    if _is_looser(study.personal_reports, than=before):
        loosened.send(Study, study=study)
    mark_changed(study.pk)  # The plan depends on who is withheld.


def _is_looser(setting: str, *, than: str) -> bool:
    return _MOST_OPEN_FIRST.index(setting) < _MOST_OPEN_FIRST.index(than)
