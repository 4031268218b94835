"""Which verdicts a judge still owes, and what they would cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from django.core.exceptions import ValidationError
from django.db.models import Avg, QuerySet
from django.db.models.functions import Length

from judges.judging import rubric
from judges.judging.comparisons import Comparison, Question, Side, values_of
from judges.models import Judge
from studies.answering.planning import CHARS_PER_TOKEN, answerable_prompts, dollars
from studies.live.budget import cost_of
from studies.models import Answer, Prompt, Reply

MAX_COMPARISONS = 200_000
VERDICT_TOKENS = 10  # For a judge that has not replied yet.


@dataclass(frozen=True)
class Scope:
    """What a run covers. It is stored with the job."""

    baseline_id: int | None = None  # None: all pairs.
    contestant_ids: Sequence[int] = ()  # Besides the baseline. Empty: all.
    prompts: int | None = None  # Only the first so many.


@dataclass
class Plan:
    open: list[Comparison] = field(default_factory=list)  # Those that a run would settle.
    # The calls to make, each with the comparisons that wait for it.
    calls: dict[Question, list[Comparison]] = field(default_factory=dict)
    judged: int = 0
    blocked: int = 0  # By a failure, or by an answer with no uploaded score.
    cost: float | None = None

    def describe(self) -> str:
        verdicts = _counted(len(self.open), "verdict")
        if not self.calls:
            return f"{verdicts}, with no call to make."
        size = f"{verdicts} in {_counted(len(self.calls), 'call')}"
        if self.cost is None:
            return f"{size}, at an unknown cost: no prices are set."
        return f"{size}, for {'' if 0 < self.cost < 0.01 else 'about '}{dollars(self.cost)}."


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def judgeable_answers(judge: Judge) -> QuerySet[Answer]:
    """Never those of a private task or of one person's own variant."""
    study = judge.study
    return Answer.objects.filter(
        prompt__in=answerable_prompts(study), contestant__in=study.contestants.in_play(), usable_turns__gt=0
    )


def plan_verdicts(judge: Judge, scope: Scope, *, retry: bool = False) -> Plan:
    """With `retry`, failed calls are made again. Raises ValidationError if the run would be too large."""
    answers = judgeable_answers(judge)
    if scope.contestant_ids:
        answers = answers.filter(contestant__in=[*scope.contestant_ids, scope.baseline_id])
    prompts = answerable_prompts(judge.study).filter(pk__in=answers.values("prompt")).order_by("pk")[: scope.prompts]
    sides, prompt_chars = _sides(answers, prompts)
    stored = judge.voter.votes.exclude(left_answer=None).values_list("left_answer", "right_answer", "dimension")
    judged = {(frozenset(pair), dimension) for *pair, dimension in stored.iterator()}
    values, plan = values_of(judge), Plan()
    for comparison in _comparisons(sides, scope.baseline_id, judge.dimensions):
        lacking = [question for question in comparison.questions(judge.kind) if values.get(question) is None]
        if (frozenset([comparison.left.answer_id, comparison.right.answer_id]), comparison.dimension) in judged:
            plan.judged += 1
        elif any(judge.kind == Judge.Kind.UPLOADED or (question in values and not retry) for question in lacking):
            plan.blocked += 1
        else:
            plan.open.append(comparison)
            for question in lacking:
                plan.calls.setdefault(question, []).append(comparison)
        if len(plan.open) > MAX_COMPARISONS:
            raise ValidationError(
                f"A run is limited to {MAX_COMPARISONS:,} verdicts. Choose a baseline, or fewer models or prompts."
            )
    if plan.calls and judge.input_price is not None:
        plan.cost = _cost(judge, plan, answers, prompt_chars)
    return plan


def _sides(answers: QuerySet[Answer], prompts: QuerySet[Prompt]) -> tuple[dict[int, list[Side]], dict[int, int]]:
    """By prompt: its answers, and its length."""
    turns, chars = {}, {}
    for pk, asked, context in prompts.values_list("pk", "turns", "context").iterator():
        turns[pk] = len(asked)
        chars[pk] = sum(map(len, asked)) + sum(len(message["content"]) for message in context)
    sides: dict[int, list[Side]] = {pk: [] for pk in turns}
    rows = answers.order_by("contestant").values_list(
        "prompt", "pk", "contestant", "usable_turns", "batch", "contestant__endpoint"
    )
    for prompt, pk, contestant, usable, batch, endpoint in rows.iterator():
        # A live model's answer waits until it is whole, as each pair is judged only once.
        if prompt in sides and (batch or not endpoint or usable >= turns[prompt]):
            sides[prompt].append(Side(pk, contestant, min(usable, turns[prompt])))
    return sides, chars


def _comparisons(sides: dict[int, list[Side]], baseline_id: int | None, dimensions: list[str]) -> Iterator[Comparison]:
    for prompt_id, answers in sides.items():
        for left, right in combinations(answers, 2):
            if baseline_id in (None, left.contestant_id, right.contestant_id):
                yield from (Comparison(prompt_id, left, right, dimension) for dimension in dimensions)


def _cost(judge: Judge, plan: Plan, answers: QuerySet[Answer], prompt_chars: dict[int, int]) -> float | None:
    replies = Reply.objects.filter(answer__in=answers).values_list("answer", "turn", Length("text"))
    reply_chars = {(answer, turn): chars for answer, turn, chars in replies.iterator()}
    is_language = judge.kind == Judge.Kind.LANGUAGE
    chars = len(plan.calls) * len(rubric.instructions("", judge.system_prompt) if is_language else judge.system_prompt)
    for question, waiting in plan.calls.items():
        shown = ((answer, turn + 1) for answer in question[:2] if answer for turn in range(question.turns))
        chars += prompt_chars[waiting[0].prompt_id] + sum(reply_chars.get(reply, 0) for reply in shown)
    usual = judge.opinions.aggregate(mean=Avg("output_tokens"))["mean"] or VERDICT_TOKENS
    return cost_of(judge.as_model(), chars / CHARS_PER_TOKEN, len(plan.calls) * usual if is_language else 0)
