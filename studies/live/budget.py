"""What a study's calls have cost, and whether it may make more."""

from django.db.models import Sum

from jobs.refusals import Refusal
from providers.calls import Completion
from studies.models import Call, Contestant, Study


class OverBudget(Refusal):
    """No new call may start. The message names no model, so a voter may read it."""


def cost_of(contestant: Contestant, input_tokens: float | None, output_tokens: float | None) -> float | None:
    """In US dollars; None where a price or the usage is unknown."""
    if input_tokens is None or output_tokens is None:
        return None
    if contestant.input_price is None or contestant.output_price is None:
        return None
    return (input_tokens * contestant.input_price + output_tokens * contestant.output_price) / 1e6


def record_call(contestant: Contestant, completion: Completion, purpose: str) -> Call:
    return Call.objects.create(
        study_id=contestant.study_id,
        contestant=contestant,
        purpose=purpose,
        status=completion.outcome.value,
        fault=completion.fault.value if completion.fault else "",
        served_model=completion.served_model[:200],
        input_tokens=completion.input_tokens,
        output_tokens=completion.output_tokens,
        latency_ms=completion.latency_ms,
        cost=cost_of(contestant, completion.input_tokens, completion.output_tokens),
    )


def spent(study: Study) -> float:
    return study.calls.aggregate(total=Sum("cost", default=0.0))["total"]


def check_budget(study: Study) -> None:
    if study.spend_cap is not None and spent(study) >= study.spend_cap:
        raise OverBudget(f"This study has reached its spend cap of ${study.spend_cap:,.2f}. An admin can raise it.")
