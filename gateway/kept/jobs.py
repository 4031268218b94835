"""The sweep and the listeners that make kept requests go, and put them in a person's own data."""

from collections.abc import Iterator
from typing import Any

from django.dispatch import receiver

from accounts.leavers import person_anonymised
from accounts.models import Person
from exchange.exports.own_data import own_data_wanted
from exchange.exports.tables import Row
from gateway.kept.forgetting import delete_expired, delete_requests, stop_keeping_anywhere
from gateway.kept.models import KeptRequest
from gateway.kept.own_data import kept_records
from jobs.registry import sweep
from studies.deletion import study_deleted
from studies.models import Study


@sweep(every_seconds=60)
def forget_expired_requests() -> None:
    delete_expired()


@receiver(person_anonymised)
def forget_leaver(person: Person, **_: Any) -> None:
    stop_keeping_anywhere(person.pk)


@receiver(study_deleted)
def forget_study(study: Study, **_: Any) -> None:
    delete_requests(KeptRequest.objects.filter(study=study))


@receiver(own_data_wanted)
def add_to_own_data(person: Person, **_: Any) -> Iterator[Row]:
    return kept_records(person)
