"""Conversations, as chat templates take them."""

from collections.abc import Sequence
from dataclasses import dataclass

Messages = Sequence[dict[str, str]]


@dataclass(frozen=True)
class Pair:
    """Two conversations that begin alike. Each ends with the answer that was judged."""

    prompt: str
    chosen: Messages
    rejected: Messages
