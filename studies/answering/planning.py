"""Which answers a study's prompt set still lacks, and what they would cost."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from django.db.models import Avg, QuerySet

from studies.live.budget import cost_of
from studies.models import USABLE_STATUSES, Answer, Contestant, Prompt, Status, Study

FAILURES = (Status.FAILED, Status.EMPTY, Status.FILTERED)
CHARS_PER_TOKEN = 4
# For a model that has not answered yet.
USUAL_REPLY_TOKENS = 500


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
        return cost_of(self.contestant, self.input_tokens, self.calls * self.reply_tokens)

    def add(self, prompt: Prompt, turns_done: int) -> None:
        self.prompt_ids.append(prompt.pk)
        chars = len(self.contestant.system_prompt) + sum(len(message["content"]) for message in prompt.context)
        for turn, question in enumerate(prompt.turns):
            chars += len(question)
            if turn >= turns_done:
                self.calls += 1
                self.input_tokens += chars / CHARS_PER_TOKEN + turn * self.reply_tokens


@dataclass(frozen=True)
class Plan:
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

    @property
    def unpriced(self) -> list[Contestant]:
        return [share.contestant for share in self.shares if share.cost is None]

    def describe(self) -> str:
        size = f"{self.calls:,} call{'' if self.calls == 1 else 's'}"
        if self.cost is None:
            return f"{size}, at an unknown cost: no prices are set."
        rest = f", plus an unknown cost for {', '.join(map(str, self.unpriced))}" if self.unpriced else ""
        return f"{size}, for {'' if 0 < self.cost < 0.01 else 'about '}{dollars(self.cost)}{rest}."

    def in_order(self) -> Iterator[tuple[int, Contestant]]:
        """Prompt by prompt, so that pairs are ready to vote on early."""
        pairs = ((pk, share.contestant) for share in self.shares for pk in share.prompt_ids)
        return iter(sorted(pairs, key=lambda pair: pair[0]))


def dollars(amount: float) -> str:
    return "under $0.01" if 0 < amount < 0.01 else f"${amount:,.2f}"


def answerable_prompts(study: Study) -> QuerySet[Prompt]:
    return study.prompts.filter(is_private=False, erased_at=None).exclude(turns=[])


def plan_answers(
    study: Study,
    *,
    missing: bool = True,
    retry: Collection[str] = (),
    prompt_ids: Collection[int] | None = None,
    contestant_ids: Collection[int] | None = None,
) -> Plan:
    """The answers that were never asked for or were stopped, if `missing`, and those whose status is in `retry`.

    One person's own variant is planned only if `contestant_ids` names it. Uploaded answers are never replaced.
    """
    prompts, contestants = answerable_prompts(study), study.contestants.live()
    if prompt_ids is not None:
        prompts = prompts.filter(pk__in=prompt_ids)
    if contestant_ids is not None:
        contestants = study.contestants.filter(pk__in=contestant_ids, retired_at=None).exclude(endpoint=None)
    shares = [Share(contestant, _reply_tokens(contestant)) for contestant in contestants.select_related("endpoint")]
    answers = Answer.objects.filter(prompt__in=prompts, contestant__in=contestants)
    rows = answers.values_list("prompt", "contestant", "status", "usable_turns", "batch")
    stored = {row[:2]: row[2:] for row in rows}
    for prompt in prompts.only("turns", "context", "study").order_by("pk").iterator():
        for share in shares:
            status, turns_done, batch = stored.get((prompt.pk, share.contestant.pk), (Status.PENDING, 0, None))
            wanted = status in retry if status in FAILURES else missing
            if wanted and batch is None and turns_done < len(prompt.turns):
                share.add(prompt, turns_done)
    return Plan([share for share in shares if share.calls])


def _reply_tokens(contestant: Contestant) -> float:
    usual = contestant.calls.filter(status__in=USABLE_STATUSES).aggregate(mean=Avg("output_tokens"))["mean"]
    return usual or min(USUAL_REPLY_TOKENS, contestant.settings.get("max_tokens") or USUAL_REPLY_TOKENS)
