from datetime import timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import Group, Person


class StudyManager(models.Manager["Study"]):
    def get_queryset(self) -> models.QuerySet["Study"]:
        return super().get_queryset().filter(deleted_at=None)


class DeletedStudyManager(models.Manager["Study"]):
    def get_queryset(self) -> models.QuerySet["Study"]:
        return super().get_queryset().exclude(deleted_at=None)


class Study(models.Model):
    """One question to decide. Every contestant, prompt, vote and ranking belongs to one."""

    class Reveal(models.TextChoices):
        AT_CLOSE = "at_close", "When the study closes"
        AFTER_VOTE = "after_vote", "After each vote"

    class PersonalReports(models.TextChoices):
        """From the most open to the least."""

        MANAGERS = "managers", "The person, their manager and admins"
        OPT_IN = "opt_in", "Only the person, unless they choose to share it"
        PRIVATE = "private", "Only the person"

    slug = models.SlugField(max_length=60, unique=True)
    name = models.CharField(max_length=200)
    description = models.TextField(max_length=2000, blank=True)
    target_votes = models.PositiveIntegerField(default=20)  # For each person. A goal, never a stop.
    reveal = models.CharField(max_length=12, choices=Reveal, default=Reveal.AT_CLOSE)
    hide_results = models.BooleanField(default=False)  # From members, until it closes.
    personal_reports = models.CharField(max_length=10, choices=PersonalReports, default=PersonalReports.MANAGERS)
    is_draft = models.BooleanField(default=False)  # Only admins see it.
    deadline = models.DateTimeField(null=True, blank=True)
    everyone = models.BooleanField(default=True)  # If not, only the groups and people below take part.
    groups = models.ManyToManyField(Group, blank=True, related_name="studies")
    people = models.ManyToManyField(Person, blank=True, related_name="studies")
    spend_cap = models.FloatField(null=True, blank=True)  # US dollars, over all of its calls.
    daily_limit = models.PositiveIntegerField(default=100)  # Own-task messages for each person in 24 hours.
    reasons = models.JSONField(
        default=list
    )  # Its own reasons for a vote; see studies.reasons. Empty for the usual ones.
    is_example = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    opened_at = models.DateTimeField(default=timezone.now)  # The latest opening; earlier votes have been revealed.
    closed_at = models.DateTimeField(null=True)
    deleted_at = models.DateTimeField(null=True)  # Its rows are being cleared away; see studies.deletion.
    # Counters that move only through studies.revisions, so always save a study with `update_fields`.
    revision = models.PositiveBigIntegerField(default=0)  # Anything that could change a ranking.
    pairs_revision = models.PositiveBigIntegerField(default=0)  # Anything that could add a pair to deal.
    oldest_valid_revision = models.PositiveBigIntegerField(default=0)  # Results of earlier ones hold votes now gone.

    objects = StudyManager()
    deleted = DeletedStudyManager()

    class Meta:
        ordering = ["-created_at"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.slug])

    @property
    def is_open(self) -> bool:
        """False from the deadline on, even before the sweeper has recorded the close. Admins can vote in a draft."""
        return self.closed_at is None and (self.is_draft or not self.is_past_deadline)

    @property
    def is_past_deadline(self) -> bool:
        return self.deadline is not None and self.deadline <= timezone.now()

    @property
    def is_asking(self) -> bool:
        """Whether its people can vote now."""
        return self.is_open and not self.is_draft


class BatchQuerySet(models.QuerySet["Batch"]):
    def being_undone(self) -> "BatchQuerySet":
        return self.exclude(undoing_at=None)

    def left_half_undone(self) -> "BatchQuerySet":
        """Whoever was removing their rows has been silent for longer than any write may wait."""
        return self.filter(undoing_at__lt=timezone.now() - timedelta(minutes=1), study__deleted_at=None)


class Batch(models.Model):
    """One import. Rows remember the batch that brought them, so that it can be listed and undone."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="batches")
    name = models.CharField(max_length=300)
    added = models.JSONField(default=dict)  # How many prompts, answers, models and votes were new.
    created_by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    undoing_at = models.DateTimeField(null=True)  # While it is being undone: when the last of its rows were removed.

    objects = BatchQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return self.name
