from django.db import models
from django.utils import timezone

from studies.models import Topic
from voting.models.ballots import Ballot
from voting.models.voters import Voter


class StoppedTopic(models.Model):
    """A topic of which a voter has said "Not my field". Nobody else is shown it."""

    voter = models.ForeignKey(Voter, models.CASCADE, related_name="stopped_topics", db_index=False)
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="stops")
    # On which they said so. Undoing that skip resumes the topic.
    ballot = models.ForeignKey(Ballot, models.SET_NULL, null=True, related_name="+")
    stopped_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["voter", "topic"], name="one_stop_per_topic")]

    def __str__(self) -> str:
        return f"Stop {self.pk}"
