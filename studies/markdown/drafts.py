"""Showing a text that is still growing, a piece at a time, so that only its end is rendered again.

What spans two pieces may look different from the whole text, which is rendered in one go once it is finished.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from studies.markdown.direction import Direction, direction_of
from studies.markdown.rendering import render_markdown, render_uncached
from studies.markdown.verbatim import fence_after, render_as_typed

PIECE_CHARS = 4_000
_LONGEST_LEAD = PIECE_CHARS // 4

_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ :|-]+\n")
_CODE_END = "</code></pre>\n"
_CODE_START = re.compile(r'(?:<div class="code-label"[^>]*>[^<]*</div>\n)?<pre[^>]*><code>')


class Views(NamedTuple):
    """A text as HTML, in both of the ways in which it can be read."""

    formatted: str
    plain: str
    direction: Direction


class _Lead(NamedTuple):
    """What a piece needs to know of a code block or a table that began before it."""

    text: str = ""  # Its opening fence, or its header.
    fence: str = ""


class _Piece(NamedTuple):
    length: int
    formatted: str
    plain: str
    next_lead: _Lead


def render_draft(text: str) -> Views:
    """`text` must be masked as a whole beforehand: a name may lie across two pieces."""
    formatted: list[str] = []
    plain = []
    start = 0
    lead = _Lead()
    while len(text) - start > PIECE_CHARS:
        piece = _first_piece(text[start : start + PIECE_CHARS], lead)
        _append(formatted, piece.formatted, lead)
        plain.append(piece.plain)
        start += piece.length
        lead = piece.next_lead
    end = text[start:]
    _append(formatted, render_markdown(lead.text + end), lead)
    plain.append(render_as_typed(end, open_fence=lead.fence))
    return Views("".join(formatted), "".join(plain), direction_of(text[:PIECE_CHARS]))


def _append(pieces: list[str], html: str, lead: _Lead) -> None:
    """The two halves of a code block become one again."""
    opening = _CODE_START.match(html)
    if lead.fence and opening and pieces[-1].endswith(_CODE_END):
        pieces[-1] = pieces[-1].removesuffix(_CODE_END)
        html = html[opening.end() :]
    pieces.append(html)


@lru_cache(maxsize=2048)
def _first_piece(window: str, lead: _Lead) -> _Piece:
    length, next_lead = _find_cut(window, lead)
    text = window[:length]
    return _Piece(length, render_uncached(lead.text + text), render_as_typed(text, open_fence=lead.fence), next_lead)


def _find_cut(window: str, lead: _Lead) -> tuple[int, _Lead]:
    """Before the last block that begins in the window. Failing that after its last line, word or character."""
    before_block = 0
    position = 0
    previous = ""
    *whole_lines, _ = window.split("\n")
    for line in (f"{line}\n" for line in whole_lines):
        if previous.isspace() and not lead.fence and not line[0].isspace():
            before_block = position
        lead = _lead_after(line, previous, lead)
        position += len(line)
        previous = line
    if before_block:
        return before_block, _Lead()
    return position or window.rfind(" ") + 1 or len(window), lead


def _lead_after(line: str, previous: str, lead: _Lead) -> _Lead:
    fence = fence_after(line, lead.fence)
    if lead.fence:
        return lead if fence else _Lead()
    if fence:
        return _Lead(line.lstrip() if len(line) < _LONGEST_LEAD else f"{fence}\n", fence)
    if len(previous + line) < _LONGEST_LEAD and "|" in previous and _TABLE_RULE.fullmatch(line):
        return _Lead(previous + line)
    return lead if "|" in line else _Lead()
