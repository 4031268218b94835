"""Having a live contestant write the replies that its answer still lacks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from django.db import connection, transaction

from providers.calls import Completion, Fault, Outcome
from providers.client import complete
from studies.answers import set_text, summarise
from studies.live.budget import record_call
from studies.live.keys import KeyUnavailable
from studies.live.targets import target_of
from studies.models import USABLE_STATUSES, Answer, Call, Contestant, Prompt, Reply

WORDLESS_REFUSAL = "[The model declined to answer.]"  # A refusal is dealt, and a blank pane would look like a fault.


def write_answer(
    answer: Answer,
    *,
    should_stop: Callable[[], bool],
    on_text: Callable[[int, str], None] | None = None,
    before_call: Callable[[], None] = lambda: None,
) -> Completion | None:
    """Stops at the first reply that fails, and returns the last call's result.

    Usable replies are kept, so this is safe to run again. `on_text` gets the turn and its visible text so far.
    `before_call` may raise, to prevent the call.
    """
    replies = list(answer.replies.all()[: answer.usable_turns])
    messages = list(answer.prompt.context)
    completion = None
    for turn, question in enumerate(answer.prompt.turns, start=1):
        messages.append({"role": "user", "content": question})
        if turn > len(replies):
            before_call()
            completion = _call(answer.contestant, messages, should_stop, partial(on_text, turn) if on_text else None)
            replies.append(_store(answer, replies, completion))
        if replies[turn - 1].status not in USABLE_STATUSES:
            break
        messages.append({"role": "assistant", "content": replies[turn - 1].text})
    return completion


def _call(
    contestant: Contestant,
    messages: list[dict[str, str]],
    should_stop: Callable[[], bool],
    on_text: Callable[[str], None] | None,
) -> Completion:
    try:
        target = target_of(contestant)
    except KeyUnavailable as error:
        return Completion(outcome=Outcome.FAILED, error=f"{Fault.WRONG_KEY.advice} {error}", fault=Fault.WRONG_KEY)
    if not connection.in_atomic_block:
        connection.close()  # Hand it back to the pool while the model writes.
    return complete(target, messages, should_stop=should_stop, on_text=on_text)


def _store(answer: Answer, earlier: list[Reply], completion: Completion) -> Reply:
    """Record the call, and return the reply that now stands for its turn."""
    is_task = answer.prompt.is_private
    reply = _reply(answer, len(earlier) + 1, completion)
    unwanted = Reply(turn=reply.turn, status=Outcome.CANCELLED.value)
    with transaction.atomic():
        # The lock makes an erasure come wholly before this or wholly after it.
        prompt = Prompt.objects.select_for_update(no_key=True).only("erased_at").filter(pk=answer.prompt_id).first()
        if not prompt:
            return unwanted
        call = record_call(answer.contestant, completion, Call.Purpose.OWN_TASK if is_task else Call.Purpose.PROMPT_SET)
        if completion.unopened_reasoning and not answer.contestant.unopened_reasoning:
            Contestant.objects.filter(pk=answer.contestant_id).update(unopened_reasoning=True)
            answer.contestant.unopened_reasoning = True
        if prompt.erased_at or not Answer.objects.filter(pk=answer.pk).exists():
            return unwanted
        # A worker that was thought dead may have got there first, and people may have voted on its reply.
        if standing := answer.replies.filter(turn=reply.turn, status__in=USABLE_STATUSES).first():
            answer.refresh_from_db(fields=["status", "usable_turns"])
            return standing
        for field in ("served_model", "input_tokens", "output_tokens", "latency_ms", "cost"):
            setattr(reply, field, getattr(call, field))
        answer.replies.filter(turn__gte=reply.turn).delete()
        reply.save()
        summarise(answer, [*earlier, reply])
        answer.save(update_fields=["status", "usable_turns"])
    return reply


def _reply(answer: Answer, turn: int, completion: Completion) -> Reply:
    if completion.outcome is Outcome.REFUSED and not completion.text:
        completion = replace(completion, text=completion.refusal or WORDLESS_REFUSAL)
    if answer.prompt.is_private:
        if completion.fault:
            completion = replace(completion, error=completion.fault.advice)  # A server's words may quote the task.
    elif completion.outcome.value not in USABLE_STATUSES:
        completion = replace(completion, text="")  # Half an answer could pass for a whole one in an export.
    reply = Reply(
        answer=answer,
        turn=turn,
        status=completion.outcome.value,
        reasoning=completion.reasoning,
        error=completion.error,
    )
    set_text(reply, completion.text)
    return reply
