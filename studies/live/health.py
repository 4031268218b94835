"""How a live model's calls have gone. Shows nothing from anyone's own task but the kind of fault."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, Min, Q, QuerySet, Sum

from providers.calls import Fault
from studies.answering.planning import FAILURES
from studies.models import Call, Contestant, Reply, Status, Study

RECENT_CALLS = 200
_EMPTY = "The model gave no answer. Reasoning may have used up its token cap."


@dataclass(frozen=True)
class Health:
    calls: int = 0
    failures: int = 0
    served_models: int = 0
    cost: float | None = None

    @property
    def failure_rate(self) -> str:
        share = self.failures / self.calls
        return "under 1%" if 0 < share < 0.01 else f"{share:.0%}"


@dataclass(frozen=True)
class RecentFault:
    message: str
    count: int
    last_at: datetime


def health_by_contestant(study: Study) -> dict[int, Health]:
    rows = (
        study.calls.exclude(status=Status.CANCELLED)
        .values_list("contestant")
        .annotate(
            Count("pk"),
            failures=Count("pk", filter=Q(status__in=FAILURES)),
            served=Count("served_model", filter=~Q(served_model=""), distinct=True),
            total=Sum("cost"),
        )
        .values_list("contestant", "pk__count", "failures", "served", "total")
    )
    return {pk: Health(*figures) for pk, *figures in rows}


def served_models(contestant: Contestant) -> QuerySet:
    """The names that the server gave, in order of first appearance."""
    named = contestant.calls.exclude(served_model="").values("served_model")
    return named.annotate(count=Count("pk"), first_at=Min("at")).order_by("first_at")[:20]


def recent_faults(contestant: Contestant) -> list[RecentFault]:
    """By kind, the latest first; in the server's own words where they concern a prompt that is not private."""
    recent = contestant.calls.order_by("-pk").values("pk")[:RECENT_CALLS]
    kinds = Call.objects.filter(pk__in=recent, status__in=FAILURES).values_list("fault")
    replies = Reply.objects.filter(answer__contestant=contestant, answer__prompt__is_private=False, status__in=FAILURES)
    errors = list(replies.order_by("-pk").values_list("error", flat=True)[:RECENT_CALLS])
    faults = []
    tallies = kinds.annotate(count=Count("pk"), last_at=Max("at")).order_by("-last_at")
    for fault, count, last_at in tallies:
        advice = Fault(fault).advice if fault else _EMPTY
        fuller = (text for text in errors if text.startswith(advice))
        faults.append(RecentFault(next(fuller, advice), count, last_at))
    return faults
