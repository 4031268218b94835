"""Storing what the ledger has gathered."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from datetime import date
from typing import Any
from uuid import UUID

from django.db import connection

from accounts.models import Person
from gateway.models import Pace
from gateway.server.meters import Meter
from plans.models import DailyUse
from studies.models import Contestant

ROWS_A_STATEMENT = 60  # An old SQLite takes 999 values.
_KEYS = ("person_id", "day", "model_id", "study_id")
_SUMS = tuple(field.name for field in DailyUse._meta.fields if field.attname not in ("id", *_KEYS))


def add_use(meters: Collection[Meter]) -> None:
    """All of them or none. Use of a study that has been deleted meanwhile goes with it."""
    people = _existing_people({meter.person_id for meter in meters})
    models = Contestant.objects.filter(pk__in={meter.model.pk for meter in meters}, study__deleted_at=None)
    study_by_model = dict(models.values_list("pk", "study"))
    sums: dict[tuple[int, date, int, int], Counter[str]] = defaultdict(Counter)
    for meter in meters:
        if meter.person_id in people and meter.model.pk in study_by_model:
            sums[meter.person_id, meter.day, meter.model.pk, study_by_model[meter.model.pk]].update(meter.figures())
    # In one order, so that two gateways cannot deadlock.
    rows: list[tuple[Any, ...]] = [(*key, *(sums[key][name] for name in _SUMS)) for key in sorted(sums)]
    if rows:
        with connection.cursor() as cursor:
            cursor.execute(_adding(len(rows)), [value for row in rows for value in row])


def _adding(rows: int) -> str:
    """The ORM cannot add to rows in an upsert. One statement also holds SQLite's lock for the shortest time."""
    table = DailyUse._meta.db_table
    columns = (*_KEYS, *_SUMS)
    row = f"({', '.join(['%s'] * len(columns))})"
    additions = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in _SUMS)
    return (
        f"INSERT INTO {table} ({', '.join(columns)}) VALUES {', '.join([row] * rows)} "
        f"ON CONFLICT (person_id, day, model_id) DO UPDATE SET {additions}"
    )


def set_paces(gateway: UUID, requests: Mapping[tuple[int, int], int]) -> None:
    """`requests` is by person and minute."""
    people = _existing_people({person_id for person_id, _ in requests})
    paces = [
        Pace(gateway=gateway, person_id=person_id, minute=minute, requests=count)
        for (person_id, minute), count in requests.items()
        if person_id in people
    ]
    Pace.objects.bulk_create(
        paces, update_conflicts=True, unique_fields=["person", "minute", "gateway"], update_fields=["requests"]
    )


def _existing_people(ids: set[int]) -> set[int]:
    """A restore can take people away, and a row for one of them would block every later write."""
    return set(Person.objects.filter(pk__in=ids).values_list("pk", flat=True))
