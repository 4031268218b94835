"""promptfoo writes a model's reasoning into its output, after "Thinking:"."""

import re
from typing import NamedTuple

_OPENING = "Thinking: "
_SIGNATURE = re.compile(r"\nSignature: \S*(?:\n\n|\Z)")  # Ends Anthropic's.
_REDACTED = re.compile(r"Redacted Thinking: \S+(?:\n\n|\Z)")


class Thought(NamedTuple):
    text: str
    reasoning: str = ""
    is_guess: bool = False


def take_thinking(output: str, *, is_cut_off: bool) -> Thought:
    *signed, rest = _SIGNATURE.split(_REDACTED.sub("", output))
    if signed and all(_OPENING in piece for piece in signed):
        parts = [piece.partition(_OPENING) for piece in signed]
        said = "".join(before for before, _, _ in parts)
        return Thought(said + rest, "\n\n".join(thought for _, _, thought in parts))
    if not output.startswith(_OPENING):
        return Thought(output if signed else rest)
    return _unsigned(output, is_cut_off)


def _unsigned(output: str, is_cut_off: bool) -> Thought:
    """Only an empty line follows the reasoning, which may hold others. Its own last line break makes a wider gap."""
    body = output.removeprefix(_OPENING)
    gap = "\n\n\n" if "\n\n\n" in body else "\n\n"
    reasoning, found, text = body.partition(gap)
    if not found:
        return Thought("", body) if is_cut_off else Thought(output)
    text = text.lstrip("\n")
    return Thought(text, reasoning, is_guess="\n\n" in reasoning or "\n\n" in text.rstrip())
