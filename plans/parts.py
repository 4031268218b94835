"""What the analysis finds for plans. What concerns one person is stored with them, never with the team."""

from dataclasses import dataclass
from typing import NamedTuple

from rankings.part_registry import declare_part
from rankings.stats.figures import Estimate, Outcome
from rankings.stats.tastes import Gain, Tastes


@dataclass(frozen=True)
class Interval:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Measured(Interval):
    count: int  # Of the votes, calls or replies behind it.


@dataclass(frozen=True)
class ModelFinding:
    """What follows if everyone gets this model. rankings.stats.decision.ForEveryone explains the estimates."""

    model: str
    rating: Interval
    p_best: float
    behind_best: Estimate
    at_most_behind: float
    loss: Estimate
    prefer_another: int
    losers: int
    both_bad: Measured  # In percent.
    failures: Measured | None  # In percent. This and the next two are None where they are unknown.
    cost: Measured | None  # Dollars for a reply.
    latency: Measured | None  # Seconds for a reply.


@dataclass(frozen=True)
class SetFinding:
    takers: list[tuple[str, int]]  # Each model and how many people get it, most first.
    gain: Estimate | None  # For the average person, over the best set with one model fewer.
    worthwhile: float | None  # The chance that this gain is worth having.

    @property
    def models(self) -> set[str]:
        return {model for model, _ in self.takers}


@dataclass(frozen=True)
class TeamDecision:
    outcome: Outcome
    recommended: int  # How many models are worth having.
    people: int
    votes: int
    median_votes: float
    models: list[ModelFinding]  # Best first.
    sets: list[SetFinding]  # Of one, two and three models, as far as anyone would get the further model.


class Given(NamedTuple):
    model: str
    chance: float  # That it is this person's best within the set.


class Loss(NamedTuple):
    """In whole rating points."""

    better: str  # The model that suits them most.
    value: int
    low: int
    high: int


@dataclass(frozen=True)
class PersonDecision:
    given: list[Given]  # From each set.
    losses: dict[str, Loss]  # By each model with which they clearly lose.


@dataclass(frozen=True)
class Usage:
    """Averages over a model's usable replies, or None where they are unknown."""

    input_tokens: float | None = None
    output_tokens: float | None = None
    cost: float | None = None  # US dollars.


@dataclass(frozen=True)
class PlanBasis:
    votes: int
    tastes: Tastes | None  # None until two models have been compared.
    usage: dict[str, Usage]  # By model.


@dataclass(frozen=True)
class OwnGains:
    """Everyone whose votes count for the team has one, though it may be empty."""

    gains: list[Gain]


PLAN_BASIS = declare_part("plan", finder="plans.drawing.finding.find_basis", team=PlanBasis, person=OwnGains)
DECISION = declare_part(
    "decision", finder="plans.decision.finding.find_decision", team=TeamDecision, person=PersonDecision
)
