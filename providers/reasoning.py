"""Separate a model's answer from the reasoning that it wrote in think tags."""

import re
from dataclasses import dataclass

_TAGS = {"<think>": "</think>", "<thinking>": "</thinking>", "<thought>": "</thought>", "[THINK]": "[/THINK]"}
_OPEN = "<think>"
_CLOSE = "</think>"
_LEADING = re.compile(r"\s*(" + "|".join(map(re.escape, _TAGS)) + ")")
_MARK = re.compile(r"```|</?think>")
# A tag after a backtick, or an opening tag in the flow of a sentence, is being talked about.
_MENTION = re.compile(r"""(?<=`)</?think>|(?<=[^\n])<think>[ .,;:)'"…*]""")
_UNQUOTED_CLOSE = re.compile(r"(?<!`)</think>|(?<=```)</think>")


@dataclass(frozen=True)
class Split:
    text: str
    reasoning: str
    unopened: bool = False


def split_reasoning(raw: str, *, finished: bool = True, starts_inside: bool = False, quoted: bool = False) -> Split:
    """Split all that a model has written so far.

    Until it has `finished`, an ending that may grow into a tag is withheld. `starts_inside` says that the model is
    known to leave out the opening tag. `quoted` says that the prompt is about think tags, so that those within the
    answer are text.
    """
    if not finished:
        raw = _without_partial_tag(raw)
    thoughts: list[str] = []
    unopened = False
    if not _LEADING.match(raw):
        close = _UNQUOTED_CLOSE.search(raw)
        before_close = raw[: close.start()] if close else ""
        is_accounted_for = quoted or _OPEN in before_close
        if close and (starts_inside or not is_accounted_for):
            thoughts.append(before_close)
            raw = raw[close.end() :]
            unopened = True
        elif starts_inside and not finished:
            return Split("", raw.strip())
    raw = _take_leading_blocks(raw, thoughts)
    if not quoted:
        raw = _take_inner_blocks(raw, thoughts)
    reasoning = "\n\n".join(filter(None, map(str.strip, thoughts)))
    text = raw.lstrip("\r\n").rstrip()
    # An indent at the very start may be a code block's.
    if thoughts or not text.startswith("    "):
        text = text.lstrip()
    return Split(text, reasoning, unopened)


def _without_partial_tag(raw: str) -> str:
    start = max(raw.rfind("<"), raw.rfind("["))
    ending = raw[start:]
    tags = [*_TAGS, *_TAGS.values()]
    if start >= 0 and any(tag != ending and tag.startswith(ending) for tag in tags):
        return raw[:start]
    return raw


def _take_leading_blocks(raw: str, thoughts: list[str]) -> str:
    position = 0
    while opening := _LEADING.match(raw, position):
        close = _TAGS[opening[1]]
        end = raw.find(close, opening.end())
        if end < 0:
            thoughts.append(raw[opening.end() :])
            return ""
        thoughts.append(raw[opening.end() : end])
        position = end + len(close)
    return raw[position:]


def _take_inner_blocks(raw: str, thoughts: list[str]) -> str:
    """Some models go back to thinking in the middle of an answer, or close their thoughts twice."""
    kept: list[str] = []
    position = 0
    fenced = False
    inside = False
    mentioned = False
    for mark in _MARK.finditer(raw):
        if inside:
            if mark[0] == _CLOSE:
                thoughts.append(raw[position : mark.start()])
                position = mark.end()
                inside = False
        elif mark[0] == "```":
            fenced = not fenced
        elif fenced or _MENTION.match(raw, mark.start()):
            mentioned = True
        elif mark[0] == _OPEN or not mentioned:
            kept.append(raw[position : mark.start()])
            position = mark.end()
            inside = mark[0] == _OPEN
    if inside:
        thoughts.append(raw[position:])
    else:
        kept.append(raw[position:])
    return "".join(kept)
