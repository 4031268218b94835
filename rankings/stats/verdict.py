"""Whether a ranking has a best model, and the sentence that says so. Pages, routes and `palate rank` all ask here."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Protocol, TypeVar

PROBABLY = 0.6
ALMOST_CERTAINLY = 0.95
LEAST_VOTES = 5  # Before that, a ranking is all prior and team, however sure it looks.
# A smaller lead is about one more win in 100. An even record can give that much, by which side each model was on.
LEVEL_POINTS = 10.0

MODEL = "{model}"  # Stands for the leader's name, which a page stresses and a terminal must make harmless.


class Ranked(Protocol):
    """One model's place in a ranking."""

    @property
    def rating(self) -> float: ...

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


SENTENCES = {
    Call.NO_VOTES: "There are no votes yet.",
    Call.SPLIT: "No best model can be named after {votes}. Some models have never been compared with the rest.",
    Call.LEVEL_EARLY: "Too early to call. No model is ahead after {votes}.",
    Call.LEVEL: "Too close to call. No model is ahead after {votes}.",
    Call.TOO_EARLY: "Too early to call. {model} leads for now, after {votes}.",
    Call.TOO_CLOSE: (
        "Too close to call. {model} leads for now, and is {chance} likely to be {whose} best, after {votes}."
    ),
    Call.PROBABLY: "{model} is probably {whose} best model: {chance} likely, after {votes}.",
    Call.ALMOST_CERTAINLY: "{model} is almost certainly {whose} best model: {chance} likely, after {votes}.",
}
SENTENCES_WITH_FORECAST = {
    Call.LEVEL_EARLY: "Too early to call: about {more_votes} should settle it. No model is ahead after {votes}.",
    Call.LEVEL: "Too close to call: about {more_votes} should settle it. No model is ahead after {votes}.",
    Call.TOO_EARLY: (
        "Too early to call: about {more_votes} should settle it. "
        "{model} leads for now, and is {chance} likely to be {whose} best, after {votes}."
    ),
    Call.TOO_CLOSE: (
        "Too close to call: about {more_votes} should settle it. "
        "{model} leads for now, and is {chance} likely to be {whose} best, after {votes}."
    ),
}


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
    return make_call(ranking, votes) in (Call.PROBABLY, Call.ALMOST_CERTAINLY)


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


def write_sentence(ranking: Sequence[Ranked], *, votes: int, whose: str, votes_needed: int | None = None) -> str:
    """The verdict, with MODEL in place of the leader's name. `whose` is "your", "the team's" or the like."""
    call = make_call(ranking, votes)
    sentence = SENTENCES[call]
    if votes_needed:
        sentence = SENTENCES_WITH_FORECAST.get(call, sentence)
    return sentence.format(
        model=MODEL,
        whose=whose,
        chance=chance(ranking[0].p_best) if ranking else "",
        votes=count_votes(votes),
        more_votes="1 more vote" if votes_needed == 1 else f"{votes_needed} more votes",
    )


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
