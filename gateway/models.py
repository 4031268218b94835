import time
from typing import Any

from django.db import models
from django.db.models import Value
from django.db.models.functions import Coalesce
from django.dispatch import receiver

from accounts.leavers import person_anonymised
from accounts.models import Person
from studies.models import Study


class Preferences(models.Model):
    """What a person has switched on for their requests to one study."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    uses_instructions = models.BooleanField(default=False)
    keeps_requests = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = "preferences"
        constraints = [models.UniqueConstraint(fields=["person", "study"], name="one_gateway_preference")]

    def __str__(self) -> str:
        return f"Preferences of person {self.person_id} in study {self.study_id}"


class Limits(models.Model):
    """One person's limits over all studies or, with no person, everyone's. An empty one leaves the usual limit."""

    person = models.OneToOneField(Person, models.CASCADE, null=True, related_name="+")
    monthly_dollars = models.FloatField(null=True, blank=True)
    monthly_tokens = models.PositiveBigIntegerField(null=True, blank=True)  # Also bounds models without a price.
    requests_a_minute = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "limits"
        constraints = [
            models.UniqueConstraint(
                Coalesce("person", Value(0), output_field=models.BigIntegerField()), name="one_limit_for_everyone"
            )
        ]

    def __str__(self) -> str:
        return f"Limits of person {self.person_id}" if self.person_id else "Everyone's limits"


def present_minute() -> int:
    return int(time.time() // 60)


class Pace(models.Model):
    """How many requests one gateway has let a person make in one minute. The other gateways add it to their own."""

    gateway = models.UUIDField()
    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    minute = models.PositiveBigIntegerField()  # As `present_minute` counts.
    requests = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "minute", "gateway"], name="one_pace_per_gateway")]

    def __str__(self) -> str:
        return f"Pace {self.pk}"


@receiver(person_anonymised)
def forget(person: Person, **_: Any) -> None:
    Preferences.objects.filter(person=person).delete()
    Limits.objects.filter(person=person).delete()
