"""The closed list of ways to say who won. Anything else is refused, never guessed."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from exchange.readers.cells.values import cell_text, is_number, quote, to_number
from exchange.readers.problems import BadValue
from exchange.readers.records import Winner

_DEGREE = r"(?:(?:very )?much|slightly|somewhat|clearly|significantly|strongly|marginally|a (?:bit|little|lot)|far)"
_THING = r"(?:model|answer|response|output|option|assistant|completion|candidate|system|side)"


def _names(marks: str, letter: str) -> str:
    # Alone, x is also a tick or a draw, and y a yes.
    return rf"(?:the )?(?:(?:{_THING} ?)?(?:{marks})|{_THING} ?{letter})(?: {_THING}| one)?"


def _wins(this: str, other: str) -> str:
    verb = rf"(?: is| was)?(?: {_DEGREE})?"
    return (
        rf"{this}(?:{verb} (?:better(?: than {other})?|best|preferred|wins?|won)| {_DEGREE}| ?vote)?"
        rf"|(?:i )?(?:{_DEGREE} )?(?:prefer |winner )?{this}|{other}{verb} worse(?: than {this})?"
    )


_A = _names("a|1|left|first", "x")
_B = _names("b|2|right|second", "y")
_PATTERNS = {
    Winner.MODEL_A: re.compile(_wins(_A, _B) + r"|a ?>+ ?b|b ?<+ ?a|l"),
    Winner.MODEL_B: re.compile(_wins(_B, _A) + r"|b ?>+ ?a|a ?<+ ?b|r"),
    Winner.TIE: re.compile(
        r"(?:it s a |a )?(?:tie|tied|draw)(?: ?vote| inconsistent| both ?good)?|a ?= ?b|b ?= ?a|="
        r"|(?:(?:both|they)(?: are| re)? )?(?:about |roughly )?(?:the )?(?:equal|same|equally good|similar)"
        r"|both(?: are)?(?: ?good)?|even|neutral|neither is better|no (?:preference|difference)"
    ),
    Winner.BOTH_BAD: re.compile(
        r"(?:tie )?both ?(?:are )?(?:equally )?bad(?: ?vote)?|equally bad|neither(?: is good)?"
    ),
}
_SCALE_POINT = re.compile(r"[-+−]?\d ?[-–:.)=] ?(?=[a-z]+ [a-z]|tie|equal)")  # As in "1 - A is much better".
_VOTE_EVENT = re.compile(r"(?:left|right|tie|bothbad_?)vote", re.I)
_NO_VOTE = {"", "skip", "skipped", "n/a", "not sure", "unsure", "share"}
_TRUE = {"1", "1.0", "true", "yes", "x"}
_FALSE = {"", "0", "0.0", "false", "no"}
_OWN_LABELS = set(Winner)
# Tools disagree on what 0, -1 and 3 stand for.
_BY_NUMBER = {"1": Winner.MODEL_A, "1.0": Winner.MODEL_A, "2": Winner.MODEL_B, "2.0": Winner.MODEL_B, "1.5": Winner.TIE}


@lru_cache(maxsize=1024)
def _by_label(text: str) -> Winner | None:
    if len(text) > 80:
        return None
    if re.fullmatch(r"[-+−]?[\d.,]+", text):
        return _BY_NUMBER.get(text)
    if point := _SCALE_POINT.match(text):
        text = text[point.end() :]
    if ("👎" in text and "bad" not in text) or text.endswith(("-", "?")):  # "A-" is no clear vote for A.
        return None
    words = " ".join(re.sub(r"[^\w<>=]|_", " ", text).split())
    return next((winner for winner, pattern in _PATTERNS.items() if pattern.fullmatch(words)), None)


def _with_sides(text: str, model_a: str, model_b: str) -> str:
    """Turn "claude is better" into "model b is better"."""
    sides = {model_a.casefold(): "model a", model_b.casefold(): "model b"}
    if text in _OWN_LABELS or not any(name and name in text for name in sides):
        return text
    longest_first = sorted(filter(None, sides), key=len, reverse=True)
    names = "|".join(map(re.escape, longest_first))
    return re.sub(rf"(?<!\S)(?:{names})(?!\S)", lambda name: sides[name[0]], text)


def to_winner(cell: Any, model_a: str, model_b: str) -> Winner | None:
    """None stands for a row without a vote. A cell may also name the winning model."""
    text = " ".join(cell_text(cell).split()).casefold()
    if text in _NO_VOTE:
        return None
    if text not in _OWN_LABELS:
        if text == model_a.casefold():
            return Winner.MODEL_A
        if text == model_b.casefold():
            return Winner.MODEL_B
    if winner := _by_label(_with_sides(text, model_a, model_b)) or _by_label(text):
        return winner
    raise BadValue(
        f"{quote(cell)} is not an outcome that Palate knows. Use model_a, model_b, tie, both_bad or the winner's name."
    )


def has_vote_events(cells: Iterable[Any]) -> bool:
    """Words such as "leftvote" mean nothing else. A log may hold mostly other events."""
    return any(isinstance(cell, str) and _VOTE_EVENT.fullmatch(cell) for cell in cells)


def is_ticked(cell: Any) -> bool:
    return cell_text(cell).strip().lower() in _TRUE or (is_number(cell) and to_number(cell) == 1)


def says_tied(cell: Any) -> bool:
    """For a column beside the winner, which holds a tick or a word such as "draw"."""
    return cell is not None and (is_ticked(cell) or _by_label(cell_text(cell).strip().casefold()) is Winner.TIE)


def from_flags(a_won: Any, b_won: Any, tied: Any) -> Winner | None:
    flags = [cell_text(cell).strip().lower() for cell in (a_won, b_won, tied)]
    if not any(flags):
        return None
    ticks = [flag in _TRUE for flag in flags]
    if not set(flags) <= _TRUE | _FALSE or sum(ticks) != 1:
        raise BadValue("exactly one of the winner columns should be 1, and the others 0.")
    return (Winner.MODEL_A, Winner.MODEL_B, Winner.TIE)[ticks.index(True)]
