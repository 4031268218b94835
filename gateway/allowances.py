"""How much a person may use, and how much of it they have used this month."""

from dataclasses import dataclass, fields, replace
from datetime import date, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from gateway.models import Limits
from plans.models import DailyUse


@dataclass(frozen=True)
class Allowance:
    """The defaults hold until an admin sets others."""

    monthly_dollars: float = 50
    monthly_tokens: int = 50_000_000
    requests_a_minute: int = 300

    def under(self, limits: Limits | None) -> "Allowance":
        given = {field.name: getattr(limits, field.name, None) for field in fields(self)}
        return replace(self, **{name: value for name, value in given.items() if value is not None})

    def is_used_up_by(self, spent: "Spent") -> bool:
        return spent.dollars >= self.monthly_dollars or spent.tokens >= self.monthly_tokens


@dataclass(frozen=True)
class Spent:
    dollars: float = 0
    tokens: int = 0

    def __add__(self, other: "Spent") -> "Spent":
        return Spent(self.dollars + other.dollars, self.tokens + other.tokens)


def allowance_of(person_id: int) -> Allowance:
    rows = Limits.objects.filter(Q(person=None) | Q(person=person_id))
    by_person = {limits.person_id: limits for limits in rows}
    return Allowance().under(by_person.get(None)).under(by_person.get(person_id))


def first_of_month() -> date:
    return timezone.localdate().replace(day=1)


def use_this_month() -> QuerySet[DailyUse]:
    return DailyUse.objects.filter(day__gte=first_of_month())


def renewal_day() -> date:
    in_next_month = first_of_month() + timedelta(days=31)
    return in_next_month.replace(day=1)
