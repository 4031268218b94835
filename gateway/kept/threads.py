"""Recognising the requests of one conversation, which the chat API does not name.

A message is marked by the person's words in it and in their message before it. The system message may hold the time,
answers change when they are regenerated, and a client may drop a long conversation's start, so none of those counts.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

from gateway.kept.chores import is_small_talk
from gateway.kept.reading import MOST_MESSAGES, other_parts, text_of
from gateway.kept.wrappers import unwrap


def marks_of(messages: Sequence[Any]) -> list[str]:
    """One for each of the person's messages that asks something, the oldest first."""
    marks = []
    before = ""
    previous_role = None
    for message in messages[-MOST_MESSAGES:]:
        role = message.get("role") if isinstance(message, dict) else None
        if role == "user" and previous_role != "tool" and (asked := _digest_of(message)):
            marks.append(_digest(before + asked))
            before = asked
        previous_role = role
    return marks


def _digest_of(message: dict[str, Any]) -> str:
    _, words = unwrap(text_of(message))
    addresses = [_address_of(part) for part in other_parts(message)]
    if not addresses and is_small_talk(words):
        return ""
    return _digest("\0".join([words, *addresses]))


def _address_of(part: Any) -> str:
    picture = part.get("image_url") if isinstance(part, dict) else None
    address = picture.get("url") if isinstance(picture, dict) else picture
    return address if isinstance(address, str) else ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
