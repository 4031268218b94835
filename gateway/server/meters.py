"""What one call to a model uses: tokens, money and time. Text passes by, and only its length stays."""

import math
import time
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.utils import timezone

from gateway.allowances import Spent
from providers.usage import Usage, read_usage
from studies.answering.estimates import CHARS_PER_TOKEN
from studies.models import Contestant

# A picture or a file costs by what it shows, not by its length in base64.
_ENCODED_FIELDS = ("url", "data", "file_data")
_CHARS_OF_ENCODED = 4000


def count_chars(value: Any, name: str = "") -> int:
    """Of the text in any JSON."""
    if isinstance(value, str):
        return min(len(value), _CHARS_OF_ENCODED) if name in _ENCODED_FIELDS else len(value)
    if isinstance(value, dict):
        return sum(count_chars(inner, key) for key, inner in value.items())
    if isinstance(value, list):
        return sum(count_chars(inner) for inner in value)
    return 0


@dataclass(eq=False)
class Meter:
    person_id: int
    model: Contestant
    chars_sent: int
    chars_received: int = 0
    usage: Usage | None = None  # As the provider counted.
    finished_choices: set[str] = field(default_factory=set)  # By index. Some providers finish one twice.
    has_failed: bool = False  # Before its first byte.
    day: date = field(default_factory=lambda: timezone.localdate())
    started_at: float = field(default_factory=time.monotonic)
    first_byte_at: float | None = None
    stopped_at: float | None = None

    def read(self, chunk: dict[str, Any]) -> None:
        """Take one chunk of a stream, or a whole reply."""
        self.first_byte_at = self.first_byte_at or time.monotonic()
        self.usage = read_usage(chunk.get("usage")) or self.usage
        choices = chunk.get("choices")
        for choice in choices if isinstance(choices, list) else ():
            if isinstance(choice, dict):
                self.chars_received += count_chars(choice.get("delta") or choice.get("message"))
                if choice.get("finish_reason"):
                    self.finished_choices.add(str(choice.get("index", 0)))

    def stop(self) -> None:
        self.stopped_at = self.stopped_at or time.monotonic()

    @property
    def is_stopped(self) -> bool:
        return self.stopped_at is not None

    @property
    def spent(self) -> Spent:
        """So far."""
        if self.has_failed:
            return Spent()
        return Spent(self._cost or 0, self._input_tokens + self._output_tokens)

    def figures(self) -> dict[str, float]:
        """What it adds to the columns of `DailyUse`."""
        if self.has_failed:
            return {"failures": 1}
        stopped_at = self.stopped_at or time.monotonic()
        first_byte_at = self.first_byte_at or stopped_at
        return {
            "requests": 1,
            "estimated": int(not self.usage or self.usage.output_tokens is None),
            "unpriced": int(self._cost is None),
            "input_tokens": self._input_tokens,
            "cached_tokens": self._cached_tokens,
            "output_tokens": self._output_tokens,
            "cost": self._cost or 0,
            "waiting_ms": round((first_byte_at - self.started_at) * 1000),
            "total_ms": round((stopped_at - self.started_at) * 1000),
        }

    @property
    def _cost(self) -> float | None:
        return self.model.live_model.cost_of(self._input_tokens, self._output_tokens, self._cached_tokens)

    # Counts come last in a stream. Without an estimate, hanging up just before them would be free.

    @property
    def _input_tokens(self) -> int:
        return self.usage.input_tokens if self.usage else math.ceil(self.chars_sent / CHARS_PER_TOKEN)

    @property
    def _output_tokens(self) -> int:
        if self.usage and self.usage.output_tokens is not None:
            return self.usage.output_tokens
        return math.ceil(self.chars_received / CHARS_PER_TOKEN)

    @property
    def _cached_tokens(self) -> int:
        return self.usage.cached_tokens if self.usage else 0
