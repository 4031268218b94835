"""When the team's ranking leaves no model to recommend, whatever the plan's arithmetic would pick."""

from enum import Enum, auto

from plans.parts import TeamDecision
from rankings.boards import Board
from rankings.stats.verdict import is_level, is_split
from rankings.wording import still_in_use


class Obstacle(Enum):
    SPLIT = auto()  # Some models in use never met the rest.
    ALL_BAD = auto()  # Every vote called both answers bad.
    LEVEL = auto()  # The leaders are in a dead heat, and not because the team is divided between them.


def find_obstacle(found: TeamDecision, team: Board) -> Obstacle | None:
    in_use = still_in_use(team.ranking)
    if is_split(in_use):
        return Obstacle.SPLIT
    if all(each.both_bad.value == 100 for each in found.models):
        return Obstacle.ALL_BAD
    if is_level(in_use) and found.outcome != "several":
        return Obstacle.LEVEL
    return None
