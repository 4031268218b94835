"""The time of a vote, however it was written. Times without a zone are taken as UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from itertools import product
from typing import Any

from exchange.readers.cells.values import cell_text
from exchange.readers.problems import BadValue

_NUMERIC = re.compile(r"(\d{1,4})([./-])(\d{1,2})\2(\d{1,4})(?!\d),?\s*(.*)")
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%Y", "%d-%b-%y", "%a %d %b %Y")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_ZONE = re.compile(r"(?:UTC|GMT)(?:([-+])(\d\d?)(?::?(\d\d))?)?$")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def day_comes_first(cells: Iterable[Any]) -> bool | None:
    """Whether a column writes 01/02/2024 for 1 February. None if nothing in it tells."""
    matches = [_NUMERIC.match(cell_text(cell).strip()) for cell in cells]
    found = [match for match in matches if match and len(match[1]) < 3]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in found)
    month_first = any(int(match[3]) > 12 for match in found)
    return day_first if day_first != month_first else None


def to_time(cell: Any, day_first: bool | None) -> datetime | None:
    text = (cell.isoformat() if isinstance(cell, date) else cell_text(cell)).strip()
    if not text:
        return None
    try:
        moment = _parse(text, day_first)
        return moment.astimezone(UTC) if moment.tzinfo else datetime.combine(moment, moment.time(), UTC)
    except BadValue:
        raise
    except (ValueError, OverflowError, OSError):
        raise BadValue("the time is not understood, so it is left out. Write it as 2025-01-31 14:30.") from None


def as_in_keys(cell: Any, moment: datetime) -> datetime:
    """Release 0.1 took 99 for 2099, and the keys of stored votes are made so."""
    match = _NUMERIC.match(cell_text(cell).strip())
    if match and len(match[1]) < 4 and len(match[4]) == 2 and _century(match[4]) == "19":
        return moment.replace(year=moment.year + 100)
    return moment


def _parse(text: str, day_first: bool | None) -> datetime:
    if len(text) != 8 and text.replace(".", "", 1).isdecimal():
        return _from_number(float(text))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if zone := _ZONE.search(text):  # Such as the "GMT+1" of Google Forms.
        ahead = timedelta(hours=int(zone[2] or 0), minutes=int(zone[3] or 0))
        if zone[1] == "-":
            ahead = -ahead
        return _parse_written(text[: zone.start()], day_first) - ahead
    return _parse_written(text, day_first)


def _parse_written(text: str, day_first: bool | None) -> datetime:
    text = " ".join(text.split())
    match = _NUMERIC.fullmatch(text)
    if not match:
        return _try_formats(text.replace(",", ""), _NAMED_MONTHS)
    first, _, second, third, clock = match.groups()
    if len(first) == 4:
        year, month, day = first, second, third
    elif day_first is None and int(first) != int(second) and max(int(first), int(second)) <= 12:
        raise BadValue("the date could have its day or its month first, so it is left out. Write it as 2025-01-31.")
    else:
        day, month = (first, second) if day_first or int(first) > 12 else (second, first)
        year = third if len(third) == 4 else _century(third) + third
    text = f"{year}-{month:0>2}-{day:0>2} {clock}".strip()
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    return _try_formats(text, ("%Y-%m-%d",))


def _century(year: str) -> str:
    """As POSIX has it, and so as for the dates whose month is named."""
    return "19" if int(year) >= 69 else "20"


def _try_formats(text: str, days: tuple[str, ...]) -> datetime:
    for day, clock in product(days, _CLOCKS):
        with suppress(ValueError):
            return datetime.strptime(text, day + clock)
    raise ValueError(text)


def _from_number(number: float) -> datetime:
    if 30_000 < number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if number < 1e8:  # A duration or a counter, not a date.
        raise ValueError(number)
    while number > 1e11:  # Milliseconds, microseconds or nanoseconds.
        if number > 1e20:
            raise ValueError(number)
        number /= 1000
    return datetime.fromtimestamp(number, UTC)
