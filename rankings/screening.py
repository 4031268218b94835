"""The team's findings, less those that would describe a few people in a study that withholds personal reports.

This is done on reading, so that it also reaches what was stored or frozen before the setting was tightened.
"""

from rankings.parts import DIFFERING, DIVERGENCE, HEAD_TO_HEAD, PARTICIPATION, Differing, TeamDivergence
from rankings.stats.plain import to_plain
from rankings.stored import Json
from studies.models import Study
from voting.withholding import is_under_floor, keeps_team_back, withholds_reports

# Each sums up only the people with many votes, and managers see who those are.
_AS_IF_NOBODY_QUALIFIED = {
    DIFFERING.key: to_plain(Differing(people=0, differ=0, by_chance=0, beyond_chance=False)),
    DIVERGENCE.key: to_plain(TeamDivergence(people=0, elo=None, bradley_terry=None)),
}


def screen_part(study: Study, key: str, parts: Json) -> object:
    """One of the team's stored `parts`, as it may be shown. None if there is nothing to show."""
    stored = parts.get(key)
    if stored is None or key == PARTICIPATION.key or not withholds_reports(study):
        return stored
    counted = parts.get(HEAD_TO_HEAD.key)
    if counted and keeps_team_back(study, len(counted["voters"])):
        return None
    if key in _AS_IF_NOBODY_QUALIFIED and is_under_floor(study, stored["people"]):
        return _AS_IF_NOBODY_QUALIFIED[key]
    return stored
