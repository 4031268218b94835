"""The "Test connection" button of a reward model."""

from accounts.limits import throttle
from accounts.models import Person
from providers.conversations import Conversation
from providers.scoring import score
from studies.live.calling import target_of
from studies.live.connections import DEADLINE_S, TESTS_A_MINUTE, Findings
from studies.live.keys import KeyUnavailable
from studies.models import LiveModel

_QUESTION = Conversation.from_question("What is the capital of France?")
_RIGHT = "The capital of France is Paris."
_WRONG = "Bananas are yellow."


def try_scoring(model: LiveModel, route: str, *, by: Person) -> Findings:
    """Have it score a right answer and a wrong one."""
    throttle(by, "tests", per_minute=TESTS_A_MINUTE)
    try:
        target = target_of(model)
    except KeyUnavailable as error:
        return Findings(ok=False, message=str(error))
    values = []
    for answer in (_RIGHT, _WRONG):
        result = score(target, _QUESTION, answer, route=route, deadline_s=DEADLINE_S)
        if result.value is None:
            return Findings(ok=False, message=result.error)
        values.append(result.value)
    right, wrong = values
    warnings = () if right > wrong else ("It did not prefer the right answer. Check that it is a reward model.",)
    return Findings(True, f"It scored a right answer {right:.3g} and a wrong one {wrong:.3g}.", warnings)
