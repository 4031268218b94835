"""Which votes a filtered leaderboard counts, and who may see it."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from urllib.parse import parse_qsl, urlencode

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Group
from studies.access import people_in
from studies.models import Study
from voting.models import Vote
from voting.visibility import Viewer

RECENT_DAYS = {"7d": 7, "30d": 30, "90d": 90}
MONTH = re.compile(r"2[0-9]{3}-(0[1-9]|1[0-2])")
# A ranking hides a person only among this many, and a colleague with fewer votes than this is no cover.
CROWD, COVER_VOTES = 3, 5


@dataclass(frozen=True)
class Filter:
    topic: int | None = None
    group: int | None = None
    period: str = ""  # One of RECENT_DAYS, or a month such as "2026-03".

    @classmethod
    def from_key(cls, key: str) -> "Filter":
        parts = dict(parse_qsl(key))
        return cls(int(parts.get("topic", 0)) or None, int(parts.get("group", 0)) or None, parts.get("period", ""))

    @property
    def key(self) -> str:
        return urlencode({name: value for name, value in vars(self).items() if value})

    @property
    def is_kept_ready(self) -> bool:
        """The analysis job fits each topic, group and recent period on its own."""
        return sum(map(bool, vars(self).values())) == 1 and not MONTH.fullmatch(self.period)

    def bounds(self) -> tuple[datetime, datetime | None]:
        """The period's first moment, and the first one after it."""
        if self.period in RECENT_DAYS:
            return _midnight(timezone.localdate() - timedelta(RECENT_DAYS[self.period] - 1)), None
        first = date.fromisoformat(f"{self.period}-01")
        return _midnight(first), _midnight((first + timedelta(31)).replace(day=1))

    def in_period(self, votes: QuerySet[Vote]) -> QuerySet[Vote]:
        since, until = self.bounds()
        return votes.filter(cast_at__gte=since, **({"cast_at__lt": until} if until else {}))

    def members(self, study: Study) -> list[int]:
        return list(study.voters.filter(person__group=self.group).order_by("pk").values_list("pk", flat=True))

    def basis(self, study: Study) -> str:
        """Changes with what moves a filter but not the study's revision: the date, and who is in the group."""
        facts = (self.period and self.bounds(), self.group and self.members(study))
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def period_name(period: str) -> str:
    if period in RECENT_DAYS:
        return f"Last {RECENT_DAYS[period]} days"
    return f"{date.fromisoformat(f'{period}-01'):%B %Y}"


def groups_in(study: Study) -> QuerySet[Group]:
    """By who is invited, since a list of the groups that have voted would say who has."""
    return Group.objects.filter(pk__in=people_in(study).values("group"))


def may_see(viewer: Viewer, chosen: Filter, inside: Mapping[str, int], outside: Mapping[str, int]) -> bool:
    """False if the ranking would be as good as a colleague's own. Both mappings hold votes by voter id.

    `outside` is the rest of the team, whom a group's ranking could expose by subtraction from the team's.
    """
    if viewer.groups is None or not (chosen.group or chosen.period):
        return True
    strangers, others = viewer.strangers(inside), viewer.strangers(outside)
    if chosen.group and not strangers:
        return chosen.group in viewer.groups  # Or "no votes" would tell a member who has not voted.
    if strangers and sum(inside[voter] >= COVER_VOTES for voter in strangers) < CROWD:
        return False
    return not (chosen.group and len(others) == 1)


def unblinds(viewer: Viewer, inside: Mapping[str, int]) -> bool:
    """Whether the votes are so few that the reader could pick out a ballot of their own, and so learn its models."""
    return sum(inside.values()) < COVER_VOTES and str(viewer.blind_voter_id) in inside


def _midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time()))
