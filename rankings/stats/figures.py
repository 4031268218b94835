"""The results that pages read back, apart from the code that computes them, which is slow to import."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["too_few_votes", "one", "maybe_several", "several"]  # Of the decision.


@dataclass(frozen=True, slots=True)
class Entry:
    model: str
    rating: float
    low: float  # The 95% interval.
    high: float
    p_best: float
    votes: int  # Of this person, team or topic, that involve the model.
    rank_low: int  # The best and worst rank that the votes allow, from 1.
    rank_high: int
    group: int  # 0, unless the model never met the largest group; ratings across groups are not comparable.


Ranking = tuple[Entry, ...]


@dataclass(frozen=True, slots=True)
class Estimate:
    """Rating points, with a 95% interval."""

    value: float
    low: float
    high: float
    clear: bool  # The interval leaves out zero.


@dataclass(frozen=True)
class TeamResult:
    votes: int
    people: int
    ranking: Ranking
    style_controlled: Ranking | None  # None when no vote has its answers' texts.
    taste: dict[str, Estimate]  # What twice as much of a style feature is worth, where answers differ in it.
    side_bias: Estimate  # What being on the left is worth.
    both_bad: dict[str, float]  # The share of each model's votes.
    unrated: tuple[str, ...]
    groups: tuple[tuple[str, ...], ...]  # More than one means that some models never met.


@dataclass(frozen=True)
class PersonResult:
    votes: int
    ranking: Ranking
    style_controlled: Ranking | None
    taste: dict[str, Estimate]
    side_bias: Estimate
    differs: bool
    p_value: float  # Behind `differs`.
    excluded: bool  # From the team's result.


@dataclass(frozen=True)
class GroupResult:
    votes: int
    people: int  # Who have voted.
    ranking: Ranking
    style_controlled: Ranking | None


@dataclass(frozen=True)
class HeadStart:
    """How well the judge that gives a head start predicts people."""

    weight: Estimate  # The points that people give for each 100 that the judge gives, other things being equal.
    votes: int  # People's votes with a winner, where the judge's scores favour one answer.
    agreed: int  # Of those, how many went the judge's way.


@dataclass(frozen=True)
class Classic:
    """Ratings of the models that the votes involve, best first. Any other model is unrated."""

    votes: int
    elo: dict[str, float]
    bradley_terry: dict[str, float]
    regularised: bool  # Some models never lost, or never won, against the rest, so the gaps are a convention.
    groups: tuple[tuple[str, ...], ...]  # Largest first. Ratings from different groups are not comparable.
    unrated: tuple[str, ...]


@dataclass(frozen=True)
class EloHistory:
    after: tuple[int, ...]  # How many votes each point covers, from 0 to all.
    ratings: dict[str, tuple[float, ...]]


@dataclass(frozen=True)
class Spread:
    """Of Spearman correlations with the team."""

    mean: float
    median: float
    share_low: float  # Below 0.1.


@dataclass(frozen=True)
class NewcomerTrust:
    """How much of each clue to use. Both weights are 0 where cross-validation shows no gain over the team."""

    topic_weight: float = 0.0
    style_weight: float = 0.0
    people: int = 0  # Held out.
    gain: float = 0.0  # In log loss for each held-out vote.
