"""The parts of the analysis that describe the votes themselves. Models, topics and voters are keyed by their ids."""

from dataclasses import dataclass
from types import NoneType
from typing import NamedTuple

from rankings.part_registry import declare_part
from rankings.stats.agreement import Share
from rankings.stats.figures import EloHistory, HeadStart, NewcomerTrust, Ranking, Spread
from rankings.stats.taste import Picks


@dataclass(frozen=True)
class OnTopic:
    votes: int
    ranking: Ranking  # For a person, the leaders only.


TOPICS = declare_part(
    "topics", finder="rankings.analysis.basics.by_topic", team=dict[str, OnTopic], person=dict[str, OnTopic]
)


@dataclass(frozen=True)
class Spreads:
    observed: Spread
    noise: Spread  # What people with identical tastes would show on the same pairs.


@dataclass(frozen=True)
class TeamDivergence:
    people: int  # With enough votes.
    elo: Spreads | None  # None when nobody qualifies, or nobody else has voted.
    bradley_terry: Spreads | None


# A person has their own correlation with the team, by "elo" and by "bradley_terry".
DIVERGENCE = declare_part(
    "divergence", finder="rankings.analysis.basics.agreement", team=TeamDivergence, person=dict[str, float]
)


@dataclass(frozen=True)
class Differing:
    people: int  # With enough votes to tell.
    differ: int  # How many of them differ from the team.
    by_chance: float  # How many would if all had the same taste.
    beyond_chance: bool


DIFFERING = declare_part("differing", finder="rankings.analysis.basics.differing", team=Differing, person=NoneType)

ELO_HISTORY = declare_part(
    "elo_history", finder="rankings.analysis.basics.elo_over_time", team=NoneType, person=EloHistory
)

PICKS = declare_part("picks", finder="rankings.analysis.picks.find_picks", team=NoneType, person=Picks)


class PairTally(NamedTuple):
    """The votes between two models, of which the first has the lower id."""

    first_wins: int = 0
    second_wins: int = 0
    ties: int = 0
    both_bad: int = 0


@dataclass(frozen=True)
class HeadToHead:
    pairs: dict[str, PairTally]  # By two ids, as in "3-7".
    voters: list[str]  # Whose votes these are.


HEAD_TO_HEAD = declare_part(
    "head_to_head", finder="rankings.analysis.team.head_to_head", team=HeadToHead, person=dict[str, PairTally]
)


@dataclass(frozen=True)
class PersonRatings:
    votes: int
    differs: bool
    ratings: list[int]
    marks: str  # For each model: "+" clearly above the team, "-" clearly below it, "?" not seen, or else "=".


@dataclass(frozen=True)
class HeatMap:
    models: list[str]  # In the order of every list of ratings.
    team: list[int]
    people: dict[str, PersonRatings]


HEAT_MAP = declare_part("heat_map", finder="rankings.analysis.team.heat_map", team=HeatMap, person=NoneType)


@dataclass(frozen=True)
class Conduct:
    """How one person votes."""

    votes: int
    left: int  # Votes for answer A.
    right: int
    timed: int  # Votes of which it is known how long they took.
    fast: int
    one_sided: bool
    hasty: bool


@dataclass(frozen=True)
class Participation:
    people: dict[str, Conduct]
    models: dict[str, int]  # How many votes each has.
    topics: dict[str, int]
    months: list[str]  # Those with votes, latest first, as in "2026-03".
    agreement: Share | None  # Between people who saw the same two answers. None if too few did.


PARTICIPATION = declare_part(
    "participation", finder="rankings.analysis.team.participation", team=Participation, person=NoneType
)


@dataclass(frozen=True)
class Prediction:
    prompts: int  # How many of their own it is predicted from.
    ranking: Ranking
    group: str = ""  # The one that it starts from, if not from the team.


NEWCOMERS = declare_part(
    "newcomers", finder="rankings.analysis.newcomers.predictions", team=NewcomerTrust, person=Prediction
)


@dataclass(frozen=True)
class FittedGroup:
    voters: list[str]
    prediction: Ranking  # For one of its people who has not voted.


@dataclass(frozen=True)
class Groups:
    votes: dict[str, int]  # Of each voter who counts for the team.
    fitted: dict[str, FittedGroup]


# A person has True if their ranking starts from their group's.
GROUPS = declare_part("groups", finder="rankings.analysis.groups.find_groups", team=Groups, person=bool)


@dataclass(frozen=True)
class JudgesHelp:
    judge: str  # Its name.
    found: HeadStart
    people_alone: Ranking  # The team's ranking without it, which is the one to compare a judge with.


HEAD_START = declare_part(
    "head_start", finder="rankings.analysis.head_start.find_head_start", team=JudgesHelp, person=NoneType
)
