"""What a challenge would ask and cost, and what stands in its way."""

from collections import Counter
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db.models import Avg

from accounts.models import Person
from judges.judging.planning import VERDICT_TOKENS, plan_verdicts
from judges.models import Judge
from plans.rounds.preparing import answer_choices, head_start_judge, judging_scope
from studies.answering.estimates import CHARS_PER_TOKEN, counted, describe_cost
from studies.answering.planning import USUAL_REPLY_TOKENS, AnswerPlan, answerable_prompts, plan_answers
from studies.models import Contestant, Reply, Study
from voting.models import TOPIC_OF_PROMPT
from voting.rounds import VOTES_A_ROUND, prompts_answered_by
from voting.topic_limits import topics_given_by_person

FEW_PROMPTS = 30  # With fewer, the luck of single answers often leaves a verdict open.


@dataclass(frozen=True)
class Rival:
    model: Contestant
    people: int
    prompts: int  # That it and the challenger will both have answered.


@dataclass(frozen=True)
class Judging:
    judge: Judge
    calls: int
    cost: float | None

    def describe(self) -> str:
        return describe_cost(counted(self.calls, "call"), self.cost)


@dataclass(frozen=True)
class Preview:
    challenger: Contestant
    rivals: list[Rival]
    have_it: int  # People whose present model is the challenger.
    answers: AnswerPlan
    judging: Judging | None
    prompts_by_person: dict[int, int]  # Within their group's topics. What they have stopped is their own affair.
    short_groups: list[tuple[str, int]]  # The name of each that its topics leave few prompts, and how many.
    without_pictures: bool  # Whether prompts are left out because the challenger does not accept their pictures.

    @property
    def people_asked(self) -> int:
        return sum(count > 0 for count in self.prompts_by_person.values())

    @property
    def prompts(self) -> int:
        return max((rival.prompts for rival in self.rivals), default=0)

    @property
    def has_few_prompts(self) -> bool:
        return self.prompts < FEW_PROMPTS

    @property
    def calls(self) -> int:
        return self.answers.calls + (self.judging.calls if self.judging else 0)

    @property
    def cost(self) -> float | None:
        """In US dollars, as far as prices are known."""
        costs = [self.answers.cost, self.judging.cost if self.judging else None]
        known = [cost for cost in costs if cost is not None]
        return sum(known) if known else None

    @property
    def obstacle(self) -> str:
        """Why this model cannot challenge; empty if it can."""
        if not (self.rivals or self.have_it):
            return "Nobody has a model to challenge yet. Collect some votes, or say on the plan what is used today."
        if not self.rivals:
            return (
                f"{self.challenger} is everyone’s present model, so it has nothing to challenge. "
                "Choose another, or say on the plan what is used today."
            )
        if self.prompts < VOTES_A_ROUND and self.without_pictures:
            return (
                f"A round needs {VOTES_A_ROUND} prompts, and this one would have {self.prompts}: {self.challenger} "
                "does not accept pictures. Add prompts without them, or say in its settings that it does."
            )
        if self.prompts < VOTES_A_ROUND:
            return (
                f"A round needs {VOTES_A_ROUND} prompts with answers from both {self.challenger} and a model that "
                f"people have, and this one would have {self.prompts}. Add prompts, or upload the missing answers."
            )
        if max(self.prompts_by_person.values()) < VOTES_A_ROUND:
            return (
                f"A round needs {VOTES_A_ROUND} prompts, and their groups’ topics leave everyone fewer. "
                "Give the groups more topics, or add prompts."
            )
        return ""


def study_obstacle(study: Study) -> str:
    """Why no model can challenge; empty if one can."""
    if not study.is_open:
        return "This study is closed. Reopen it to ask people for votes."
    if study.is_draft:
        return "This study is a draft, which people cannot see. Open it first."
    return ""


