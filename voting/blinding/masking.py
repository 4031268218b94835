"""Put a placeholder where an answer's words would tell a voter which model wrote it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from voting.blinding.giveaways import Asked, Memory, Source, Span, find_giveaways
from voting.blinding.names.folding import settled_length
from voting.blinding.names.mentions import finder_for

PLACEHOLDER = "[hidden]"

_LONGEST_KNOWN_NAME = 32
_READ_AFTER_A_NAME = 32  # More than `cues.AFTER`, and than any one part of a version.
_EMPHASIS = re.compile(r"\*+|`+|~~|(?<![\w\\])_++|(?<![_\\])_++(?!\w)")


class Question(NamedTuple):
    """A prompt that comes with more than its messages."""

    typed: str
    enclosed: Sequence[str] = ()  # Documents and tool definitions, which a voter may never have read.


class Exchange(NamedTuple):
    """One turn of a conversation."""

    prompt: str | Question  # All that was asked up to here.
    answers: Sequence[str]


def mask_identity(text: str, *, names: Sequence[str], prompt: str, partial: bool = False) -> str:
    """Hide the names of well-known models and makers, and the contestants' `names`, unless `prompt` uses them.

    Pass `partial=True` while the answer is still arriving: its last words are then held back until it is clear
    whether they are a name.
    """
    mask = Mask(names)
    mask.hear(prompt)
    return mask.draft(text) if partial else mask.apply([text])[0]


class Mask:
    """Masks one conversation, turn by turn, and treats its sides alike. What one turn hides stays hidden later."""

    def __init__(self, names: Sequence[str]) -> None:
        self._finder = finder_for(frozenset(names))
        self._asked = Asked(Source("", self._finder))
        self._sources: dict[str, Source] = {}  # So that a long document is read once, and not for each turn.
        self._memory = Memory()

    def follow(self, exchanges: Iterable[Exchange]) -> list[Sequence[str]]:
        """The answers of each turn, masked."""
        masked: list[Sequence[str]] = []
        for prompt, answers in exchanges:
            self.hear(prompt)
            masked.append(self.apply(answers))
        return masked

    def hear(self, prompt: str | Question) -> None:
        """Once a name is hidden, a follow-up frees no name at all, or the voter could try them one by one."""
        if self._memory.has_hidden:
            return
        question = Question(prompt) if isinstance(prompt, str) else prompt
        enclosed = [self._sources.setdefault(text, Source(text, self._finder)) for text in question.enclosed]
        self._asked = Asked(Source(question.typed, self._finder), enclosed)

    def apply(self, answers: Sequence[str]) -> list[str]:
        """Mask the finished answers of one turn."""
        earlier = self._memory
        masked = []
        for text in answers:
            spans, memory = find_giveaways(text, finder=self._finder, asked=self._asked, earlier=earlier)
            masked.append(_replace(text, spans, shown=len(text)))
            self._memory |= memory
        return masked

    def draft(self, text: str) -> str:
        """As much of an unfinished answer as is sure to stay as it is."""
        lookahead = max(_LONGEST_KNOWN_NAME, self._finder.longest) + _READ_AFTER_A_NAME
        spans, _ = find_giveaways(text, finder=self._finder, asked=self._asked, earlier=self._memory)
        return _replace(text, spans, shown=settled_length(text, lookahead=lookahead))


def _replace(text: str, spans: list[Span], *, shown: int) -> str:
    """The first `shown` characters, with a placeholder for each run of overlapping spans."""
    pieces: list[str] = []
    position = 0
    for start, end in _merged(spans):
        if end > shown:
            return "".join(pieces) + text[position : min(start, shown)]
        pieces += [text[position:start], _placeholder(text, start, end)]
        position = end
    return "".join(pieces) + text[position:shown]


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            first_start, first_end = merged.pop()
            merged.append((first_start, max(end, first_end)))
        else:
            merged.append((start, end))
    return merged


def _placeholder(text: str, start: int, end: int) -> str:
    """With the marks inside "**Open**AI" or "Chat*GPT*" whose partners are outside, or the rest would turn bold."""
    counts = Counter(_EMPHASIS.findall(text, start, end))
    unpaired = [mark for mark, count in counts.items() if count % 2]
    opening = "".join(mark for mark in unpaired if text.startswith(mark, end))
    closing = "".join(mark for mark in unpaired if not text.startswith(mark, end))
    return opening + PLACEHOLDER + closing
