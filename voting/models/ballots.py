import uuid
from functools import cached_property
from typing import NamedTuple

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Coalesce, Greatest, Least
from django.utils import timezone

from studies.models import Answer, Prompt
from studies.topic_numbers import is_numbered
from voting.models.topic_limits import TOPIC_OF_PROMPT
from voting.models.voters import Voter


class NamedTopic(NamedTuple):
    id: int
    name: str  # Empty if Palate found the topic, and no name for it.

    @classmethod
    def of(cls, label_id: int | None, topic_id: int | None, name: str) -> "NamedTopic | None":
        """`label_id` is the prompt's own `topic_id`. A label is a name, whatever it looks like."""
        if topic_id is None:
            return None
        return cls(topic_id, "" if is_numbered(name) and not label_id else name)


class Ballot(models.Model):
    """Two answers to one prompt, dealt to one person. Never hand one to a template: see voting.blinding.ballots."""

    class Kind(models.TextChoices):
        PROMPT_SET = "prompt_set"
        OWN_TASK = "own_task"
        TRIAL = "trial"  # Of the voter's own variant of a model; on no board.

    class State(models.TextChoices):
        OPEN = "open"
        VOTED = "voted"
        WITHDRAWN = "withdrawn"  # Undone and dealt again, or no longer fit to vote on.

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    voter = models.ForeignKey(Voter, models.CASCADE, related_name="ballots", db_index=False)
    prompt = models.ForeignKey(Prompt, models.RESTRICT, related_name="ballots")
    left = models.ForeignKey(Answer, models.RESTRICT, related_name="+")
    right = models.ForeignKey(Answer, models.RESTRICT, related_name="+")
    turns = models.PositiveSmallIntegerField(default=1)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.PROMPT_SET)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    dealt_at = models.DateTimeField(default=timezone.now)
    revealed_at = models.DateTimeField(null=True)
    words = models.PositiveIntegerField(null=True)  # To read, with the prompt. None for an own task, and in version 1.
    length_percentile = models.PositiveSmallIntegerField(null=True)  # This and the next go to its vote.
    usual_style_gap = models.TextField(null=True)  # noqa: DJ001

    class Meta:
        constraints = [
            models.CheckConstraint(condition=~Q(left=F("right")), name="ballot_has_two_answers"),
            models.UniqueConstraint(
                "voter",
                Least("left", "right"),
                Greatest("left", "right"),
                condition=~Q(state="withdrawn"),
                name="nobody_is_dealt_a_pair_twice",
            ),
        ]
        indexes = [models.Index(fields=["voter", "prompt"]), models.Index(fields=["voter", "state"])]

    def __str__(self) -> str:
        return str(self.id)

    @cached_property
    def topic(self) -> NamedTopic | None:
        """Its prompt's. The dealer sets it, which spares this query."""
        name = Coalesce("topic__name", "placement__topic__name")
        row = Prompt.objects.filter(pk=self.prompt_id).values_list("topic", TOPIC_OF_PROMPT, name).first()
        return NamedTopic.of(*row) if row else None


class Exposure(models.Model):
    """How often a voter has been dealt a prompt, so that dealing need not count their ballots."""

    voter = models.ForeignKey(Voter, models.CASCADE, related_name="exposures", db_index=False)
    prompt = models.ForeignKey(Prompt, models.CASCADE, related_name="exposures")
    times = models.PositiveIntegerField(default=0)
    last_at = models.DateTimeField(default=timezone.now)
    spent_at_pairs_revision = models.PositiveBigIntegerField(null=True)  # The study's, when no unseen pair was left.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["voter", "prompt"], name="one_exposure_per_prompt")]
        indexes = [models.Index(fields=["voter", "times", "last_at"])]

    def __str__(self) -> str:
        return f"Prompt {self.prompt_id}, {self.times} times"


class PairTally(models.Model):
    """How often a voter has been dealt each pair of contestants."""

    voter = models.OneToOneField(Voter, models.CASCADE, primary_key=True, related_name="+")
    counts = models.JSONField(default=dict)  # By voting.ballots.pairing.pair_key.

    def __str__(self) -> str:
        return f"Pairs dealt to voter {self.voter_id}"


class PairPriorities(models.Model):
    """Which pairs would teach most about a voter. The ranking job writes these; dealing only reads them."""

    voter = models.OneToOneField(Voter, models.CASCADE, primary_key=True, related_name="+")
    weights = models.JSONField(default=dict)  # By voting.ballots.pairing.pair_key.

    class Meta:
        verbose_name_plural = "pair priorities"

    def __str__(self) -> str:
        return f"Pair priorities of voter {self.voter_id}"
