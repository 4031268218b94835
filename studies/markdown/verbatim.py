"""Text exactly as it was typed: prompts, comments, and the plain view of an answer."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import NamedTuple

from studies.markdown.direction import Direction, count_words, direction_of, direction_within, has_right_to_left

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})")
_CODE_SPAN = re.compile(r"`[^`\n]+`")


class _Look(NamedTuple):
    direction: Direction
    is_code: bool


def render_as_typed(text: str, *, open_fence: str = "") -> str:
    """Return HTML whose text is `text`, character for character. It may stand inside a paragraph.

    `open_fence` is for a text that begins inside a code block.
    """
    text = whole_characters(text)
    if not (open_fence or "```" in text or "~~~" in text or has_right_to_left(text)):
        return _passage(text, _Look("ltr", is_code=False))
    passages = []
    for look, lines in groupby(_lines(text, open_fence), key=lambda line: line[0]):
        passage = "".join(line for _, line in lines)
        passages.append(_passage(passage, look))
    return "".join(passages)


def whole_characters(text: str) -> str:
    """JSON can carry half a surrogate pair, which no page can."""
    return text.encode(errors="replace").decode()


def fence_after(line: str, open_fence: str) -> str:
    """The marks of the code block that is open after this line, if one is."""
    fence = _FENCE.match(line)
    if not fence:
        return open_fence
    if not open_fence:
        return fence[1]
    return "" if fence[1].startswith(open_fence) else open_fence


def _lines(text: str, open_fence: str) -> Iterator[tuple[_Look, str]]:
    overall = direction_of(text)
    direction = overall
    for line in _LINE.findall(text):
        was_open = open_fence
        open_fence = fence_after(line, open_fence)
        if was_open or open_fence:
            yield _Look("ltr", is_code=True), line
        else:
            direction = _line_direction(line, overall) or direction
            yield _Look(direction, is_code=False), line


def _line_direction(line: str, overall: Direction) -> Direction | None:
    """None for a line without words, such as a closing brace, which follows the line before."""
    words = count_words(line)
    if words["rtl"] and words["ltr"]:
        return direction_within(line, overall)
    if words["rtl"]:
        return "rtl"
    return "ltr" if words["ltr"] else None


def _passage(text: str, look: _Look) -> str:
    html = escape(text)
    if look.direction == "rtl":
        html = _CODE_SPAN.sub(r'<span dir="ltr">\g<0></span>', html)
    classes = "as-typed fenced" if look.is_code else "as-typed"
    return f'<span class="{classes}" dir="{look.direction}">{html}</span>'
