"""What a study's calls have cost, and whether it may make more."""

from django.db.models import QuerySet, Sum

from jobs.refusals import Refusal
from studies.models import Study

_AT_CAP = "This study has reached its spend cap of"


class OverBudget(Refusal):
    """No new call may start. The message names no model, so a voter may read it."""


def spent(study: Study) -> float:
    return study.calls.aggregate(total=Sum("cost", default=0.0))["total"]


def has_room(study: Study, *, reserved: float = 0.0) -> bool:
    # Rounded, or ten calls of ten cents would leave room under a cap of a dollar.
    return study.spend_cap is None or round(spent(study) + reserved, 9) < study.spend_cap


def check_budget(study: Study) -> None:
    if not has_room(study):
        raise OverBudget(f"{_AT_CAP} ${study.spend_cap:,.2f}. An admin can raise it.")


def if_capped(study_id: int) -> QuerySet[Study]:
    """The study as it is now, unless it has no spend cap."""
    return Study.objects.filter(pk=study_id).exclude(spend_cap=None)


def check_current_budget(study_id: int) -> None:
    """For long runs, in which an admin may change the cap."""
    if capped := if_capped(study_id).first():
        check_budget(capped)


def as_of_now(reasons: str, study: Study) -> str:
    """Why a run stopped, a reason to a line, with the cap as it stands today: no reason at all once there is room."""
    lines = reasons.splitlines()
    current = [line for line in lines if not line.startswith(_AT_CAP)]
    if current != lines:
        try:
            check_budget(study)
        except OverBudget as error:
            current.append(str(error))
    return "\n".join(current)
