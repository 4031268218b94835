"""What a ranking lets someone use: its best model, or the set that is good enough. All that says so asks here."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from statistics import NormalDist
from typing import Generic, Protocol, TypeVar

PROBABLY = 0.6
ALMOST_CERTAINLY = 0.95
LEAST_VOTES = 5  # Before that, a ranking is all prior and team, however sure it looks.
# A smaller lead is about one more win in 100. An even record can give that much, by which side each model was on.
LEVEL_POINTS = 10.0
# About two fewer wins in 100. A leader is settled when it is expected to trail the true best by no more than this,
# and a model that is as near to a settled leader is good enough.
GOOD_ENOUGH_POINTS = 15.0

_NORMAL = NormalDist()
_ERRORS_IN_INTERVAL = 2 * _NORMAL.inv_cdf(0.975)


class Ranked(Protocol):
    """One model's place in a ranking."""

    @property
    def rating(self) -> float: ...

    @property
    def low(self) -> float: ...

    @property
    def high(self) -> float: ...

    @property
    def p_best(self) -> float: ...

    @property
    def group(self) -> int: ...


R = TypeVar("R", bound=Ranked)


class Call(Enum):
    NO_VOTES = auto()
    SPLIT = auto()
    LEVEL_EARLY = auto()
    TOO_EARLY = auto()
    LEVEL = auto()
    TOO_CLOSE = auto()
    PROBABLY = auto()
    ALMOST_CERTAINLY = auto()


CLEAR = (Call.PROBABLY, Call.ALMOST_CERTAINLY)


@dataclass(frozen=True)
class Conclusion(Generic[R]):
    """`call` and `first` describe the whole ranking. The rest is about the models that are still in use."""

    call: Call
    votes: int
    first: R | None = None
    usable: tuple[R, ...] = ()  # What to use today, best first.
    is_settled: bool = False
    more_votes: int = 0  # How many to ask for.
    passes_over_retired: bool = False  # The ranking's top is retired, so `usable` comes from further down.
    all_bad: bool = False

    @property
    def good_enough(self) -> tuple[R, ...]:
        return self.usable if self.is_settled else ()

    @property
    def pick(self) -> R | None:
        """The leader, if it is sure enough to recommend and still in use."""
        return self.first if self.call in CLEAR and self.first in self.usable else None

    @property
    def wants_votes(self) -> bool:
        return self.more_votes > 0 or self.votes < LEAST_VOTES


def conclude(
    ranking: Sequence[R],
    *,
    votes: int,
    votes_needed: int | None = None,
    in_use: Sequence[R] | None = None,
    all_bad: bool = False,
) -> Conclusion[R]:
    """`in_use` is the ranking without its retired models. `all_bad` says that every vote called both answers bad."""
    call = make_call(ranking, votes)
    in_use = ranking if in_use is None else in_use
    if not ranking:
        return Conclusion(call, votes)
    first = ranking[0]
    passes_over_retired = not in_use or in_use[0] != first or (is_split(ranking) and not is_split(in_use))
    if not in_use or is_split(in_use) or all_bad:
        return Conclusion(call, votes, first, passes_over_retired=passes_over_retired, all_bad=all_bad)
    if passes_over_retired:
        votes_needed = None  # The forecast is about a model that nobody can use.
    settled = votes >= LEAST_VOTES and _is_settled(in_use, votes_needed)
    if settled or is_level(in_use):
        usable = tuple(entry for entry in in_use if in_use[0].rating - entry.rating <= GOOD_ENOUGH_POINTS)
    else:
        usable = (in_use[0],)
    # More votes would probably leave a clear leader where it is, and before LEAST_VOTES a forecast is only a guess.
    more_votes = 0 if call in CLEAR or votes < LEAST_VOTES else votes_needed or 0
    return Conclusion(call, votes, first, usable, settled, more_votes, passes_over_retired)


def is_all_bad(both_bad: Collection[float]) -> bool:
    """From the share of each model's votes that called both answers bad."""
    return bool(both_bad) and min(both_bad) == 1


def _is_settled(ranking: Sequence[Ranked], votes_needed: int | None) -> bool:
    if votes_needed is not None:
        return votes_needed == 0
    leader, *rivals = ranking
    return sum(_expected_lead(rival, leader, len(ranking)) for rival in rivals) <= GOOD_ENOUGH_POINTS


def _expected_lead(rival: Ranked, leader: Ranked, models: int) -> float:
    """How far ahead the rival truly is on average, counting nothing where it is behind."""
    widths = math.hypot(rival.high - rival.low, leader.high - leader.low)
    # Ratings are centred, so one model's error is partly the others' in reverse.
    error = widths / _ERRORS_IN_INTERVAL * math.sqrt(models / (models - 1))
    points = leader.rating - rival.rating
    either = leader.p_best + rival.p_best
    # Doubt about a distant model widens both intervals alike. Their chances of being best see through that.
    if either > 0.5 and leader.p_best > 0.55 * either:
        error = min(error, points / _NORMAL.inv_cdf(min(leader.p_best / either, 0.999)))
    if not error:
        return 0.0
    gap = points / error
    return error * (_NORMAL.pdf(gap) - gap * _NORMAL.cdf(-gap))


def make_call(ranking: Sequence[Ranked], votes: int) -> Call:
    """`ranking` is best first."""
    if not ranking:
        return Call.NO_VOTES
    if is_split(ranking):
        return Call.SPLIT
    if votes < LEAST_VOTES:
        return Call.LEVEL_EARLY if is_level(ranking) else Call.TOO_EARLY
    if is_level(ranking):
        return Call.LEVEL
    p_best = ranking[0].p_best
    if p_best < PROBABLY:
        return Call.TOO_CLOSE
    if round(p_best, 2) < ALMOST_CERTAINLY:  # As it is printed.
        return Call.PROBABLY
    return Call.ALMOST_CERTAINLY


def is_clear(ranking: Sequence[Ranked], votes: int) -> bool:
    """Whether the leader is sure enough to recommend."""
    return make_call(ranking, votes) in CLEAR


def is_split(ranking: Sequence[Ranked]) -> bool:
    """Whether some models never met the rest, so that no chance of being best means anything."""
    return len({entry.group for entry in ranking}) > 1


def is_level(ranking: Sequence[Ranked]) -> bool:
    """Whether the first two are in a dead heat, so that their order means nothing."""
    if len(ranking) < 2:
        return False
    first, second = ranking[:2]
    return first.rating - second.rating < LEVEL_POINTS and first.p_best < PROBABLY


def find_leader(ranking: Sequence[R]) -> R | None:
    """The model that may be said to lead, however narrowly. None in a dead heat, or if some never met the rest."""
    if not ranking or is_split(ranking) or is_level(ranking):
        return None
    return ranking[0]


def chance(probability: float) -> str:
    """Votes never make anything certain."""
    percent = round(100 * probability)
    if percent > 99:
        return "over 99%"
    if percent < 1:
        return "under 1%"
    return f"{percent}%"


def count_votes(votes: int) -> str:
    return "1 vote" if votes == 1 else f"{votes:,} votes"
