"""How much of two answers to show while they are written, so that neither start nor speed tells them apart."""

from collections.abc import Sequence
from functools import lru_cache

from voting.blinding.masking import Exchange, Mask, Question

TICK_SECONDS = 0.3
MAX_PAUSE_SECONDS = 3.0
CHARACTERS_A_SECOND = 75_000  # Each frame masks the whole text, so a long one gets fewer frames.


class Pacer:
    def __init__(self, *, names: Sequence[str], prompt: str | Question, earlier: Sequence[Exchange] = ()) -> None:
        self._mask = Mask(names)
        self._mask.follow(earlier)
        self._mask.hear(prompt)
        self._draft = lru_cache(maxsize=4)(self._mask.draft)  # A finished or silent side is masked once.
        self._shown = 0
        self._began_at = 0.0
        self._grew_at = 0.0

    def is_due(self, now: float) -> bool:
        """By the length shown, which the voter knows anyway."""
        return now >= self._grew_at + self._shown / CHARACTERS_A_SECOND

    def frame(self, left: str, right: str, *, now: float) -> tuple[str, str]:
        """Both texts, masked and cut to one length. The end of a finished one is held back too."""
        left = self._draft(left)
        right = self._draft(right)
        length = min(len(left), len(right))
        if not self._shown:
            self._began_at = now - TICK_SECONDS
        if length != self._shown:
            self._shown = length
            self._grew_at = now
        return left[:length], right[:length]

    def release_at(self, left: str, right: str) -> float:
        """When two finished texts may be shown in full.

        The panes halt at the shorter text's end. If the rest of the longer one came at once, it would be known for the
        faster model's. So it waits as long as it would have taken at the pace shown so far, within reason.
        """
        if not self._shown:
            return 0.0
        seconds_a_character = (self._grew_at - self._began_at) / self._shown
        return self._grew_at + min(MAX_PAUSE_SECONDS, abs(len(left) - len(right)) * seconds_a_character)
