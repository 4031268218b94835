"""Which way a text runs. A browser's `dir="auto"` goes by the first letter; this goes by most of the words."""

import re
from typing import Literal

Direction = Literal["ltr", "rtl"]

# A passage turns against the text around it only when it is plainly in another language.
MIN_WORDS_TO_TURN = 3
MAJORITY_TO_TURN = 2

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]")
_LETTER = re.compile(r"[^\W\d_]")
_CODE = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|`[^`\n]*`", re.DOTALL)


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and _RIGHT_TO_LEFT.search(text) is not None


def direction_of(text: str) -> Direction:
    if not has_right_to_left(text):
        return "ltr"
    words = count_words(text)
    return "rtl" if words["rtl"] and words["rtl"] >= words["ltr"] else "ltr"


def direction_within(passage: str, around: Direction) -> Direction:
    """The direction of a paragraph, item or line of a text that runs the way of `around`."""
    words = count_words(passage)
    other: Direction = "ltr" if around == "rtl" else "rtl"
    needed = max(MIN_WORDS_TO_TURN, MAJORITY_TO_TURN * words[around] + 1)
    return other if words[other] >= needed else around


def count_words(text: str) -> dict[Direction, int]:
    """Words outside code, by the way that they run."""
    counts: dict[Direction, int] = {"ltr": 0, "rtl": 0}
    for word in _CODE.sub(" ", text).split():
        if has_right_to_left(word):
            counts["rtl"] += 1
        elif _LETTER.search(word):
            counts["ltr"] += 1
    return counts
