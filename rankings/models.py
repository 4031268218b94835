"""What the jobs have computed. Pages read these rows, and never fit anything.

rankings.stored and each app's `parts.py` give the types of the JSON, in which models are keyed by contestant id.
"""

from django.db import models
from django.utils import timezone

from accounts.models import Person
from rankings.stored import VoteCounts, read_stored
from studies.models import Prompt, Study, Topic
from voting.models import Voter


class Snapshot(models.Model):
    """The team's ranking. Once it covers a revision, every standing counts the votes up to that revision too."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="snapshots", db_index=False)
    revision = models.PositiveBigIntegerField()  # The study's revision that it covers.
    created_at = models.DateTimeField(default=timezone.now)
    team = models.JSONField()
    first_pairs = models.JSONField(default=dict)  # The pair priorities that a new voter starts with.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "revision"], name="one_snapshot_per_revision")]

    def __str__(self) -> str:
        return f"Study {self.study_id} at revision {self.revision}"


class Standing(models.Model):
    """One voter's ranking, in a row of its own so that a vote rewrites little and a page loads little."""

    voter = models.OneToOneField(Voter, models.CASCADE, primary_key=True, related_name="standing")
    revision = models.PositiveBigIntegerField()
    fingerprint = models.CharField(max_length=60)  # Of the votes behind `classic`.
    result = models.JSONField()
    classic = models.JSONField()

    def __str__(self) -> str:
        return f"Voter {self.voter_id} at revision {self.revision}"


class Analysis(models.Model):
    """What the slower job found about the team, by the name of each part."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="analysis")
    revision = models.PositiveBigIntegerField()
    recipe = models.TextField()  # The parts' names, so that a release with a new part runs the job again.
    parts = models.JSONField()

    class Meta:
        verbose_name_plural = "analyses"

    def __str__(self) -> str:
        return f"Analysis of study {self.study_id} at revision {self.revision}"


class PersonAnalysis(models.Model):
    """What the slower job found about one voter, by the name of each part."""

    voter = models.OneToOneField(Voter, models.CASCADE, primary_key=True, related_name="analysis")
    revision = models.PositiveBigIntegerField()
    parts = models.JSONField()

    class Meta:
        db_table = "rankings_profile"
        verbose_name_plural = "person analyses"

    def __str__(self) -> str:
        return f"Analysis of voter {self.voter_id} at revision {self.revision}"


class Slice(models.Model):
    """The team's ranking from the votes that one filter lets through."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="slices", db_index=False)
    key = models.CharField(max_length=100)  # Both from rankings.filters.Filter.
    basis = models.CharField(max_length=32, blank=True)
    revision = models.PositiveBigIntegerField(default=0)
    result = models.JSONField(null=True)
    is_wanted = models.BooleanField(default=False)  # Someone waits for it to be fitted.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_slice_per_filter")]

    def __str__(self) -> str:
        return f"Study {self.study_id} with {self.key}"


class FrozenReport(models.Model):
    """Written once, by a job. It holds people's ids and never their names, so that anonymising reaches it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="frozen_reports")
    voter = models.ForeignKey(Voter, models.CASCADE, null=True, related_name="+")  # None for the team's.
    created_by = models.ForeignKey(Person, models.PROTECT, related_name="+")
    frozen_at = models.DateTimeField(null=True)  # None until the job has filled it in.
    revision = models.PositiveBigIntegerField(default=0)
    counts = models.JSONField(default=dict)
    content = models.JSONField(default=dict)
    ledger = models.JSONField(default=list)  # Every vote behind it.

    def __str__(self) -> str:
        return f"Frozen report {self.pk}"

    @property
    def vote_counts(self) -> VoteCounts:
        return read_stored(VoteCounts, self.counts)


class FrozenStanding(models.Model):
    """One voter's Standing and PersonAnalysis within a frozen report."""

    report = models.ForeignKey(FrozenReport, models.CASCADE, related_name="standings", db_index=False)
    voter_number = models.PositiveBigIntegerField()  # Their id. No foreign key, since it outlives an undone import.
    result = models.JSONField()
    classic = models.JSONField()
    parts = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "voter_number"], name="one_frozen_standing_per_voter")]

    def __str__(self) -> str:
        return f"Voter {self.voter_number} in frozen report {self.report_id}"


class Placement(models.Model):
    """The topic that Palate chose for a prompt. It is kept apart from `Prompt.topic`, so a file's label always wins."""

    prompt = models.OneToOneField(Prompt, models.CASCADE, primary_key=True, related_name="placement")
    topic = models.ForeignKey(Topic, models.SET_NULL, null=True, related_name="placements")  # None: it fits none.
    is_seed = models.BooleanField(default=False)  # It was there when topics were last discovered.

    def __str__(self) -> str:
        return f"Prompt {self.prompt_id} in topic {self.topic_id}"
