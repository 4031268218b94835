import uuid
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from accounts.models import Person
from studies.models import Study
from voting.models import Ballot

WEEK_DAYS = 7


def days_kept() -> int:
    return min(WEEK_DAYS, settings.RETENTION_DAYS or WEEK_DAYS)


def _oldest_allowed() -> datetime:
    return timezone.now() - timedelta(days=days_kept())


class KeptRequestQuerySet(models.QuerySet["KeptRequest"]):
    def expired(self) -> "KeptRequestQuerySet":
        return self.filter(sent_at__lte=_oldest_allowed())

    def on_offer(self) -> "KeptRequestQuerySet":
        """Every reader goes through this, so that none depends on the sweep."""
        return self.filter(sent_at__gt=_oldest_allowed(), ballot=None)


class KeptRequest(models.Model):
    """The latest message of one conversation through the gateway, in the shape of an own task. Its answer is not kept.

    Once it has become a task, the row is emptied, and only leads a second click to that task.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    person = models.ForeignKey(Person, models.CASCADE, related_name="+", db_index=False)
    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)
    ballot = models.ForeignKey(Ballot, models.CASCADE, null=True, related_name="+")
    answered_by = models.JSONField(default=list)  # Contestants' ids. A regenerated answer may add one.
    # From gateway.kept.threads: this message's mark, and that of the one before it.
    mark = models.CharField(max_length=32, blank=True)
    previous_mark = models.CharField(max_length=32, blank=True)
    # For lists, which read none of the long columns below.
    excerpt = models.TextField(blank=True)
    opening = models.TextField(blank=True)  # How the conversation began, if this is a later message.
    earlier_count = models.PositiveSmallIntegerField(default=0)
    picture_count = models.PositiveSmallIntegerField(default=0)
    tool_count = models.PositiveSmallIntegerField(default=0)
    text = models.TextField(blank=True)
    system = models.TextField(blank=True)
    earlier = models.JSONField(default=list)  # As Prompt.context.
    tools = models.JSONField(default=list)

    objects = KeptRequestQuerySet.as_manager()

    class Meta:
        ordering = ["-sent_at"]
        indexes = [models.Index(fields=["person", "study", "sent_at"])]

    def __str__(self) -> str:
        return f"Kept request {self.pk}"  # Never the text: this may reach a log.


class KeptPicture(models.Model):
    """As the client sent it. No page serves it: a worker re-encodes it when its request becomes a task."""

    request = models.ForeignKey(KeptRequest, models.CASCADE, related_name="pictures")
    media_type = models.CharField(max_length=20)
    content = models.BinaryField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Kept picture {self.pk}"
