"""Putting one question to a judge, and storing what it says."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from django.db import connection, transaction

from judges.judging import rubric
from judges.judging.comparisons import Question
from judges.judging.planning import judgeable_answers
from judges.models import Judge
from providers.calls import Completion, Fault, Outcome, Target
from providers.client import complete
from providers.scoring import score
from studies.live.budget import cost_of
from studies.live.keys import KeyUnavailable
from studies.live.targets import target_of
from studies.models import USABLE_STATUSES, Answer, Call, Prompt
from voting.blinding.ballots import asked_so_far, names_to_mask
from voting.blinding.masking import mask_identity

QUOTED_CHARS = 120
_NO_VERDICT = "The reply holds no single, clear verdict."
_UNFINISHED = "The judge reached its token cap, or stopped, before it gave a verdict."


@dataclass(frozen=True)
class _Shown:
    prompt: Prompt
    asked: list[str]
    replies: list[list[str]]  # For each answer, a text for each turn.


def ask(
    judge: Judge, question: Question, *, before_call: Callable[[], None], should_stop: Callable[[], bool]
) -> Completion | None:
    """Returns how the call ended, or None if there was nothing to ask. `before_call` may raise, to prevent it."""
    if judge.opinions.filter(**question._asdict()).exclude(value=None).exists() or not (
        shown := _load(judge, question)
    ):
        return None
    before_call()
    try:
        target = target_of(judge.as_model())
    except KeyUnavailable as error:
        return Completion(Outcome.FAILED, error=str(error), fault=Fault.WRONG_KEY)
    wish = judge.profile.wishes[question.dimension] if judge.profile else ""
    if not connection.in_atomic_block:
        connection.close()  # Hand it back to the pool while the model works.
    if judge.kind == Judge.Kind.LANGUAGE:
        target = replace(target, system_prompt=rubric.instructions(wish, judge.system_prompt))
        value, completion = _read(_compare(judge, target, shown, should_stop), shown)
    else:
        value, completion = _score(target, judge.route, shown)
    if shown.prompt.author_id and completion.error:
        # A shared task can still be erased, and a server's words may quote it.
        completion = replace(completion, error=(completion.fault or Fault.UNREADABLE).advice)
    _store(judge, question, value, completion)
    return completion


def _load(judge: Judge, question: Question) -> _Shown | None:
    """Read afresh: a task may have been erased, or a model retired, since the plan was made."""
    ids = [pk for pk in (question.answer_id, question.rival_id) if pk]
    answers = judgeable_answers(judge).select_related("prompt").prefetch_related("replies").in_bulk(ids)
    if len(answers) < len(ids):
        return None
    prompt = answers[question.answer_id].prompt
    names, asked = names_to_mask(prompt), asked_so_far(prompt, question.turns)
    replies = [
        [mask_identity(reply.text, names=names, prompt=asked) for reply in answers[pk].replies.all()[: question.turns]]
        for pk in ids
    ]
    return _Shown(prompt, prompt.turns[: question.turns], replies)


def _compare(judge: Judge, target: Target, shown: _Shown, should_stop: Callable[[], bool]) -> Completion:
    messages = [{"role": "user", "content": rubric.material(shown.prompt.context, shown.asked, *shown.replies)}]
    if judge.refuses_schema or "response_format" in target.extra_body:
        return complete(target, messages, should_stop=should_stop)
    constrained = replace(target, settings={**target.settings, "response_format": rubric.RESPONSE_FORMAT})
    completion = complete(constrained, messages, should_stop=should_stop)
    if completion.fault is Fault.REJECTED:
        completion = complete(target, messages, should_stop=should_stop)
        if completion.outcome.value in USABLE_STATUSES:
            Judge.objects.filter(pk=judge.pk).update(refuses_schema=True)
    return completion


def _read(completion: Completion, shown: _Shown) -> tuple[float | None, Completion]:
    if completion.fault or completion.outcome is Outcome.CANCELLED:
        return None, completion
    context = [message["content"] for message in shown.prompt.context]
    texts = [*context, *shown.asked, *(text for replies in shown.replies for text in replies)]
    # A reply that was cut off might have gone on to another verdict.
    if completion.outcome is Outcome.COMPLETE and (pick := rubric.read_pick(completion.text, texts)) is not None:
        return pick, completion
    error = _UNFINISHED if completion.outcome in (Outcome.TRUNCATED, Outcome.EMPTY) else _NO_VERDICT
    if words := " ".join((completion.text or completion.refusal).split())[:QUOTED_CHARS]:
        error += f" It begins: “{words}”"
    return None, replace(completion, outcome=Outcome.FAILED, fault=Fault.UNREADABLE, error=error)


def _score(target: Target, route: str, shown: _Shown) -> tuple[float | None, Completion]:
    messages = list(shown.prompt.context)
    for asked, reply in zip(shown.asked, shown.replies[0], strict=True):
        messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": reply}]
    result = score(target, messages[:-1], messages[-1]["content"], route=route)
    return result.value, Completion(
        Outcome.FAILED if result.fault else Outcome.COMPLETE,
        error=result.error,
        fault=result.fault,
        input_tokens=result.input_tokens,
        output_tokens=0,
        latency_ms=result.latency_ms,
    )


@transaction.atomic
def _store(judge: Judge, question: Question, value: float | None, completion: Completion) -> None:
    if not Judge.objects.select_for_update(no_key=True).filter(pk=judge.pk).exists():
        return
    Call.objects.create(
        study_id=judge.study_id,
        purpose=Call.Purpose.JUDGE,
        status=completion.outcome.value,
        fault=completion.fault.value if completion.fault else "",
        served_model=completion.served_model[:200],
        cost=cost_of(judge.as_model(), completion.input_tokens, completion.output_tokens),
        **{field: getattr(completion, field) for field in ("input_tokens", "output_tokens", "latency_ms")},
    )
    ids = {question.answer_id, question.rival_id} - {None}
    if completion.outcome is Outcome.CANCELLED or Answer.objects.filter(pk__in=ids).count() < len(ids):
        return
    # A worker that was thought dead may have got there first. Its opinion stands, unless it failed.
    judge.opinions.filter(**question._asdict(), value=None).delete()
    said = {"value": value, "error": completion.error, "output_tokens": completion.output_tokens}
    judge.opinions.get_or_create(**question._asdict(), defaults=said)
