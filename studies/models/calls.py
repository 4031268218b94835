from django.db import models
from django.utils import timezone

from studies.models.contestants import Contestant, Endpoint
from studies.models.prompts import Status
from studies.models.study import Study


class Call(models.Model):
    """One request to a model. Holds no text, so spending and failure rates outlive retries and deleted tasks."""

    class Purpose(models.TextChoices):
        PROMPT_SET = "prompt_set"
        OWN_TASK = "own_task"
        JUDGE = "judge"

    study = models.ForeignKey(Study, models.CASCADE, related_name="calls")
    contestant = models.ForeignKey(Contestant, models.RESTRICT, null=True, related_name="calls")  # None for a judge.
    purpose = models.CharField(max_length=10, choices=Purpose)
    status = models.CharField(max_length=10, choices=Status)
    fault = models.CharField(max_length=20, blank=True)  # A value of providers.calls.Fault.
    concern = models.CharField(max_length=10, blank=True)  # Of providers.calls.Concern. Blank: the fault's usual one.
    asked_model = models.CharField(max_length=200, blank=True, default="")  # Tells one judge's calls from another's.
    served_model = models.CharField(max_length=200, blank=True)
    input_tokens = models.PositiveIntegerField(null=True)
    output_tokens = models.PositiveIntegerField(null=True)
    latency_ms = models.PositiveIntegerField(null=True)
    cost = models.FloatField(null=True)  # US dollars. None is unknown, not free.
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Call {self.pk}: {self.status}"


class Reservation(models.Model):
    """Money set aside under a spend cap for a call under way. Its process renews it, or it lapses."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="reservations")
    amount = models.FloatField(default=0.0)  # US dollars.
    is_waiting = models.BooleanField(default=False)  # Holds no money, but keeps runs back for a person's task.
    lapses_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Reservation {self.pk} in study {self.study_id}"


class Slot(models.Model):
    """One of an endpoint's places for a call, taken by a run. It is free again once the job's lease has ended."""

    endpoint = models.ForeignKey(Endpoint, models.CASCADE, related_name="slots", db_index=False)
    number = models.PositiveSmallIntegerField()
    lease = models.UUIDField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["endpoint", "number"], name="one_holder_per_slot")]

    def __str__(self) -> str:
        return f"Slot {self.number} of endpoint {self.endpoint_id}"
