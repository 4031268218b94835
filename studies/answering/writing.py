"""Having a live contestant write the replies that its answer still lacks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from django.db import transaction

from providers.calls import Completion, Outcome
from providers.client import complete
from providers.conversations import Conversation
from studies.answers import set_text, summarise
from studies.live.calling import CallResult, call_model
from studies.live.ceilings import most_tokens
from studies.locks import share_study
from studies.models import USABLE_STATUSES, Answer, Attachment, Call, Prompt, Reply, Status

WORDLESS_REFUSAL = "[The model declined to answer.]"  # A refusal is dealt, and a blank pane would look like a fault.


def write_answer(
    answer: Answer,
    *,
    should_stop: Callable[[], bool],
    on_text: Callable[[str], None] | None = None,
    turns: int | None = None,
    is_budget_checked: bool = False,
    leaves_pauses: bool = False,
) -> Completion | None:
    """Reply to the prompt's first `turns`, by default all, until a reply fails. Returns how the last call ended.

    Usable replies are kept, so this is safe to run again. `on_text` gets the visible text of the reply under way.
    The budget is as in `call_model`, and `leaves_pauses` as in `complete`.
    """
    prompt = answer.prompt
    contestant = answer.contestant
    if turns is None:
        turns = len(prompt.turns)
    replies = list(answer.replies.all()[: answer.usable_turns])
    ask = partial(complete, should_stop=should_stop, on_text=on_text, leaves_pauses=leaves_pauses)
    completion = None
    while len(replies) < turns and all(reply.status in USABLE_STATUSES for reply in replies):
        conversation = _conversation_after(prompt, replies)
        if not conversation:
            return None
        result = call_model(
            contestant.live_model,
            partial(ask, conversation=conversation),
            study_id=contestant.study_id,
            purpose=Call.Purpose.OWN_TASK if prompt.is_private else Call.Purpose.PROMPT_SET,
            contestant_id=contestant.pk,
            is_budget_checked=is_budget_checked,
            prompt_tokens=most_tokens(conversation),
            should_stop=should_stop,
        )
        completion = result.completion
        contestant.unopened_reasoning |= completion.unopened_reasoning
        reply = _build_reply(answer, len(replies) + 1, result)
        replies.append(_store(answer, replies, reply))
    if completion and completion.fault and prompt.author_id:
        # A job keeps this error after the task is erased, and a server's words may quote the task.
        return replace(completion, error=completion.fault.advice)
    return completion


def _conversation_after(prompt: Prompt, replies: list[Reply]) -> Conversation | None:
    """None if its files have been erased since the prompt was read: without them it is another question."""
    try:
        conversation = prompt.conversation(len(replies) + 1, [reply.message for reply in replies], with_pictures=True)
    except Attachment.DoesNotExist:
        return None
    return None if prompt.has_files and not prompt.attachments else conversation


def _build_reply(answer: Answer, turn: int, result: CallResult) -> Reply:
    completion = result.completion
    text = completion.text
    tool_calls = completion.tool_calls
    error = completion.error
    if completion.outcome is Outcome.REFUSED and not text:
        text = completion.refusal or WORDLESS_REFUSAL
    if answer.prompt.is_private:
        if completion.fault:
            error = completion.fault.advice  # A server's words may quote the task.
    elif completion.outcome.value not in USABLE_STATUSES:
        text = ""  # Half an answer could pass for a whole one in an export.
        tool_calls = ()
    reply = Reply(
        answer=answer,
        turn=turn,
        status=completion.outcome.value,
        reasoning=completion.reasoning,
        error=error,
        served_model=completion.served_model,
        input_tokens=completion.input_tokens,
        output_tokens=completion.output_tokens,
        latency_ms=completion.latency_ms,
        cost=result.cost,
    )
    set_text(reply, text, tool_calls)
    return reply


@transaction.atomic
def _store(answer: Answer, earlier: list[Reply], reply: Reply) -> Reply:
    """Returns the reply that now stands for its turn."""
    share_study(answer.prompt.study_id)
    # The lock makes an erasure come wholly before this or wholly after it.
    prompt = Prompt.objects.select_for_update(no_key=True).only("erased_at").filter(pk=answer.prompt_id).first()
    if not prompt or prompt.erased_at or not Answer.objects.filter(pk=answer.pk).exists():
        return Reply(turn=reply.turn, status=Status.CANCELLED)
    # A worker that was thought dead may have got there first, and people may have voted on its reply.
    if standing := answer.replies.filter(turn=reply.turn, status__in=USABLE_STATUSES).first():
        answer.refresh_from_db(fields=["status", "usable_turns"])
        return standing
    answer.replies.filter(turn__gte=reply.turn).delete()
    reply.save()
    summarise(answer, [*earlier, reply])
    answer.save(update_fields=["status", "usable_turns"])
    return reply
