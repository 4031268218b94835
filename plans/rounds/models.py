from django.db import models

from voting.models import Round


class Verdict(models.Model):
    """How a round ended for one group. Never changed, so it holds names. Show it through `plans.rounds.outcomes`."""

    class Call(models.TextChoices):
        SWITCH = "switch", "Switch"
        STAY = "stay", "Stay"
        NOT_YET_KNOWN = "not_yet_known", "Not yet known"

    class Basis(models.TextChoices):
        OWN_VOTES = "own_votes"
        TEAM = "team"
        TOO_FEW_VOTES = "too_few_votes"
        HAS_IT = "has_it"  # The challenger is its present model.

    round = models.ForeignKey(Round, models.CASCADE, related_name="verdicts")
    group = models.CharField(max_length=80, blank=True)  # Empty for people in none.
    people = models.PositiveIntegerField()
    present = models.CharField(max_length=200)  # The model that most of them had.
    team_voters = models.PositiveIntegerField()  # All who had voted on the challenger.
    # rankings.stats.challenge.GroupVerdict explains these.
    call = models.CharField(max_length=15, choices=Call)
    basis = models.CharField(max_length=15, choices=Basis)
    voters = models.PositiveIntegerField()
    preferred = models.FloatField(null=True)
    sure = models.FloatField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Verdict {self.pk}: {self.call}"
