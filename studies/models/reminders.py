from django.db import models

from studies.models.study import Study


class ReminderPlan(models.Model):
    """When a study reminds its people, and the chat channel that hears of it. voting.turnout acts on it."""

    class Repeat(models.IntegerChoices):
        """In days."""

        NEVER = 0, "Only once"
        DAILY = 1, "Every day"
        THIRD_DAY = 3, "Every third day"
        WEEKLY = 7, "Every week"

    class Service(models.TextChoices):
        SLACK = "slack", "Slack"
        TEAMS = "teams", "Microsoft Teams"

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    next_at = models.DateTimeField(null=True)
    every_days = models.PositiveSmallIntegerField(choices=Repeat, default=Repeat.NEVER)
    before_deadline = models.BooleanField(default=False)
    reminded_of_deadline = models.DateTimeField(null=True)  # That deadline, so that moving it earns a new reminder.
    service = models.CharField(max_length=10, choices=Service, blank=True)
    encrypted_webhook = models.TextField(blank=True)
    posted_at = models.DateTimeField(null=True)  # The latest attempt, a test included.
    post_failure = models.TextField(blank=True)  # Of that attempt, in Palate's own words.

    def __str__(self) -> str:
        return f"Reminders of study {self.study_id}"

    @property
    def has_channel(self) -> bool:
        return bool(self.encrypted_webhook)
