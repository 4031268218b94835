from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from studies.models import Answer, Batch, Contestant, Prompt, Study
from voting.models.ballots import Ballot
from voting.models.voters import Voter


class Choice(models.TextChoices):
    LEFT = "left", "A is better"
    RIGHT = "right", "B is better"
    TIE = "tie", "Equally good"
    BOTH_BAD = "both_bad", "Both bad"
    SKIP = "skip", "Skip"


class VoteQuerySet(models.QuerySet["Vote"]):
    def counted(self) -> "VoteQuerySet":
        """Those that express a preference: neither undone nor skipped."""
        return self.filter(retracted_at=None).exclude(choice=Choice.SKIP)

    def ranked(self) -> "VoteQuerySet":
        """Those behind people's rankings and the team's."""
        return self.counted().filter(is_trial=False).exclude(source=Vote.Source.JUDGE)


class Vote(models.Model):
    """Append-only, and complete in itself, because an imported vote has no ballot and may have no texts."""

    class Source(models.TextChoices):
        PERSON = "person"
        IMPORT = "import"
        JUDGE = "judge"

    study = models.ForeignKey(Study, models.CASCADE, related_name="votes", db_index=False)
    # The ballot's id, or what identifies the row in a file. Storing a vote again therefore adds nothing.
    key = models.CharField(max_length=200)
    ballot = models.OneToOneField(Ballot, models.RESTRICT, null=True, related_name="vote")
    voter = models.ForeignKey(Voter, models.RESTRICT, related_name="votes", db_index=False)
    source = models.CharField(max_length=10, choices=Source)
    prompt = models.ForeignKey(Prompt, models.RESTRICT, null=True, related_name="votes")
    left = models.ForeignKey(Contestant, models.RESTRICT, related_name="+")
    right = models.ForeignKey(Contestant, models.RESTRICT, related_name="+")
    left_answer = models.ForeignKey(Answer, models.RESTRICT, null=True, related_name="+")
    right_answer = models.ForeignKey(Answer, models.RESTRICT, null=True, related_name="+")
    turns = models.PositiveSmallIntegerField(default=1)  # How many the voter saw.
    choice = models.CharField(max_length=10, choices=Choice)
    reasons = models.JSONField(default=list)  # As studies.reasons stores them.
    comment = models.TextField(blank=True)
    dimension = models.CharField(max_length=200, blank=True)  # What a judge was asked about; empty for "overall".
    is_trial = models.BooleanField(default=False)
    seconds = models.FloatField(null=True)  # From dealing to voting.
    # Where Palate favoured short tasks: how long this one is among the study's, from 0 to 99. Rankings allow for it.
    length_percentile = models.PositiveSmallIntegerField(null=True)
    # For the same votes: see studies.usual_style. With a default, adding it would have rewritten the whole table.
    usual_style_gap = models.TextField(null=True)  # noqa: DJ001
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="votes")
    cast_at = models.DateTimeField(null=True, default=timezone.now)  # None where a file gave no time.
    retracted_at = models.DateTimeField(null=True)

    objects = VoteQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "key"], name="one_vote_per_key"),
            models.CheckConstraint(condition=~Q(left=F("right")), name="vote_has_two_contestants"),
            models.CheckConstraint(condition=Q(choice__in=Choice.values), name="vote_has_a_known_choice"),
        ]
        indexes = [models.Index(fields=["study", "id"]), models.Index(fields=["voter", "id"])]

    def __str__(self) -> str:
        return f"Vote {self.pk}: {self.choice}"
