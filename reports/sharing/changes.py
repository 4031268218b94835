"""What has changed between a frozen report and a later one."""

from dataclasses import dataclass

from rankings.boards import Context, Entry, Results
from reports.sharing.records import FrozenResults, records_of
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


def changes_since_last(results: Results, voter: Voter | None) -> Context | None:
    """For reports/sharing/changes.html. None if nothing was frozen before these results."""
    records = records_of(results.study, voter).exclude(frozen_at=None)
    record = results.record if isinstance(results, FrozenResults) else None
    if not (last := (records.filter(pk__lt=record.pk) if record else records).first()):
        return None
    earlier = FrozenResults(results.study, last)
    now, before = (each.of(voter) if voter else each.team() for each in (results, earlier))
    if not (now.ranking and before.ranking):
        return None
    moves = _moves(now.ranking, before.ranking)
    return {
        "since": last,
        "is_same": results.revision == last.revision,
        "is_split": now.is_split or before.is_split,
        "leader": now.ranking[0],
        "earlier_leader": before.ranking[0],
        "votes": now.votes,
        "earlier_votes": before.votes,
        "counts": record and record.counts,
        "newly_excluded": 0 if voter else len(results.excluded.keys() - earlier.excluded.keys()),
        "included_again": 0 if voter else len(earlier.excluded.keys() - results.excluded.keys()),
        "moves": moves,
        "notable": [move for move in moves if move.place <= MOVES_SHOWN or move.is_clear or not move.before],
    }


def _moves(now: list[Entry], before: list[Entry]) -> list[Move]:
    earlier = {entry.contestant.pk: (entry, place) for place, entry in enumerate(before, 1)}
    both = [entry for entry in now if entry.contestant.pk in earlier]
    gaps = {entry.contestant.pk: entry.rating - earlier[entry.contestant.pk][0].rating for entry in both}
    drift = sum(gaps.values()) / max(len(gaps), 1)
    moves = []
    for place, entry in enumerate(now, 1):
        then, then_place = earlier.get(entry.contestant.pk, (None, None))
        moves.append(Move(entry, place, then, then_place, round(gaps.get(entry.contestant.pk, drift) - drift)))
    return moves
