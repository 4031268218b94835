from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Person
from studies.models import Contestant, Study

_OVER = ("ended", "cancelled")


class RoundQuerySet(models.QuerySet["Round"]):
    def under_way(self) -> "RoundQuerySet":
        return self.exclude(state__in=_OVER)


class Round(models.Model):
    """One model's challenge to those that people have. `plans.rounds` runs it; it is here because dealing reads it."""

    class State(models.TextChoices):
        ANSWERING = "answering"
        JUDGING = "judging"
        VOTING = "voting"
        DECIDING = "deciding"
        ENDED = "ended"
        CANCELLED = "cancelled"

    study = models.ForeignKey(Study, models.CASCADE, related_name="rounds")
    challenger = models.ForeignKey(Contestant, models.CASCADE, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.ANSWERING)
    job_id = models.PositiveBigIntegerField(null=True)  # What this state waits for. No foreign key: jobs are pruned.
    problem = models.TextField(blank=True)  # Why it waits for an admin.
    after_vote = models.PositiveBigIntegerField(default=0)  # The id of the study's last vote before people were asked.
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)
    # As they stood when voting stopped.
    people_asked = models.PositiveIntegerField(default=0)
    people_done = models.PositiveIntegerField(default=0)
    votes = models.PositiveIntegerField(default=0)

    objects = RoundQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["study"], condition=~Q(state__in=_OVER), name="one_round_at_a_time")
        ]

    def __str__(self) -> str:
        return f"Round {self.pk}: {self.state}"

    @property
    def is_over(self) -> bool:
        return self.state in _OVER

    @property
    def is_preparing(self) -> bool:
        return self.state in (self.State.ANSWERING, self.State.JUDGING)


class Matchup(models.Model):
    """The model that one person had when a round began. By person, since they may never have opened the study."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="matchups", db_index=False)
    person = models.ForeignKey(Person, models.PROTECT, related_name="+")
    present = models.ForeignKey(Contestant, models.CASCADE, related_name="+")
    votes_asked = models.PositiveSmallIntegerField(default=0)  # Fewer than usual if there are too few pairs for them.
    asked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "person"], name="one_matchup_per_person")]

    def __str__(self) -> str:
        return f"Person {self.person_id} in round {self.round_id}"
