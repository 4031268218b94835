"""The "Test connection" button."""

from contextlib import suppress
from dataclasses import dataclass, field

from accounts.limits import throttle
from accounts.models import Person
from providers.calls import CallError, Fault
from providers.diagnosis import check_connection, list_models
from studies.live.calling import target_of
from studies.live.keys import KeyUnavailable
from studies.models import LiveModel

TESTS_A_MINUTE = 60
DEADLINE_S = 20.0


@dataclass
class Findings:
    ok: bool
    message: str
    warnings: tuple[str, ...] = ()
    models: list[str] = field(default_factory=list)
    unopened_reasoning: bool = False


def try_connection(model: LiveModel, *, by: Person) -> Findings:
    """Fetch the server's list of models and, if a model is named, ask it a question. No study pays for this."""
    throttle(by, "tests", per_minute=TESTS_A_MINUTE)
    try:
        target = target_of(model)
    except KeyUnavailable as error:
        return Findings(ok=False, message=str(error))
    diagnosis = check_connection(target, deadline_s=DEADLINE_S)
    findings = Findings(
        ok=diagnosis.ok,
        message=diagnosis.message,
        warnings=diagnosis.warnings,
        unopened_reasoning=diagnosis.unopened_reasoning,
    )
    if diagnosis.ok or diagnosis.fault in (Fault.UNKNOWN_MODEL, Fault.MODEL_UNAVAILABLE):
        with suppress(CallError):
            findings.models = list_models(target)
    elif diagnosis.fault is Fault.WRONG_PATH and not target.model:
        findings.warnings = ("Some servers offer no list of models. Those can be tested only with a model id.",)
    return findings
