"""Which votes a filtered leaderboard counts."""

import hashlib
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from urllib.parse import parse_qsl, urlencode

from django.db.models import QuerySet
from django.utils import timezone

from studies.models import Study
from voting.membership import Membership
from voting.models import Vote

RECENT_DAYS = {"7d": 7, "30d": 30, "90d": 90}
MONTH = re.compile(r"2[0-9]{3}-(0[1-9]|1[0-2])")


@dataclass(frozen=True)
class Filter:
    topic: int | None = None
    group: int | None = None
    period: str = ""  # One of RECENT_DAYS, or a month such as "2026-03".

    @classmethod
    def from_key(cls, key: str) -> "Filter":
        parts = dict(parse_qsl(key))
        topic = int(parts.get("topic", 0))
        group = int(parts.get("group", 0))
        return cls(topic or None, group or None, parts.get("period", ""))

    @property
    def key(self) -> str:
        return urlencode(self._chosen)

    @property
    def _chosen(self) -> dict[str, int | str]:
        return {name: value for name, value in vars(self).items() if value}

    @property
    def is_kept_ready(self) -> bool:
        """The analysis job fits each topic, group and recent period on its own."""
        return len(self._chosen) == 1 and not MONTH.fullmatch(self.period)

    def bounds(self) -> tuple[datetime, datetime | None]:
        """The period's first moment, and the first one after it."""
        if self.period in RECENT_DAYS:
            days_before_today = RECENT_DAYS[self.period] - 1
            return _midnight(timezone.localdate() - timedelta(days_before_today)), None
        first = _first_day(self.period)
        first_of_next = (first + timedelta(31)).replace(day=1)
        return _midnight(first), _midnight(first_of_next)

    def in_period(self, votes: QuerySet[Vote]) -> QuerySet[Vote]:
        since, until = self.bounds()
        votes = votes.filter(cast_at__gte=since)
        return votes.filter(cast_at__lt=until) if until else votes

    def members(self, study: Study) -> list[int]:
        return Membership(study).members(self.group) if self.group else []

    def basis(self, study: Study) -> str:
        """Changes with what moves a filter but not the study's revision: the date, and who is in the group."""
        facts = (self.period and self.bounds(), self.group and self.members(study))
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def period_name(period: str) -> str:
    if period in RECENT_DAYS:
        return f"Last {RECENT_DAYS[period]} days"
    return f"{_first_day(period):%B %Y}"


def _first_day(month: str) -> date:
    return date.fromisoformat(f"{month}-01")


def _midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time()))
