from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Person
from studies.models import Contestant, Study
from voting.models import Voter


class Terms(models.Model):
    """What an admin has said about a study's money. Prices are on the contestants, in US dollars."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    currency = models.CharField(max_length=3, default="USD")
    rate = models.FloatField(default=1)  # What one US dollar is in that currency.
    monthly_messages = models.PositiveIntegerField(null=True, blank=True)  # From each person.
    # Of a typical message and its reply. Without them, each model's averages in the study count.
    input_tokens = models.PositiveIntegerField(null=True, blank=True)
    output_tokens = models.PositiveIntegerField(null=True, blank=True)
    todays_model = models.ForeignKey(Contestant, models.SET_NULL, null=True, blank=True, related_name="+")
    # For a month, in that currency.
    todays_cost = models.FloatField(null=True, blank=True)
    budget = models.FloatField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "terms"

    def __str__(self) -> str:
        return f"Terms of study {self.study_id}"


class Adoption(models.Model):
    """A plan that was adopted. It never changes, and a study's latest one is in force."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="adoptions")
    adopted_by = models.ForeignKey(Person, models.PROTECT, related_name="+")
    adopted_at = models.DateTimeField(default=timezone.now)
    votes = models.PositiveBigIntegerField()  # How many the plan covered.

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Adoption {self.pk}"


class Seating(models.Model):
    """An adopted model: for one group, for one person or imported voter, or with none of those for everyone else."""

    adoption = models.ForeignKey(Adoption, models.CASCADE, related_name="seatings")
    group_number = models.PositiveBigIntegerField(null=True)  # As voting.membership gives it, so it outlives the group.
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    voter = models.ForeignKey(Voter, models.CASCADE, null=True, related_name="+")
    # A model is deleted only with its import, and its seats then have none.
    model = models.ForeignKey(Contestant, models.SET_NULL, null=True, related_name="+")
    # What the plan advised at the time. The same advice later is no news.
    advised = models.ForeignKey(Contestant, models.SET_NULL, null=True, related_name="+")
    is_override = models.BooleanField(default=False)  # The admin's own choice.

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(person=None, voter=None)
                | Q(group_number=None, person=None)
                | Q(group_number=None, voter=None),
                name="a_seating_is_for_one_subject",
            )
        ]

    def __str__(self) -> str:
        return f"Seating {self.pk}"


class DailyUse(models.Model):
    """One person's requests to one model through the gateway, summed over a day. Holds no text and no time of day."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    model = models.ForeignKey(Contestant, models.SET_NULL, null=True, related_name="+")
    day = models.DateField()
    requests = models.PositiveIntegerField(default=0)  # Those that the model began to answer, or was left working on.
    failures = models.PositiveIntegerField(default=0)  # Those that it failed before its first byte. They cost nothing.
    estimated = models.PositiveIntegerField(default=0)  # Requests whose tokens the provider did not count.
    unpriced = models.PositiveIntegerField(default=0)  # Requests whose cost is unknown, and so not in `cost`.
    input_tokens = models.PositiveBigIntegerField(default=0)
    cached_tokens = models.PositiveBigIntegerField(default=0)  # Among the input tokens.
    output_tokens = models.PositiveBigIntegerField(default=0)
    cost = models.FloatField(default=0)  # US dollars.
    waiting_ms = models.PositiveBigIntegerField(default=0)  # Until the first byte.
    total_ms = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "day", "model"], name="one_use_a_day")]
        indexes = [models.Index(fields=["study", "day"])]

    def __str__(self) -> str:
        return f"Use {self.pk} on {self.day}"
