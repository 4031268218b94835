"""The reasons that a voter can tick: the usual ones, or a study's own.

A vote stores a usual reason by its key and any other by its words, so it stays readable when the list changes.
"""

import unicodedata
from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import models

from studies.models import Study

MOST_REASONS = 12
MAX_CHARACTERS = 60


class Reason(models.TextChoices):
    """The usual ones."""

    ACCURATE = "accurate", "More accurate"
    THOROUGH = "thorough", "More thorough"
    CONCISE = "concise", "More concise"
    CLEAR = "clear", "Easier to follow"
    TONE = "tone", "Better tone"
    LAYOUT = "layout", "Better layout"
    INSTRUCTIONS = "instructions", "Did what was asked"


MOST_IN_A_VOTE = MOST_REASONS + len(Reason)
_LABELS = {key: str(label) for key, label in Reason.choices}
_KEYS = {label.casefold(): key for key, label in _LABELS.items()}


def label_of(stored: str) -> str:
    return _LABELS.get(stored, stored)


def stored_form(reason: str) -> str:
    """A usual reason keeps its key in a study's own list, so that tastes and instructions still learn from it."""
    words = " ".join(reason.split())
    return _KEYS.get(words.casefold(), words)


def is_usual(stored: str) -> bool:
    return stored in _LABELS


def labels_in(study: Study) -> list[str]:
    return list(study.reasons or _LABELS.values())


def offered_in(study: Study) -> list[tuple[str, str]]:
    """The stored form and the label of each."""
    return [(stored_form(label), label) for label in labels_in(study)]


def clean_list(typed: Iterable[str]) -> list[str]:
    """What `Study.reasons` is to hold. Blanks and repeats are dropped."""
    by_spelling: dict[str, str] = {}
    for reason in typed:
        label = label_of(stored_form(reason))
        if len(label) > MAX_CHARACTERS:
            raise ValidationError(
                f"“{label[:30]}…” has {len(label):,} characters, and the limit for a reason is {MAX_CHARACTERS}."
            )
        if not _is_text(label):
            raise ValidationError("A reason cannot hold control characters.")
        if label:
            by_spelling.setdefault(label.casefold(), label)
    labels = list(by_spelling.values())
    if len(labels) > MOST_REASONS:
        raise ValidationError(f"That is {len(labels):,} reasons, and the limit is {MOST_REASONS}.")
    return [] if labels == list(_LABELS.values()) else labels


def sort_given(study: Study, given: Iterable[str]) -> tuple[list[str], list[str]]:
    """The stored forms of those that a vote may have, and of the others.

    The usual ones are always taken, since a released client knows no others.
    """
    own = {label.casefold(): label for label in study.reasons}
    taken = []
    unknown = []
    for reason in map(stored_form, given):
        if is_usual(reason):
            taken.append(reason)
        elif reason.casefold() in own:
            taken.append(own[reason.casefold()])
        else:
            unknown.append(reason)
    return list(dict.fromkeys(taken)), unknown


def imported_reasons(given: Iterable[str], *, keeps_own: bool) -> list[str]:
    """Set `keeps_own` for Palate's exports. Another tool's column may hold comments, which fewer may read."""
    kept = []
    for reason in map(stored_form, given):
        could_be_own = 0 < len(reason) <= MAX_CHARACTERS and _is_text(reason)
        if is_usual(reason) or (keeps_own and could_be_own):
            kept.append(reason)
    return list(dict.fromkeys(kept))[:MOST_IN_A_VOTE]


def _is_text(label: str) -> bool:
    return not any(unicodedata.category(character) in ("Cc", "Cs") for character in label)