def preview_round(challenger: Contestant, present: dict[int, Contestant]) -> Preview:
    """`present` has each person's model."""
    study = challenger.study
    people = Counter(present.values())
    have_it = people.pop(challenger, 0)
    rival_ids = [model.pk for model in people]
    answers = plan_answers(study, **answer_choices(challenger.pk, rival_ids))
    planned = {share.contestant.pk: set(share.prompt_ids) for share in answers.shares}

    def will_have_answered(model: Contestant) -> set[int]:
        stored = prompts_answered_by(study, [model.pk]).values_list("pk", flat=True)
        return set(stored) | planned.get(model.pk, set())

    challengers = will_have_answered(challenger)
    shared = {model: challengers & will_have_answered(model) for model in people}
    rivals = [Rival(model, count, len(shared[model])) for model, count in people.most_common()]
    prompts_by_person = _count_within_topics(study, present, shared)
    with_pictures = answerable_prompts(study).filter(has_pictures=True).values_list("pk", flat=True)
    return Preview(
        challenger,
        rivals,
        have_it,
        answers,
        _preview_judging(challenger, rivals),
        prompts_by_person,
        short_groups=_find_short_groups(prompts_by_person, present, shared),
        without_pictures=not challenger.accepts_images and bool(set(with_pictures) - challengers),
    )


def _count_within_topics(
    study: Study, present: dict[int, Contestant], shared: dict[Contestant, set[int]]
) -> dict[int, int]:
    """By person id. `shared` has the ids of the prompts on which each rival meets the challenger."""
    topic_of = dict(answerable_prompts(study).values_list("pk", TOPIC_OF_PROMPT))
    sizes = {rival: Counter(map(topic_of.get, prompt_ids)) for rival, prompt_ids in shared.items()}
    given = topics_given_by_person(study)
    counts = {}
    for person_id, model in present.items():
        if model in sizes:
            topic_ids = given[person_id] or sizes[model].keys()
            counts[person_id] = sum(sizes[model][topic_id] for topic_id in topic_ids)
    return counts


def _find_short_groups(
    prompts_by_person: dict[int, int], present: dict[int, Contestant], shared: dict[Contestant, set[int]]
) -> list[tuple[str, int]]:
    fewest: dict[str, int] = {}
    for person_id, name in Person.objects.exclude(group=None).values_list("pk", "group__name"):
        count = prompts_by_person.get(person_id)
        if count is not None and count < min(FEW_PROMPTS, len(shared[present[person_id]])):
            fewest[name] = min(count, fewest.get(name, count))
    return sorted(fewest.items())


def _preview_judging(challenger: Contestant, rivals: list[Rival]) -> Judging | None:
    """The judge's own plan covers the answers that exist. Those still to be written are taken to be of usual length."""
    study = challenger.study
    judge = head_start_judge(study)
    judged = [rival for rival in rivals if not rival.model.retired_at]
    if not (judge and judge.endpoint and judged):
        return None
    try:
        plan = plan_verdicts(judge, judging_scope(challenger.pk, [rival.model.pk for rival in judged]), retry=True)
    except ValidationError:  # Too large a run. The round says so when it gets there, and can go on without.
        return None
    unwritten = [
        rival.prompts - prompts_answered_by(study, [challenger.pk, rival.model.pk]).count() for rival in judged
    ]
    if judge.kind == Judge.Kind.LANGUAGE:
        later_calls = 2 * sum(unwritten) * len(judge.dimensions)  # Each pair is shown both ways round.
        answers_read = 2
    else:
        later_calls = max(unwritten) + min(sum(unwritten), _count_unscored(judge, judged))
        answers_read = 1
    calls = len(plan.calls) + later_calls
    later_tokens = later_calls * _usual_tokens(study, answers_read)
    later_cost = judge.live_model.cost_of(later_tokens, later_calls * VERDICT_TOKENS)
    cost = plan.cost if later_cost is None else later_cost + (plan.cost or 0)
    return Judging(judge, calls, cost) if calls else None


def _count_unscored(judge: Judge, rivals: list[Rival]) -> int:
    """A reward model scores each answer once, so the rivals' may be done."""
    scored = judge.opinions.exclude(value=None).filter(answer__contestant__in=[rival.model for rival in rivals])
    return max(0, sum(rival.prompts for rival in rivals) - scored.count())


def _usual_tokens(study: Study, answers: int) -> float:
    """Of a prompt with so many answers."""
    prompts = answerable_prompts(study)
    sample = prompts.order_by("place")[:FEW_PROMPTS]
    asked = [prompt.conversation(len(prompt.turns)).characters for prompt in sample]
    reply_chars = Reply.objects.filter(answer__prompt__in=prompts).aggregate(mean=Avg("length"))["mean"]
    reply_tokens = reply_chars / CHARS_PER_TOKEN if reply_chars else USUAL_REPLY_TOKENS
    return sum(asked) / max(len(asked), 1) / CHARS_PER_TOKEN + answers * reply_tokens
