"""Count how an answer or a prompt is written, apart from what it says."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from providers.tools import ToolCall

PROMPT_STYLE_FEATURES = ("length", "question", "politeness", "code", "lists", "paragraphs", "first person", "figures")

CHARACTERS_A_WORD = 6  # In English, with the space.

# Chinese, Japanese and Korean need about a third of the characters that English does to say the same.
_DENSE_WEIGHT = 3
_DENSE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_FENCE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)?(`{3,}+(?=[^`]*+$)|~{3,}+)(.*)")
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]++\S|^ {0,3}={3,}+[ \t]*+$", re.MULTILINE)
_LIST_ITEM = re.compile(r"^[ \t>]*+(?:[-*+•]|\d{1,9}[.)])[ \t]++(?![-*] [-*])\S", re.MULTILINE)
_BOLD = re.compile(r"\*\*[^\s*][^*\n]*+(?<!\s)\*\*|(?<!\w)__[^\s_][^_\n]*+(?<!\s)__(?!\w)")
_INLINE_CODE = re.compile(r"`[^`\n]++`")
_POLITE = re.compile(
    r"\b(?:please|thanks?|kindly|[cw]ould you|bitte|danke|merci|s'il vous plaît|por favor|gracias)\b"
    r"|请|請|谢谢|ください|お願い",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e|[Oo]ur)\b|我|私")
_FIGURE = re.compile(r"\d+")


class Style(NamedTuple):
    """An answer's length in characters, and its numbers of headings, list items, bold spans and code blocks."""

    length: int
    headings: int
    lists: int
    bold: int
    code: int


def measure_style(text: str) -> Style:
    """Measure Markdown text. Markup inside code is not counted."""
    prose, blocks = _without_code(text)
    return Style(
        length=measure_length(text),
        headings=len(_HEADING.findall(prose)) if "#" in prose or "===" in prose else 0,
        lists=sum(map(bool, map(_LIST_ITEM.match, prose.splitlines()))),
        bold=len(_BOLD.findall(prose)) if "**" in prose or "__" in prose else 0,
        code=blocks,
    )


def length_of_calls(calls: Iterable[ToolCall]) -> int:
    return sum(measure_length(call.spelled_out) for call in calls)


def measure_prompt_style(text: str) -> tuple[float, ...]:
    """Describe a prompt by one number for each of `PROMPT_STYLE_FEATURES`. The numbers are not standardised."""
    style = measure_style(text)
    prose, _ = _without_code(text)
    return (
        math.log1p(style.length),
        float(any(mark in prose for mark in "?？؟")),
        float(bool(_POLITE.search(prose))),
        float(bool(style.code or _INLINE_CODE.search(text))),
        float(style.lists > 0),
        math.log1p(sum(bool(part.strip()) for part in prose.split("\n\n"))),
        float(bool(_FIRST_PERSON.search(prose))),
        math.log1p(len(_FIGURE.findall(prose))),
    )


def measure_length(text: str) -> int:
    """In characters, or as many as English would need."""
    dense = 0 if text.isascii() else sum(map(len, _DENSE.findall(text)))
    return len(text.strip()) + (_DENSE_WEIGHT - 1) * dense


def _without_code(text: str) -> tuple[str, int]:
    """Return the text outside code, and the number of fenced blocks. An unclosed block runs to the end."""
    if "`" not in text and "~~~" not in text:
        return text, 0
    prose = []
    blocks = 0
    opening = ""
    for line in text.splitlines():
        fence = _FENCE.match(line)
        if opening:
            if fence and fence[1].startswith(opening) and not fence[2].strip():
                opening = ""
        elif fence:
            opening = fence[1]
            blocks += 1
        else:
            prose.append(line)
    return _INLINE_CODE.sub("code", "\n".join(prose)), blocks
