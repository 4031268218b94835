"""Plain rules that judge a preference. Training cannot import them, so they check the reward models from outside."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

_WORD = re.compile(r"[a-z]+")
_SYLLABLE = re.compile(r"[aeiouy]+")
_SILENT_E = re.compile(r"(?<=[^aeiouyl])e$")


@dataclass(frozen=True)
class Written:
    text: str
    is_cut: bool  # At the token cap.


def _longer(one: Written, other: Written) -> float:
    """An answer that was cut would have gone on, and nobody knows how far."""
    if one.is_cut or other.is_cut:
        return one.is_cut - other.is_cut
    return len(one.text) - len(other.text)


def _harder(one: Written, other: Written) -> float:
    ours = syllables_per_word(one.text)
    theirs = syllables_per_word(other.text)
    return 0 if ours is None or theirs is None else ours - theirs


def syllables_per_word(text: str) -> float | None:
    """For English, by runs of vowels. None if it has no word."""
    counts = [len(_SYLLABLE.findall(_SILENT_E.sub("", word))) or 1 for word in _WORD.findall(text.lower())]
    return fmean(counts) if counts else None


# Each is above zero if the first answer follows the preference better. Tone has no rule.
RULES: dict[str, Callable[[Written, Written], float]] = {
    "thorough": _longer,
    "concise": lambda one, other: _longer(other, one),
    "specialist": _harder,
    "simple": lambda one, other: _harder(other, one),
}
