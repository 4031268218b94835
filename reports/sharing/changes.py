"""What has changed between a frozen report and a later one."""

from collections.abc import Collection
from dataclasses import dataclass

from rankings.boards import Entry, Results
from rankings.models import FrozenReport
from rankings.stored import VoteCounts
from reports.sharing.records import FrozenResults, records_of
from studies.models import Contestant, name_key
from voting.models import Voter

MOVES_SHOWN = 12


@dataclass(frozen=True)
class Move:
    now: Entry
    place: int
    before: Entry | None
    earlier_place: int | None
    points: int  # Against the models that both reports rate, so that a newcomer moves nobody.

    @property
    def is_clear(self) -> bool:
        return bool(self.before and abs(self.points) > (self.before.high - self.before.low) / 2)


@dataclass(frozen=True)
class Changes:
    """For reports/sharing/changes.html."""

    since: FrozenReport
    is_same: bool
    is_split: bool
    leader: Entry | None  # None if no model is ahead.
    earlier_leader: Entry | None
    former_leader: Contestant | None  # That model as it is called now, if it is still there.
    votes: int
    earlier_votes: int
    counts: VoteCounts | None  # Only a frozen report knows which votes were added and dropped.
    newly_excluded: int
    included_again: int
    moves: list[Move]

    @property
    def notable(self) -> list[Move]:
        return [move for move in self.moves if move.place <= MOVES_SHOWN or move.is_clear or not move.before]


def changes_since_last(results: Results, voter: Voter | None) -> Changes | None:
    """None if nothing was frozen before these results."""
    records = records_of(results.study, voter).exclude(frozen_at=None)
    record = results.record if isinstance(results, FrozenResults) else None
    if record:
        records = records.filter(pk__lt=record.pk)
    last = records.first()
    if not last:
        return None
    earlier = FrozenResults(results.study, last)
    now = results.of(voter) if voter else results.team()
    before = earlier.of(voter) if voter else earlier.team()
    if not (now.ranking and before.ranking):
        return None
    successors = _find_successors(earlier.contestants.values(), results.contestants.values())
    former_leader = None
    if before.leader:
        former_leader = successors.get(before.leader.contestant, before.leader.contestant)
    no_longer_excluded = earlier.excluded.keys() - results.excluded.keys()
    return Changes(
        since=last,
        is_same=results.revision == last.revision,
        is_split=now.is_split or before.is_split,
        leader=now.leader,
        earlier_leader=before.leader,
        former_leader=former_leader,
        votes=now.votes,
        earlier_votes=before.votes,
        counts=record.vote_counts if record else None,
        newly_excluded=0 if voter else len(results.excluded.keys() - earlier.excluded.keys()),
        included_again=0 if voter else len(results.everyone(no_longer_excluded)),  # Not if their votes have gone.
        moves=_moves(now.ranking, before.ranking, successors),
    )


def _find_successors(earlier: Collection[Contestant], later: Collection[Contestant]) -> dict[Contestant, Contestant]:
    """A renamed model keeps its id. One whose import was undone and made again keeps only its name."""
    by_id = {model.pk: model for model in later}
    earlier_ids = {model.pk for model in earlier}
    new_by_name = {name_key(model.name): model for model in later if model.pk not in earlier_ids}
    successors = {}
    for model in earlier:
        successor = by_id.get(model.pk) or new_by_name.get(name_key(model.name))
        if successor:
            successors[model] = successor
    return successors


def _moves(now: list[Entry], before: list[Entry], successors: dict[Contestant, Contestant]) -> list[Move]:
    earlier = {}
    earlier_places = {}
    for place, entry in enumerate(before, 1):
        model = successors.get(entry.contestant, entry.contestant)
        earlier[model] = entry
        earlier_places[model] = place
    gaps = {}
    for entry in now:
        if entry.contestant in earlier:
            gaps[entry.contestant] = entry.rating - earlier[entry.contestant].rating
    drift = sum(gaps.values()) / max(len(gaps), 1)
    moves = []
    for place, entry in enumerate(now, 1):
        model = entry.contestant
        points = round(gaps[model] - drift) if model in gaps else 0
        moves.append(Move(entry, place, earlier.get(model), earlier_places.get(model), points))
    return moves
