"""This month's use, summed by person or by model. Never by both: a person's model can tell how they voted."""

from dataclasses import astuple, dataclass, fields
from typing import Any

from django.db.models import Count, Sum

from accounts.models import Person
from gateway.allowances import use_this_month
from studies.models import Contestant
from voting.withholding import is_under_floor


@dataclass(frozen=True)
class Use:
    requests: int = 0
    failures: int = 0
    unpriced: int = 0
    estimated: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0  # US dollars, of the requests that have a price.
    waiting_ms: int = 0

    def __add__(self, other: "Use") -> "Use":
        return Use(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def dollars(self) -> float | None:
        """None if no request had a price."""
        return None if self.unpriced and self.unpriced >= self.requests else self.cost

    @property
    def mean_wait_seconds(self) -> float | None:
        return self.waiting_ms / self.requests / 1000 if self.requests else None


def use_of(person: Person) -> Use:
    return _read(use_this_month().filter(person=person).aggregate(**_sums()))


def use_by_person() -> list[tuple[Person, Use]]:
    """The dearest first."""
    rows = use_this_month().values("person").annotate(**_sums()).order_by("-sum_cost", "-sum_requests", "person")
    people = Person.objects.filter(pk__in=use_this_month().values("person")).in_bulk()
    return [(people[row["person"]], _read(row)) for row in rows if row["person"] in people]


def use_by_model() -> list[tuple[Contestant | None, Use]]:
    """The dearest first. Last, under None, come removed models and those whose few users could be told by name."""
    grouped = use_this_month().values("model").annotate(users=Count("person", distinct=True), **_sums())
    rows = list(grouped.order_by("-sum_cost", "-sum_requests", "model"))
    remaining = Contestant.objects.filter(study__deleted_at=None).select_related("study")
    models = remaining.in_bulk([row["model"] for row in rows if row["model"]])
    listed: list[tuple[Contestant | None, Use]] = []
    others = Use()
    for row in rows:
        model = models.get(row["model"])
        if model and not is_under_floor(model.study, row["users"]):
            listed.append((model, _read(row)))
        else:
            others += _read(row)
    return listed if others == Use() else [*listed, (None, others)]


def _sums() -> dict[str, Sum]:
    return {f"sum_{field.name}": Sum(field.name, default=0) for field in fields(Use)}


def _read(row: dict[str, Any]) -> Use:
    return Use(*(row[name] for name in _sums()))
