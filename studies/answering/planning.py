"""Which answers a study's prompt set still lacks, and what they would cost."""

from collections.abc import Collection
from dataclasses import dataclass, field

from django.db.models import Avg, QuerySet

from studies.answering.estimates import CHARS_PER_TOKEN, counted, describe_cost
from studies.models import USABLE_STATUSES, Answer, Contestant, Prompt, Status, Study

FAILURES = (Status.FAILED, Status.EMPTY, Status.FILTERED)
# For a model that has not answered yet.
USUAL_REPLY_TOKENS = 500
PICTURE_TOKENS = 1200  # Providers charge from a few hundred to a few thousand.


@dataclass
class Share:
    """One contestant's part of a plan."""

    contestant: Contestant
    reply_tokens: float
    prompt_ids: list[int] = field(default_factory=list)
    calls: int = 0
    input_tokens: float = 0

    @property
    def cost(self) -> float | None:
        return self.contestant.live_model.cost_of(self.input_tokens, self.calls * self.reply_tokens)

    def add(self, prompt: Prompt, turns_done: int) -> None:
        self.prompt_ids.append(prompt.pk)
        chars = len(self.contestant.system_prompt) + prompt.conversation(turns=0).characters
        for turn, question in enumerate(prompt.questions(len(prompt.turns))):
            pictures = sum(file.is_picture for file in prompt.files_of(turn + 1))
            chars += len(question.text) + pictures * PICTURE_TOKENS * CHARS_PER_TOKEN
            if turn >= turns_done:
                self.calls += 1
                self.input_tokens += chars / CHARS_PER_TOKEN + turn * self.reply_tokens


@dataclass(frozen=True)
class AnswerPlan:
    shares: list[Share]

    @property
    def answers(self) -> int:
        return sum(len(share.prompt_ids) for share in self.shares)

    @property
    def calls(self) -> int:
        return sum(share.calls for share in self.shares)

    @property
    def cost(self) -> float | None:
        """In US dollars, over the contestants that have prices. None if none has."""
        known = [share.cost for share in self.shares if share.cost is not None]
        return sum(known) if known else None

    def describe(self) -> str:
        unpriced = [share.contestant.name for share in self.shares if share.cost is None]
        return describe_cost(counted(self.calls, "call"), self.cost, unpriced)

    def in_order(self) -> list[tuple[int, Contestant]]:
        """Prompt by prompt, so that pairs are ready to vote on early."""
        pairs = []
        for share in self.shares:
            pairs += [(prompt_id, share.contestant) for prompt_id in share.prompt_ids]
        return sorted(pairs, key=lambda pair: pair[0])


def answerable_prompts(study: Study) -> QuerySet[Prompt]:
    return study.prompts.in_play().exclude(turns=[])


def plan_answers(
    study: Study,
    *,
    missing: bool = True,
    retry: Collection[str] = (),
    prompt_ids: Collection[int] | None = None,
    contestant_ids: Collection[int] | None = None,
) -> AnswerPlan:
    """The answers that were never asked for or were stopped, if `missing`, and those whose status is in `retry`.

    One person's own variant is planned only if `contestant_ids` names it. Uploaded answers are never replaced.
    """
    prompts = answerable_prompts(study)
    contestants = study.contestants.live()
    if prompt_ids is not None:
        prompts = prompts.filter(pk__in=prompt_ids)
    if contestant_ids is not None:
        contestants = study.contestants.filter(pk__in=contestant_ids, retired_at=None).exclude(endpoint=None)
    shares = [Share(contestant, _reply_tokens(contestant)) for contestant in contestants.select_related("endpoint")]
    answers = Answer.objects.filter(prompt__in=prompts, contestant__in=contestants)
    rows = answers.values_list("prompt", "contestant", "status", "usable_turns", "batch")
    stored: dict[tuple[int, int], tuple[str, int, int | None]] = {}
    for prompt_id, contestant_id, stored_status, usable_turns, batch_id in rows:
        stored[prompt_id, contestant_id] = (stored_status, usable_turns, batch_id)
    never_asked = (Status.PENDING, 0, None)
    for prompt in prompts.defer("reference").order_by("pk").iterator():
        for share in shares:
            status, turns_done, batch = stored.get((prompt.pk, share.contestant.pk), never_asked)
            wanted = status in retry if status in FAILURES else missing
            if wanted and batch is None and turns_done < len(prompt.turns) and prompt.suits(share.contestant):
                share.add(prompt, turns_done)
    return AnswerPlan([share for share in shares if share.calls])


def _reply_tokens(contestant: Contestant) -> float:
    usual = contestant.calls.filter(status__in=USABLE_STATUSES).aggregate(mean=Avg("output_tokens"))["mean"]
    token_cap = contestant.settings.get("max_tokens") or USUAL_REPLY_TOKENS
    return usual or min(USUAL_REPLY_TOKENS, token_cap)
