"""One cell to one value: text, a name, a number, a list of turns."""

import json
import math
import re
import unicodedata
from datetime import date, time, timedelta
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.escaping import listed_turns
from exchange.readers.table import BadValue, is_blank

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


def to_text(cell: Any) -> str:
    text = cell_text(cell)
    if len(text) > limits.CELL_CHARS:
        raise BadValue(f"a text is longer than the limit of {limits.CELL_CHARS:,} characters.")
    return storable(text)


def to_name(cell: Any, what: str) -> str:
    if isinstance(cell, list | dict) and cell:
        raise BadValue(f"the {what} should be one name, but is {quote(cell)}.")
    name = " ".join(to_text(None if cell in ([], {}) else cell).split())
    if not name.isascii():
        name = unicodedata.normalize("NFC", name.translate(_INVISIBLE)).strip()
    if len(name) > limits.NAME_CHARS:
        raise BadValue(f"the {what} {quote(name)} is longer than the limit of {limits.NAME_CHARS} characters.")
    return name


def to_id(cell: Any) -> str:
    # A column of whole numbers with gaps comes out of pandas as 81.0.
    return re.sub(r"^(\d+)\.0$", r"\1", to_name(cell, "prompt id"))


def to_number(cell: Any, *, decimal_comma: bool = False) -> float | None:
    text = re.sub(r"[\s$€£]", "", unicodedata.normalize("NFKC", cell_text(cell))).replace("−", "-").lower()
    if text in _NO_NUMBER:
        return None
    if isinstance(cell, str):
        if _GROUPED.fullmatch(text) and not (decimal_comma and "." not in text):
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


def is_number(cell: Any) -> bool:
    try:
        to_number(cell)
    except BadValue:
        return False
    return True


def to_turns(cell: Any) -> tuple[str, ...]:
    if isinstance(cell, str) and (items := listed_turns(to_text(cell))) and len(items) <= limits.TURNS:
        turns = ListedTurns(map(storable, items))
        turns.text = storable(cell)
        return turns
    if not isinstance(cell, list):
        return (to_text(cell),)
    if len(cell) > limits.TURNS:
        raise BadValue(f"more than {limits.TURNS} turns, which is the limit.")
    return tuple(to_text(item.get("content", item) if isinstance(item, dict) else item) for item in cell) or ("",)


def settle_replies(replies: tuple[str, ...], turns: tuple[str, ...]) -> tuple[str, ...]:
    """A model that was asked once and replied with a JSON list wrote one answer, not several turns."""
    if not isinstance(replies, ListedTurns):
        return replies
    wrapped = len(replies) == 1 and listed_turns(replies[0]) is not None
    if turns and not wrapped:
        asked_as_list = len(turns) > 1 or (isinstance(turns, ListedTurns) and listed_turns(turns[0]) is None)
        if len(replies) > len(turns) or not asked_as_list:
            return (replies.text,)
    return tuple(replies) if turns or wrapped else replies


def to_reasons(cell: Any) -> tuple[str, ...]:
    if is_blank(cell) or cell == "[]":
        return ()
    items = cell if isinstance(cell, list) else listed_turns(cell_text(cell)) or re.split(r"[;,|]", cell_text(cell))
    return tuple(reason for item in items if (reason := to_text(item).strip()))
