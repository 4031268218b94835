"""A cell's value as text. Numbers keep their full precision, and whatever of their format changes the meaning."""

import re
import unicodedata
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from openpyxl.utils.escape import unescape

_LITERAL = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|\\(.)|[_*].')
_SECTION = re.compile(r'((?:"[^"]*"|\\.|[^;])*+);')
_CONDITION = re.compile(r"\[[<>=]")
_LABEL = re.compile(r'(?:"[^"]*"|\\.)++(?=[0#])')  # What stands before the digits, as in INV-0012.


def cell_text(value: object, number_format: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():
            return _number(value, number_format)
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
        case datetime():
            return f"{value.date().isoformat()} {_clock(value.time())}"
        case date():
            return value.isoformat()
        case time():
            return _clock(value)
        case timedelta():
            return _duration(value)
    return unescape(str(value))


def _clock(moment: time) -> str:
    if moment.microsecond:
        return moment.isoformat("milliseconds")
    return moment.isoformat("seconds" if moment.second else "minutes")


def _duration(span: timedelta) -> str:
    minutes, seconds = divmod(round(abs(span.total_seconds())), 60)
    hours, minutes = divmod(minutes, 60)
    sign = "-" if span < timedelta(0) else ""
    return f"{sign}{hours}:{minutes:02}:{seconds:02}"


def _number(value: float, number_format: str) -> str:
    section = _section_for(value, number_format)
    pattern = _LITERAL.sub("", section)
    number = Decimal(value) if isinstance(value, int) else Decimal(f"{value:.15g}")  # Excel keeps 15 digits.
    if "%" in pattern:
        return f"{_digits(number * 100)}%"
    text = _digits(number)
    if re.fullmatch(r"0[0 -]+", pattern) and text.isdigit():  # A postcode or an account number.
        text = text.zfill(pattern.count("0"))
    label = _LABEL.match(section)
    if label and not _currency(_literals(label[0])):
        rest = section[label.end() :]
        return f"{_literals(label[0]).lstrip(' (-+')}{text} {_unit(rest, pattern)}".strip()
    unit = _unit(section, pattern) or _currency(_literals(number_format) + _LITERAL.sub("", number_format))[:1]
    return f"{text} {unit}".rstrip()


def _section_for(value: float, number_format: str) -> str:
    """A format has one for positive numbers, and may have others for negative ones and for zero."""
    if _CONDITION.search(number_format):  # Its sections are for other ranges, so none is sure to apply.
        return ""
    sections = _SECTION.findall(f"{number_format};") or [""]
    place = 1 if value < 0 else 2 if value == 0 else 0
    return sections[place] if place < len(sections) else sections[0]


def _literals(number_format: str) -> str:
    return "".join("".join(groups) for groups in _LITERAL.findall(number_format))


def _digits(number: Decimal) -> str:
    return f"{number.normalize():f}" if abs(number.adjusted()) < 20 else f"{number:g}"


def _unit(number_format: str, pattern: str) -> str:
    """Such as € or kg."""
    literals = _literals(number_format)
    is_scaled = re.search(r"[0#],+(?![0#,])", pattern)  # Its "k" or "m" would be false beside the whole number.
    if is_scaled:
        return _currency(literals + pattern)
    return (_currency(pattern) + literals).strip(" ()-+")


def _currency(text: str) -> str:
    return "".join(character for character in text if unicodedata.category(character) == "Sc")
