"""How long a server asks to be left alone, wherever it says so."""

import datetime
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

_NUMBER = r"[0-9]{1,9}(?:\.[0-9]+)?"
_SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_AMOUNT = rf"({_NUMBER}) ?(ms|s|m|h)(?:ec(?:ond)?s?|in(?:ute)?s?|ours?)?(?![a-z])"
# Google's RetryInfo. A gateway may pass it on inside its own message, with the quotation marks escaped.
_RETRY_INFO = re.compile(rf"retry_?delay\W{{1,12}}({_NUMBER})s", re.IGNORECASE)
# Such as "Please try again in 1m30s" and "Please retry after 20 seconds".
_SENTENCE = re.compile(rf"(?:retry|try again) (?:in|after) ((?:{_AMOUNT} ?){{1,3}})", re.IGNORECASE)


def wait_in_headers(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(_NUMBER, headers.get(name, "")):
            return float(headers[name]) / per_second
    date = parsedate_tz(headers.get("retry-after", ""))
    if not date or date[0] > datetime.MAXYEAR:
        return None
    return max(0.0, mktime_tz(date) - time.time())


def wait_in_words(words: str) -> float | None:
    """`words` are an error's message and details."""
    if stated := _RETRY_INFO.search(words):
        return float(stated[1])
    if sentence := _SENTENCE.search(words):
        amounts = re.findall(_AMOUNT, sentence[1].lower())
        return sum(float(number) * _SECONDS_IN[unit] for number, unit in amounts)
    return None
