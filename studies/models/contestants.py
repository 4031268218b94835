from dataclasses import dataclass, field
from typing import Any

from django.db import models
from django.utils import timezone

from accounts.models import Person
from studies.models.study import Batch, Study

TOKEN_PRICES = ("input_price", "output_price", "cached_input_price")  # The fields that price a call.


def name_key(name: str) -> str:
    """Names that differ only in letter case or spacing are one name."""
    return " ".join(name.casefold().split())


class Endpoint(models.Model):
    """An OpenAI-compatible server, which any study may use."""

    name = models.CharField(max_length=200)
    preset = models.CharField(max_length=20, default="custom")
    base_url = models.CharField(max_length=500)
    encrypted_key = models.TextField(blank=True)
    key_env = models.CharField(max_length=100, blank=True)  # Or the environment variable that holds the key.
    concurrency = models.PositiveSmallIntegerField(default=4)  # Calls at once, over all runs. Own tasks are extra.

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class LiveModel:
    """All that it takes to call a model and price the call. A contestant, a judge or an unsaved form gives one."""

    endpoint: Endpoint
    model_id: str = ""
    system_prompt: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    extra_body: dict[str, Any] = field(default_factory=dict)
    encrypted_headers: str = ""
    input_price: float | None = None
    output_price: float | None = None
    unopened_reasoning: bool = False
    accepts_images: bool = False
    cached_input_price: float | None = None

    def cost_of(self, input_tokens: float | None, output_tokens: float | None, cached_tokens: int = 0) -> float | None:
        """`cached_tokens` are among the input tokens."""
        return _cost_of(self, input_tokens, output_tokens, cached_tokens)


def _cost_of(
    model: "LiveModel | Contestant", input_tokens: float | None, output_tokens: float | None, cached_tokens: int = 0
) -> float | None:
    """In US dollars; None where a price or the usage is unknown."""
    if input_tokens is None or output_tokens is None:
        return None
    if model.input_price is None or model.output_price is None:
        return None
    for_input = input_tokens * model.input_price
    if model.cached_input_price is not None:
        for_input = (input_tokens - cached_tokens) * model.input_price + cached_tokens * model.cached_input_price
    return (for_input + output_tokens * model.output_price) / 1e6


class ContestantQuerySet(models.QuerySet["Contestant"]):
    def shared(self) -> "ContestantQuerySet":
        """Those on the team's board."""
        return self.filter(owner=None)

    def in_play(self) -> "ContestantQuerySet":
        return self.shared().filter(retired_at=None)

    def live(self) -> "ContestantQuerySet":
        return self.in_play().exclude(endpoint=None)


class Contestant(models.Model):
    """What is ranked; pages call it a model. A name for uploaded answers, or a way to call a live model."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="contestants")
    name = models.CharField(max_length=200)
    key = models.TextField()  # name_key(name)
    position = models.PositiveIntegerField()  # Order of arrival, which fixes its colour on every page.
    endpoint = models.ForeignKey(Endpoint, models.PROTECT, null=True, related_name="contestants")
    # Its endpoint, if that got a new address while the study was closed. Reopening makes the new version.
    moves_to = models.ForeignKey(Endpoint, models.SET_NULL, null=True, related_name="+")
    model_id = models.CharField(max_length=200, blank=True)
    system_prompt = models.TextField(blank=True)
    settings = models.JSONField(default=dict, blank=True)
    extra_body = models.JSONField(default=dict, blank=True)
    encrypted_headers = models.TextField(blank=True)  # Read and written through studies.live.keys.
    # In US dollars for a million tokens.
    input_price = models.FloatField(null=True, blank=True)
    output_price = models.FloatField(null=True, blank=True)
    cached_input_price = models.FloatField(null=True, blank=True)  # None: the input price.
    seat_price = models.FloatField(null=True, blank=True)  # US dollars for one person and month. The plan prefers it.
    accepts_images = models.BooleanField(default=False)
    # It has been seen to reason first and send only the closing tag, so its text is held back until then.
    unopened_reasoning = models.BooleanField(default=False)
    previous_version = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # One person's own variant: dealt to nobody else, and on no shared board.
    owner = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="contestants")
    created_at = models.DateTimeField(default=timezone.now)
    retired_at = models.DateTimeField(null=True)

    objects = ContestantQuerySet.as_manager()

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_contestant_per_name")]

    def __str__(self) -> str:
        return self.name

    def cost_of(self, input_tokens: float | None, output_tokens: float | None) -> float | None:
        return _cost_of(self, input_tokens, output_tokens)

    @property
    def live_model(self) -> LiveModel:
        """Only for a contestant with an endpoint."""
        assert self.endpoint is not None
        return LiveModel(
            endpoint=self.endpoint,
            model_id=self.model_id,
            system_prompt=self.system_prompt,
            settings=self.settings,
            extra_body=self.extra_body,
            encrypted_headers=self.encrypted_headers,
            input_price=self.input_price,
            output_price=self.output_price,
            cached_input_price=self.cached_input_price,
            unopened_reasoning=self.unopened_reasoning,
            accepts_images=self.accepts_images,
        )
