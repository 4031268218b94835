"""Putting one question to a judge, and storing what it says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from django.db import transaction

from judges.judging import rubric
from judges.judging.comparisons import Question
from judges.judging.planning import judgeable_answers
from judges.models import Judge
from providers.calls import Completion, Fault, Outcome, Target
from providers.client import complete
from providers.conversations import Conversation, Message
from providers.scoring import score
from studies.live.calling import call_model
from studies.locks import share_study
from studies.models import USABLE_STATUSES, Answer, Call, Prompt
from voting.blinding.ballots import asked_so_far, names_to_mask
from voting.blinding.masking import Mask
from voting.blinding.replies import mask_replies

QUOTED_CHARS = 120
_NO_VERDICT = "The reply holds no single, clear verdict."
_UNFINISHED = "The judge reached its token cap, or stopped, before it gave a verdict."


@dataclass(frozen=True)
class _Shown:
    prompt: Prompt
    turns: int
    replies: list[list[Message]]  # For each answer, a reply for each turn.

    @property
    def texts(self) -> list[str]:
        texts = [*self.prompt.conversation(self.turns).texts, self.prompt.reference]
        for replies in self.replies:
            texts += _spelled_out(replies)
        return texts


def _spelled_out(messages: Sequence[Message]) -> list[str]:
    return [message.spelled_out for message in messages]


def ask(judge: Judge, question: Question, *, should_stop: Callable[[], bool]) -> Completion | None:
    """Returns how the call ended, or None if there was nothing to ask. Raises OverBudget."""
    if judge.opinions.filter(**question._asdict()).exclude(value=None).exists():
        return None
    shown = _load(judge, question)
    if not shown:
        return None
    model = judge.live_model
    if judge.kind == Judge.Kind.LANGUAGE:
        wish = judge.profile.wishes[question.dimension] if judge.profile else ""
        told = rubric.instructions(wish, judge.system_prompt, has_reference=bool(shown.prompt.reference))
        model = replace(model, system_prompt=told)
        request = partial(_compare, judge, shown, should_stop)
    else:
        request = partial(_score, judge.route, shown)
    result = call_model(
        model,
        request,
        study_id=judge.study_id,
        purpose=Call.Purpose.JUDGE,
        prompt_tokens=sum(map(len, shown.texts)),
        should_stop=should_stop,
    )
    completion = result.completion
    if not result.was_sent:
        return completion
    if shown.prompt.author_id and completion.error:
        # A shared task can still be erased, and a server's words may quote it.
        fault = completion.fault or Fault.UNREADABLE
        completion = replace(completion, error=fault.advice)
    if completion.outcome is not Outcome.CANCELLED:
        _store(judge, question, completion)
    return completion


def _load(judge: Judge, question: Question) -> _Shown | None:
    """Read afresh: a task may have been erased, or a model retired, since the plan was made."""
    ids = question.answer_ids
    answers = judgeable_answers(judge).select_related("prompt").prefetch_related("replies").in_bulk(ids)
    if len(answers) < len(ids):
        return None
    prompt = answers[question.answer_id].prompt
    return _Shown(prompt, question.turns, _masked(prompt, [answers[pk] for pk in ids], question.turns))


def _masked(prompt: Prompt, answers: list[Answer], turns: int) -> list[list[Message]]:
    """Each answer's replies, as a voter would see them."""
    mask = Mask(names_to_mask(prompt))
    sides = [answer.replies.all()[:turns] for answer in answers]
    masked: list[list[Message]] = [[] for _ in answers]
    for number, replies in enumerate(zip(*sides, strict=False), start=1):
        mask.hear(asked_so_far(prompt, number))
        for side, message in zip(masked, mask_replies(mask, [reply.message for reply in replies]), strict=True):
            side.append(message)
    return masked


def _score(route: str, shown: _Shown, target: Target) -> Completion:
    *earlier, last = _spelled_out(shown.replies[0])
    return score(target, shown.prompt.conversation(shown.turns, earlier), last, route=route, leaves_pauses=True)


def _compare(judge: Judge, shown: _Shown, should_stop: Callable[[], bool], target: Target) -> Completion:
    prompt = shown.prompt
    context = prompt.conversation(turns=0).in_words()
    asked = _spelled_out(prompt.questions(shown.turns))
    first, second = map(_spelled_out, shown.replies)
    material = rubric.material(context, asked, first, second, tools=prompt.tools, reference=prompt.reference)
    completion = _request_verdict(judge, target, Conversation.from_question(material), should_stop)
    return _with_pick(completion, shown)


def _request_verdict(
    judge: Judge, target: Target, conversation: Conversation, should_stop: Callable[[], bool]
) -> Completion:
    """As constrained output, unless the server rejects that."""
    ask_at = partial(complete, conversation=conversation, should_stop=should_stop, leaves_pauses=True)
    if judge.refuses_schema or "response_format" in target.extra_body:
        return ask_at(target)
    constrained = replace(target, settings={**target.settings, "response_format": rubric.RESPONSE_FORMAT})
    completion = ask_at(constrained)
    if completion.fault is Fault.REJECTED:
        completion = ask_at(target)
        if completion.outcome.value in USABLE_STATUSES:
            Judge.objects.filter(pk=judge.pk).update(refuses_schema=True)
    return completion


def _with_pick(completion: Completion, shown: _Shown) -> Completion:
    """With the verdict as its value. A reply that holds none becomes a failure."""
    if completion.fault or completion.outcome is Outcome.CANCELLED:
        return completion
    # A reply that was cut off might have gone on to another verdict.
    if completion.outcome is Outcome.COMPLETE:
        pick = rubric.read_pick(completion.text, shown.texts)
        if pick is not None:
            return replace(completion, value=pick)
    error = _UNFINISHED if completion.outcome in (Outcome.TRUNCATED, Outcome.EMPTY) else _NO_VERDICT
    said = completion.text or completion.refusal
    if beginning := " ".join(said.split())[:QUOTED_CHARS]:
        error += f" It begins: “{beginning}”"
    return replace(completion, outcome=Outcome.FAILED, fault=Fault.UNREADABLE, error=error)


@transaction.atomic
def _store(judge: Judge, question: Question, completion: Completion) -> None:
    share_study(judge.study_id)
    if not Judge.objects.select_for_update(no_key=True).filter(pk=judge.pk).exists():
        return
    standing = Answer.objects.filter(pk__in=question.answer_ids, prompt__erased_at=None)
    if standing.count() < len(question.answer_ids):
        return
    # A worker that was thought dead may have got there first. Its opinion stands, unless it failed.
    judge.opinions.filter(**question._asdict(), value=None).delete()
    said = {"value": completion.value, "error": completion.error, "output_tokens": completion.output_tokens}
    judge.opinions.get_or_create(**question._asdict(), defaults=said)
