"""How much each person sends in a month: as the gateway measured it or, until it has seen enough, as an admin said.

A person is measured over the whole weeks since their first request, so neither a weekend nor a late start skews them.
"""

import math
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from typing import Any

from django.db.models import Min, Q, QuerySet, Sum
from django.utils import timezone

from accounts.models import Person
from plans.models import DailyUse, Terms
from studies.access import people_in
from studies.models import Study

WEEK = timedelta(weeks=1)
MOST_WEEKS = 4
WEEKS_IN_MONTH = 365.25 / 12 / 7
LEAST_REQUESTS = 100
LEAST_PEOPLE = 3
ONE_PERSON_IN = 5  # The first few to connect are the keenest, and should not price a large company.


class VolumeBasis(StrEnum):
    MEASURED = "measured"
    GIVEN = "given"  # By an admin, who may have left it empty.


@dataclass(frozen=True)
class Evidence:
    people: int
    requests: int
    weeks: int  # Of the person who was measured longest.


@dataclass(frozen=True)
class Volume:
    monthly_messages: int | None  # From each person.
    # Of one message and its reply. Without them, each model's averages in the study count.
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int = 0  # Among the input tokens.
    evidence: Evidence | None = None

    @property
    def basis(self) -> VolumeBasis:
        return VolumeBasis.MEASURED if self.evidence else VolumeBasis.GIVEN


@dataclass(frozen=True)
class _User:
    weeks: int
    requests: int  # In those weeks.
    row: dict[str, Any]


def volume_of(study: Study, terms: Terms) -> Volume:
    return measure_volume(study) or Volume(terms.monthly_messages, terms.input_tokens, terms.output_tokens)


def measure_volume(study: Study) -> Volume | None:
    """The average of those who use the gateway. None while that would say too little about the rest."""
    people = people_in(study)
    users = _list_users(study, people)
    requests = sum(user.requests for user in users)
    has_stopped = not any(user.row["requests_1"] for user in users)
    if has_stopped or requests < LEAST_REQUESTS or len(users) < _people_needed(people.count()):
        return None
    weekly_messages = sum(user.requests / user.weeks for user in users) / len(users)
    return Volume(
        monthly_messages=round(weekly_messages * WEEKS_IN_MONTH),
        input_tokens=_for_a_request(users, "input"),
        output_tokens=_for_a_request(users, "output"),
        cached_tokens=_for_a_request(users, "cached"),
        evidence=Evidence(len(users), requests, max(user.weeks for user in users)),
    )


def _people_needed(headcount: int) -> int:
    return min(headcount, max(LEAST_PEOPLE, math.ceil(headcount / ONE_PERSON_IN)))


def _list_users(study: Study, people: QuerySet[Person]) -> list[_User]:
    """Those who began a week ago or more, and have sent something in their measured weeks."""
    today = timezone.localdate()
    users = []
    for row in _sum_by_person(study, people, today):
        weeks = min((today - row["first_day"]) // WEEK, MOST_WEEKS)
        if weeks and row[f"requests_{weeks}"]:
            users.append(_User(weeks, row[f"requests_{weeks}"], row))
    return users


def _sum_by_person(study: Study, people: QuerySet[Person], today: date) -> list[dict[str, Any]]:
    """Today is not over, so it is left out. Earlier weeks are read only to tell a pause from a late start."""
    sums = {}
    for weeks in range(1, MOST_WEEKS + 1):
        sums[f"requests_{weeks}"] = Sum("requests", filter=Q(day__gte=today - weeks * WEEK), default=0)
    for kind in ("input", "output", "cached"):
        sums[kind] = Sum(f"{kind}_tokens", filter=Q(day__gte=today - MOST_WEEKS * WEEK), default=0)
    answered = DailyUse.objects.filter(study=study, person__in=people, requests__gt=0)
    recent = answered.filter(day__gte=today - 2 * MOST_WEEKS * WEEK, day__lt=today)
    return list(recent.values("person").annotate(first_day=Min("day"), **sums))


def _for_a_request(users: list[_User], kind: str) -> int:
    tokens = sum(user.row[kind] for user in users)
    requests = sum(user.row[f"requests_{MOST_WEEKS}"] for user in users)
    return round(tokens / requests)
