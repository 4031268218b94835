"""The types of what the jobs store as JSON. `to_plain` writes them, and `read_stored` reads them back.

A field's name is its stored key, and a named tuple is stored as a list. Frozen reports keep these shapes for good,
so a field is never renamed, and a new one needs a default.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter

from rankings.stats.figures import Classic, PersonResult, Ranking, TeamResult

T = TypeVar("T")
Json = dict[str, Any]


def read_stored(kind: type[T], stored: object) -> T:
    """Raises pydantic's ValidationError, which names the field, if the JSON has another shape."""
    return _adapter_for(kind).validate_python(stored)  # type: ignore[arg-type]


@cache
def _adapter_for(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@dataclass(frozen=True)
class TeamStanding(TeamResult):
    """`Snapshot.team`."""

    classic: Classic


@dataclass(frozen=True)
class PersonStanding(PersonResult):
    """`Standing.result`."""

    votes_needed: int | None  # 0 if settled; None if hundreds, or unknown.


@dataclass(frozen=True)
class SliceResult:
    """`Slice.result`. It holds no more than this if the filter lets no vote through."""

    voters: dict[str, int]  # The votes that it counts, by voter id.
    outside: dict[str, int]  # The same for those who are not in the chosen group.


@dataclass(frozen=True)
class GroupApart:
    """A group's ranking from a fit of its own, for readers who could subtract every group from the team."""

    ungrouped: list[str]  # The voters whom that would leave.
    ranking: Ranking
    style_controlled: Ranking | None


@dataclass(frozen=True)
class RankedSlice(SliceResult):
    votes: int
    people: int
    ranking: Ranking
    style_controlled: Ranking | None
    classic: Classic
    apart: GroupApart | None = None


def read_slice(stored: Json) -> SliceResult:
    kind = RankedSlice if stored["voters"] else SliceResult
    return read_stored(kind, stored)


class FrozenContestant(NamedTuple):
    pk: int
    name: str
    position: int
    is_retired: bool


@dataclass(frozen=True)
class PlanAdvice:
    """What the plan said. It rests on prices and headcounts too, so a frozen report cannot work it out again."""

    sentence: str
    models: list[str]
    is_early: bool


@dataclass(frozen=True)
class FrozenContent:
    """`FrozenReport.content`."""

    name: str
    target_votes: int
    contestants: list[FrozenContestant]
    topics: list[tuple[int, str]]  # Each one's id and name.
    invited: list[int]  # People's ids.
    excluded: list[int]  # Voters' ids.
    team: TeamStanding
    parts: Json  # As in `Analysis.parts`. Each is read when a page asks for it.
    plan: PlanAdvice | None = None
    retired_topics: list[int] = field(default_factory=list)  # Their ids.


@dataclass(frozen=True)
class VoteCounts:
    """`FrozenReport.counts`."""

    used: int
    excluded: int
    added: int  # Since the frozen report before.
    dropped: int


class LedgerRow(NamedTuple):
    """One vote in `FrozenReport.ledger`."""

    key: str
    voter: int
    left: int  # The id of model A.
    right: int
    choice: str
    is_used: bool
