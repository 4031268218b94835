from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from studies.models import Contestant, Prompt
from voting.models.ballots import Ballot
from voting.models.voters import Voter

# For one turn, with the wait for a worker and any stand-ins. A single call has a shorter one.
DEADLINE = max(timedelta(minutes=10), timedelta(seconds=2 * settings.CALL_SECONDS))


class Battle(models.Model):
    """The live side of a ballot on a person's own task.

    The ballot's `turns` counts the turns that the voter has been shown in full. Its prompt may hold more.
    """

    class State(models.TextChoices):
        WRITING = "writing"
        READY = "ready"
        FAILED = "failed"
        STOPPED = "stopped"

    ballot = models.OneToOneField(Ballot, models.CASCADE, primary_key=True, related_name="battle")
    state = models.CharField(max_length=10, choices=State, default=State.WRITING)
    # Rises with each message and retry, so that a job that is still winding down cannot touch the next one.
    round = models.PositiveIntegerField(default=1)
    asked_at = models.DateTimeField(default=timezone.now)
    # An unanswered message was replaced, so any reply to it must go before the models are asked again.
    is_reworded = models.BooleanField(default=False)
    # The line in which it waits, with no job, for its calls to be let in. It can name a model, so no voter sees it.
    waits_in = models.TextField(blank=True, default="")
    # What the voter may see of the turn being written: masked, and of one length.
    left_draft = models.TextField(blank=True)
    right_draft = models.TextField(blank=True)
    note = models.TextField(blank=True)  # The vote's comment, moved here when the task is shared.
    # The prompt or shared task of which this ballot's prompt is a copy, and with which it is erased.
    copied_from = models.ForeignKey(Prompt, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["asked_at"], condition=Q(state="writing"), name="battles_being_written")]

    def __str__(self) -> str:
        return f"Battle {self.pk}: {self.state}"

    @property
    def is_writing(self) -> bool:
        return self.state == self.State.WRITING

    @property
    def is_overdue(self) -> bool:
        return self.is_writing and timezone.now() > self.asked_at + DEADLINE


class FamiliarModel(models.Model):
    """A model whose answer to a task its author had read elsewhere, before it became a task."""

    prompt = models.ForeignKey(Prompt, models.CASCADE, related_name="+", db_index=False)
    contestant = models.ForeignKey(Contestant, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["prompt", "contestant"], name="familiar_once")]

    def __str__(self) -> str:
        return f"Familiar model {self.pk}"


class TaskMessage(models.Model):
    """One request for two answers. Holds no text, so deleting a task does not renew the day's allowance."""

    voter = models.ForeignKey(Voter, models.CASCADE, related_name="task_messages", db_index=False)
    ballot = models.ForeignKey(Ballot, models.SET_NULL, null=True, related_name="+")
    fingerprint = models.CharField(max_length=64, blank=True)  # Recognises a task that is sent twice.
    sent_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["voter", "sent_at"])]

    def __str__(self) -> str:
        return f"Message {self.pk}"
