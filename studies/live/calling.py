"""The one way in which a study calls a model: for a prompt set, a battle, a verdict or a score."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings
from django.db import IntegrityError, transaction

from jobs.connections import recycle_connection, release_connection
from providers.calls import Completion, Fault, Outcome, Target
from studies.live.ceilings import ceiling_of
from studies.live.keys import KeyUnavailable, headers_of, key_of
from studies.live.reservations import NoRoom, is_capped, release, reserve
from studies.models import Call, Contestant, LiveModel

ROOM_POLL_S = 0.25


@dataclass(frozen=True)
class CallResult:
    completion: Completion
    cost: float | None  # US dollars. None is unknown, not free.
    was_sent: bool  # False if the key could not be had, or the work was stopped while it waited.


def call_model(
    model: LiveModel,
    request: Callable[[Target], Completion],
    *,
    study_id: int,
    purpose: Call.Purpose,
    contestant_id: int | None = None,
    is_budget_checked: bool = False,
    prompt_tokens: int = 0,
    should_stop: Callable[[], bool] = lambda: False,
) -> CallResult:
    """Run `request`, which talks to the provider, and put what it cost on the study's record.

    At the spend cap this raises OverBudget instead. Any other fault is reported in the result.
    While calls under way may reach the cap, it waits for them, or until `should_stop`. `prompt_tokens` is the most
    that the request may hold. `is_budget_checked` is for calls that are worthless apart, and whose caller has reserved
    for all of them.
    """
    reservation = None
    while not is_budget_checked and is_capped(study_id):
        amount = ceiling_of(model, study_id=study_id, contestant_id=contestant_id, prompt_tokens=prompt_tokens)
        with suppress(NoRoom):
            (reservation,) = reserve(study_id, [amount])
            break
        if should_stop():
            return CallResult(Completion(Outcome.CANCELLED), None, was_sent=False)
        recycle_connection()
        time.sleep(ROOM_POLL_S)
    try:
        return _call(model, request, study_id, purpose, contestant_id)
    finally:
        release(reservation)


def _call(
    model: LiveModel,
    request: Callable[[Target], Completion],
    study_id: int,
    purpose: Call.Purpose,
    contestant_id: int | None,
) -> CallResult:
    try:
        target = target_of(model)
    except KeyUnavailable as error:
        completion = Completion(Outcome.FAILED, error=f"{Fault.WRONG_KEY.advice} {error}", fault=Fault.WRONG_KEY)
        was_sent = False
    else:
        release_connection()
        completion = request(target)
        was_sent = True
    cost = model.cost_of(completion.input_tokens, completion.output_tokens, completion.cached_tokens)
    # The study may have been removed while the model wrote.
    with suppress(IntegrityError), transaction.atomic():
        Call.objects.create(
            study_id=study_id,
            contestant_id=contestant_id,
            purpose=purpose,
            status=completion.outcome.value,
            fault=completion.fault.value if completion.fault else "",
            concern=completion.concern.value if completion.concern else "",
            asked_model=model.model_id,
            served_model=completion.served_model,
            input_tokens=completion.input_tokens,
            output_tokens=completion.output_tokens,
            latency_ms=completion.latency_ms,
            cost=cost,
        )
        # Together with the call, as battles stream a model's text once a finished call has shown how it reasons.
        if contestant_id and completion.unopened_reasoning and not model.unopened_reasoning:
            Contestant.objects.filter(pk=contestant_id).update(unopened_reasoning=True)
    return CallResult(completion, cost, was_sent)


def target_of(model: LiveModel) -> Target:
    """With the key and the headers decrypted. Raises KeyUnavailable."""
    return Target(
        base_url=model.endpoint.base_url,
        api_key=key_of(model.endpoint),
        model=model.model_id,
        preset=model.endpoint.preset,
        system_prompt=model.system_prompt,
        settings=model.settings,
        extra_body=model.extra_body,
        headers=headers_of(model),
        unopened_reasoning=model.unopened_reasoning,
        deadline_s=settings.CALL_SECONDS,
    )
