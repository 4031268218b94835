"""Ratings as people can picture them: how many times in 100 one model would be preferred to others."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from rankings.boards import Board, Entry
from rankings.stats.scale import wins_in_100
from rankings.stats.verdict import LEAST_VOTES, find_leader
from rankings.wording import still_in_use
from studies.models import Contestant


@dataclass(frozen=True)
class Lead:
    model: Contestant
    runner_up: Contestant
    over_runner_up: int
    over_all: int | None  # None if the runner-up is the only other model.


def times_in_100(entry: Entry, rivals: Sequence[Entry]) -> int | None:
    """Against one of the rivals, picked at random. None if it can be compared with none."""
    ratings = [rival.rating for rival in rivals if rival is not entry and rival.group == entry.group]
    return times_preferred(entry.rating, ratings) if ratings else None


def times_preferred(rating: float, rivals: Sequence[float]) -> int:
    """In 100, and never 0 or 100, since votes make nothing certain."""
    wins = [wins_in_100(rating - rival) for rival in rivals]
    return min(99, max(1, round(fmean(wins))))


def find_lead(board: Board) -> Lead | None:
    """Of the leader among the models in use, unless there is none or it is too early to tell."""
    in_use = still_in_use(board.ranking)
    leader = find_leader(in_use)
    if not leader or board.all_bad or board.votes < LEAST_VOTES:
        return None
    over_runner_up = times_in_100(leader, in_use[1:2])
    if over_runner_up is None:
        return None
    over_all = times_in_100(leader, board.ranking) if len(board.ranking) > 2 else None
    return Lead(leader.contestant, in_use[1].contestant, over_runner_up, over_all)
