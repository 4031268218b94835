"""One cell to one value: text, a name, a number, a list of turns."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, time, timedelta
from functools import lru_cache
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.escaping import listed_turns
from exchange.readers.problems import BadValue
from exchange.readers.table import is_blank
from studies.usual_style import read_gap, write_gap

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u200e\u200f"))
_NO_NUMBER = {"", "-", "–", "—", "n/a", "na", "#n/a", "nan", "none", "null"}
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


class ListedTurns(tuple[str, ...]):
    """Turns taken from text that looks like a JSON list. The prompt decides whether that was meant."""

    text: str


def storable(text: str) -> str:
    """The text with what no database stores, NUL and lone surrogates, replaced by U+FFFD."""
    if "\0" in text:
        text = text.replace("\0", "\ufffd")
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def cell_text(cell: Any) -> str:
    """Any cell as the text that its author saw."""
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    if isinstance(cell, date | time | timedelta):
        return str(cell)
    return json.dumps(cell, ensure_ascii=False)


def shorten(cell: Any, length: int = 40) -> str:
    text = cell_text(cell)
    return storable(text if len(text) <= length else text[: length - 1] + "…")


def quote(cell: Any) -> str:
    return '"' + " ".join(shorten(cell, 60).split()) + '"'


def listed(names: Iterable[str], most: int = 5) -> str:
    ordered = sorted(names)
    first = ", ".join(map(quote, ordered[:most]))
    return f"{first} and {len(ordered) - most:,} more" if len(ordered) > most else first


def to_text(cell: Any) -> str:
    text = cell_text(cell)
    if len(text) > limits.CELL_CHARS:
        raise BadValue(f"a text is longer than the limit of {limits.CELL_CHARS:,} characters.")
    return storable(text)


def to_name(cell: Any, what: str) -> str:
    if isinstance(cell, list | dict):
        if cell:
            raise BadValue(f"the {what} should be one name, but is {quote(cell)}.")
        return ""
    name = " ".join(to_text(cell).split())
    if not name.isascii():
        name = unicodedata.normalize("NFC", name.translate(_INVISIBLE)).strip()
    if len(name) > limits.NAME_CHARS:
        raise BadValue(f"the {what} {quote(name)} is longer than the limit of {limits.NAME_CHARS} characters.")
    return name


def to_id(cell: Any) -> str:
    # A column of whole numbers with gaps comes out of pandas as 81.0.
    return re.sub(r"^(\d+)\.0$", r"\1", to_name(cell, "prompt id"))


def to_number(cell: Any, *, decimal_comma: bool = False) -> float | None:
    text = unicodedata.normalize("NFKC", cell_text(cell)).lower()
    text = re.sub(r"[\s$€£]", "", text).replace("−", "-")
    if text in _NO_NUMBER:
        return None
    if isinstance(cell, str):
        commas_may_group = "." in text or not decimal_comma
        if commas_may_group and _GROUPED.fullmatch(text):
            text = text.replace(",", "")
        elif "," in text:
            text = text.replace(".", "").replace(",", ".")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise BadValue(f"{quote(cell)} is not a number.")
    return number


@lru_cache(maxsize=256)
def to_percentile(text: str) -> int | None:
    with suppress(BadValue):
        number = to_number(text)
        if number is None:
            return None
        if number.is_integer() and 0 <= number <= 99:
            return int(number)
    raise BadValue("length_percentile is left out, because it is not a whole number from 0 to 99.")


@lru_cache(maxsize=4096)
def to_style_gap(text: str) -> str | None:
    if text.strip().casefold() in _NO_NUMBER:
        return None
    try:
        return write_gap(read_gap(text))
    except ValueError:
        raise BadValue('usual_style_gap is left out, because it is not like "length=-1.02 lists=0.31".') from None


def is_number(cell: Any) -> bool:
    try:
        to_number(cell)
    except BadValue:
        return False
    return True


def to_turns(cell: Any) -> tuple[str, ...]:
    if isinstance(cell, list):
        if len(cell) > limits.TURNS:
            raise BadValue(f"more than {limits.TURNS} turns, which is the limit.")
        return tuple(map(_turn_text, cell)) or ("",)
    text = to_text(cell)
    items = listed_turns(text) if isinstance(cell, str) else None
    if not items or len(items) > limits.TURNS:
        return (text,)
    turns = ListedTurns(map(storable, items))
    turns.text = text
    return turns


def _turn_text(item: Any) -> str:
    return to_text(item.get("content", item) if isinstance(item, dict) else item)


def settle_replies(replies: tuple[str, ...], turns: tuple[str, ...]) -> tuple[str, ...]:
    """A model that was asked once and replied with a JSON list wrote one answer, not several turns."""
    if not isinstance(replies, ListedTurns):
        return replies
    if len(replies) == 1 and listed_turns(replies[0]) is not None:  # An export wrapped it, so that it stays one.
        return tuple(replies)
    if not turns:  # It is settled once its prompt is known.
        return replies
    is_list_of_one = isinstance(turns, ListedTurns) and listed_turns(turns[0]) is None
    asked_as_list = len(turns) > 1 or is_list_of_one
    if asked_as_list and len(replies) <= len(turns):
        return tuple(replies)
    return (replies.text,)


def to_reasons(cell: Any) -> tuple[str, ...]:
    if is_blank(cell) or cell == "[]":
        return ()
    if not isinstance(cell, list):
        text = cell_text(cell)
        cell = listed_turns(text) or re.split(r"[;,|]", text)
    reasons = [to_text(item).strip() for item in cell]
    return tuple(filter(None, reasons))
