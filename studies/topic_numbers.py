"""A topic for which no name was found is stored under a number. That tells a reader nothing, so it is never shown."""

import re


def numbered_name(label: int) -> str:
    return f"Topic {label + 1}"


def is_numbered(name: str) -> bool:
    return re.fullmatch(r"Topic [0-9]+", name) is not None
