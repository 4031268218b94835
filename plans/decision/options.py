"""What there is to choose from: one model for everyone, or a set of models."""

from collections.abc import Mapping
from dataclasses import dataclass

from plans.decision.charts import Axis, ends
from plans.decision.wording import gain_in_words
from plans.parts import Interval, ModelFinding, TeamDecision
from plans.wording import NUMBERS
from rankings.stats.figures import Estimate
from rankings.stored import PlanAdvice
from studies.models import Contestant


@dataclass(frozen=True)
class Option(ModelFinding):
    contestant: Contestant
    place: int
    loss_span: Interval  # Where its loss lies on the chart of losses.
    no_loss: float  # Where zero does.


@dataclass(frozen=True)
class Taker:
    contestant: Contestant
    people: int
    start: float  # Of its part of the set's bar, in percent.
    width: float


@dataclass(frozen=True)
class SetOption:
    name: str  # Its size as a word.
    takers: list[Taker]
    gain: Estimate | None
    worthwhile: float | None
    words: str  # The gain as a sentence.
    is_recommended: bool


def list_options(found: TeamDecision, contestants: Mapping[str, Contestant]) -> list[Option]:
    losses = [each.loss for each in found.models]
    axis = Axis.around([0, *ends(losses)])
    return [
        Option(
            **vars(each),
            contestant=contestants[each.model],
            place=place,
            loss_span=axis.span(each.loss),
            no_loss=axis.place(0),
        )
        for place, each in enumerate(found.models, 1)
    ]


def list_sets(found: TeamDecision, contestants: Mapping[str, Contestant], plan: PlanAdvice | None) -> list[SetOption]:
    return [
        SetOption(
            name=NUMBERS[size - 1],
            takers=_place_takers(each.takers, found.people, contestants),
            gain=each.gain,
            worthwhile=each.worthwhile,
            words=gain_in_words(size, each.gain),
            is_recommended=_is_recommended(found, size, plan),
        )
        for size, each in enumerate(found.sets, 1)
    ]


def _is_recommended(found: TeamDecision, size: int, plan: PlanAdvice | None) -> bool:
    if not plan:
        return found.outcome != "too_few_votes" and size == found.recommended
    return not plan.is_early and found.sets[size - 1].models == set(plan.models)


def _place_takers(counts: list[tuple[str, int]], everyone: int, contestants: Mapping[str, Contestant]) -> list[Taker]:
    takers = []
    start = 0.0
    for model, people in counts:
        width = 100 * people / everyone
        takers.append(Taker(contestants[model], people, start, width))
        start += width
    return takers
