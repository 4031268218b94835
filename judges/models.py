from django.db import models
from django.db.models import Q
from django.utils import timezone

from studies.models import Answer, Batch, Contestant, Endpoint, LiveModel, Study
from voting.models import Voter


class Dimension(models.Model):
    """An admin's own way in which answers can differ, with its two ends. The built-in ones are not stored."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="dimensions")
    name = models.CharField(max_length=30)
    ends = models.JSONField()  # Two of [label, what someone at that end wants of an answer].

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_dimension_per_name")]

    def __str__(self) -> str:
        return self.name


class Profile(models.Model):
    """One end each of one to three dimensions. Never edited: answers and verdicts depend on its words."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="profiles")
    name = models.CharField(max_length=200)
    preferences = models.JSONField()  # A list of [name, wish], such as ["Length: concise", "Be brief…"].

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_profile_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def wishes(self) -> dict[str, str]:
        """By the name that a verdict's `dimension` holds."""
        return dict(self.preferences)

    @property
    def instructions(self) -> str:
        return "\n".join(self.wishes.values())


class Variant(models.Model):
    """Marks a contestant as a live model that was prompted with a profile."""

    contestant = models.OneToOneField(Contestant, models.CASCADE, related_name="+")
    profile = models.ForeignKey(Profile, models.RESTRICT, related_name="variants")

    def __str__(self) -> str:
        return str(self.contestant)


class Judge(models.Model):
    """How to get verdicts for a voter of kind `judge`. One whose verdicts were imported has no such row."""

    class Kind(models.TextChoices):
        LANGUAGE = "language", "Language model"
        REWARD = "reward", "Reward model"
        UPLOADED = "uploaded", "Uploaded scores"

    study = models.ForeignKey(Study, models.CASCADE, related_name="judges")
    voter = models.OneToOneField(Voter, models.CASCADE, related_name="judge")
    kind = models.CharField(max_length=10, choices=Kind)
    profile = models.ForeignKey(Profile, models.RESTRICT, null=True, related_name="judges")  # None: the general rubric.
    route = models.CharField(max_length=20, blank=True)  # A reward model's, from SCORING_ROUTES.
    endpoint = models.ForeignKey(Endpoint, models.PROTECT, null=True, related_name="judges")
    address = models.CharField(max_length=500, blank=True)  # The endpoint's when this was saved.
    # These mean what a contestant's do.
    model_id = models.CharField(max_length=200, blank=True)
    system_prompt = models.TextField(blank=True)
    settings = models.JSONField(default=dict)
    extra_body = models.JSONField(default=dict)
    encrypted_headers = models.TextField(blank=True)
    input_price = models.FloatField(null=True)
    output_price = models.FloatField(null=True)
    cached_input_price = models.FloatField(null=True)
    refuses_schema = models.BooleanField(default=False)  # Its server has been seen to reject constrained output.
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.voter.name

    @property
    def dimensions(self) -> list[str]:
        return list(self.profile.wishes) if self.profile else [""]

    @property
    def live_model(self) -> LiveModel:
        """Only for a judge with an endpoint."""
        assert self.endpoint is not None
        # Like a key, saved headers never go to another address.
        has_moved = self.endpoint.base_url != self.address
        return LiveModel(
            endpoint=self.endpoint,
            model_id=self.model_id,
            system_prompt=self.system_prompt,
            settings=self.settings,
            extra_body=self.extra_body,
            encrypted_headers="" if has_moved else self.encrypted_headers,
            input_price=self.input_price,
            output_price=self.output_price,
            cached_input_price=self.cached_input_price,
        )


class Opinion(models.Model):
    """What one call to a judge gave, or one uploaded score. Two opinions make a verdict."""

    FIRST = 1
    NEITHER = 0
    SECOND = -1

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="opinions")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="+")  # Scored, or shown first.
    rival = models.ForeignKey(Answer, models.CASCADE, null=True, related_name="+")  # Shown second.
    turns = models.PositiveSmallIntegerField()  # How many the judge saw; 0 for an uploaded score.
    dimension = models.CharField(max_length=200, blank=True)
    value = models.FloatField(null=True)  # The score, or which answer was picked. None is a failure.
    error = models.TextField(blank=True)
    output_tokens = models.PositiveIntegerField(null=True)  # For estimates: a judge that reasons writes many.
    batch = models.ForeignKey(Batch, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["judge", "answer", "rival", "turns", "dimension"], name="one_pick_each"),
            models.UniqueConstraint(
                fields=["judge", "answer", "turns"], condition=Q(rival=None), name="one_score_each"
            ),
        ]

    def __str__(self) -> str:
        return f"Opinion {self.pk}"
