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
from studies.answering.estimates import CHARS_PER_TOKEN, counted, describe_cost
from studies.answering.planning import answerable_prompts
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
class VerdictPlan:
    open: list[Comparison] = field(default_factory=list)  # Those that a run would settle.
    # The calls to make, each with the comparisons that wait for it.
    calls: dict[Question, list[Comparison]] = field(default_factory=dict)
    judged: int = 0
    blocked: int = 0  # By a failure, or by an answer with no uploaded score.
    cost: float | None = None

    def describe(self) -> str:
        verdicts = counted(len(self.open), "verdict")
        if not self.calls:
            return f"{verdicts}, with no call to make."
        calls = counted(len(self.calls), "call")
        return describe_cost(f"{verdicts} in {calls}", self.cost)


def judgeable_answers(judge: Judge) -> QuerySet[Answer]:
    """Never those of a private task or of one person's own variant, nor to a picture, which no judge is shown."""
    study = judge.study
    return Answer.objects.filter(
        prompt__in=answerable_prompts(study).filter(has_pictures=False),
        contestant__in=study.contestants.in_play(),
        usable_turns__gt=0,
    )


def plan_verdicts(judge: Judge, scope: Scope, *, retry: bool = False) -> VerdictPlan:
    """With `retry`, failed calls are made again. Raises ValidationError if the run would be too large."""
    answers = judgeable_answers(judge)
    if scope.contestant_ids:
        answers = answers.filter(contestant__in=[*scope.contestant_ids, scope.baseline_id])
    prompts = answerable_prompts(judge.study).filter(pk__in=answers.values("prompt")).order_by("pk")[: scope.prompts]
    sides, prompt_chars = _sides(answers, prompts)
    stored = judge.voter.votes.exclude(left_answer=None).values_list("left_answer", "right_answer", "dimension")
    judged = {(frozenset(pair), dimension) for *pair, dimension in stored.iterator()}
    values = values_of(judge)
    plan = VerdictPlan()
    for comparison in _comparisons(sides, scope.baseline_id, judge.dimensions):
        lacking = [question for question in comparison.questions(judge.kind) if values.get(question) is None]
        has_failed = any(question in values for question in lacking)
        lacks_upload = bool(lacking) and judge.kind == Judge.Kind.UPLOADED
        if (comparison.answer_ids, comparison.dimension) in judged:
            plan.judged += 1
        elif lacks_upload or (has_failed and not retry):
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
    turns = {}
    chars = {}
    for asked in prompts.iterator():
        turns[asked.pk] = len(asked.turns)
        chars[asked.pk] = asked.conversation(len(asked.turns)).characters + len(asked.reference)
    sides: dict[int, list[Side]] = {pk: [] for pk in turns}
    rows = answers.order_by("contestant").values_list(
        "prompt", "pk", "contestant", "usable_turns", "batch", "contestant__endpoint"
    )
    for prompt, pk, contestant, usable, batch, endpoint in rows.iterator():
        if prompt not in sides:
            continue
        # A live model's answer waits until it is whole, as each pair is judged only once.
        is_uploaded = batch or not endpoint
        if is_uploaded or usable >= turns[prompt]:
            sides[prompt].append(Side(pk, contestant, min(usable, turns[prompt])))
    return sides, chars


def _comparisons(sides: dict[int, list[Side]], baseline_id: int | None, dimensions: list[str]) -> Iterator[Comparison]:
    for prompt_id, answers in sides.items():
        for left, right in combinations(answers, 2):
            if baseline_id in (None, left.contestant_id, right.contestant_id):
                for dimension in dimensions:
                    yield Comparison(prompt_id, left, right, dimension)


def _cost(judge: Judge, plan: VerdictPlan, answers: QuerySet[Answer], prompt_chars: dict[int, int]) -> float | None:
    replies = Reply.objects.filter(answer__in=answers).values_list("answer", "turn", Length("text"))
    reply_chars = {(answer, turn): chars for answer, turn, chars in replies.iterator()}
    if judge.kind == Judge.Kind.LANGUAGE:
        system_prompt = rubric.instructions("", judge.system_prompt)
        verdict_tokens = judge.opinions.aggregate(mean=Avg("output_tokens"))["mean"] or VERDICT_TOKENS
    else:
        system_prompt = judge.system_prompt
        verdict_tokens = 0
    chars = 0
    for question, waiting in plan.calls.items():
        chars += len(system_prompt) + prompt_chars[waiting[0].prompt_id]
        for answer_id in question.answer_ids:
            chars += sum(reply_chars.get((answer_id, turn), 0) for turn in range(1, question.turns + 1))
    return judge.live_model.cost_of(chars / CHARS_PER_TOKEN, len(plan.calls) * verdict_tokens)
