"""The gateway's sweep, and its listeners."""

from collections.abc import Iterator
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from accounts.models import Person
from exchange.exports.own_data import own_data_wanted
from exchange.exports.tables import Row
from gateway.kept.forgetting import stop_keeping_anywhere
from gateway.models import Pace, Preferences, present_minute
from gateway.own_data import gateway_records
from jobs.registry import sweep


@sweep(every_seconds=300)
def forget_paces() -> None:
    """They tell when somebody worked, and are of no use once their minute is over."""
    past = Pace.objects.filter(minute__lt=present_minute() - 1)
    if past.exists():
        past.delete()


@receiver(post_save, sender=Person)
def forget_earlier_holder(instance: Person, update_fields: frozenset[str] | None, **_: Any) -> None:
    """After `hand_to_owner`. Whoever set the switches may have been someone else, who cannot agree for the owner."""
    if update_fields and "is_unverified" in update_fields and not instance.is_unverified:
        stop_keeping_anywhere(instance.pk)
        Preferences.objects.filter(person=instance).update(uses_instructions=False)


@receiver(own_data_wanted)
def add_to_own_data(person: Person, **_: Any) -> Iterator[Row]:
    return gateway_records(person)
