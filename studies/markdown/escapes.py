"""A markdown-it plugin that drops a backslash only where it plainly guards a sign against being read as markup."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

LOOK_AROUND_CHARS = 200

_GUARDED_SIGNS = "*_[]$`#~"
_GUARDED_LINE_START = re.compile(r" *(?:\\[-+>]|\d+\\[.)])\s")
_OTHER_BACKSLASH = re.compile(r"\\[\w\\.](?<!_)")
_PATTERN = re.compile(r"""^["'/(]?\^|[^\\]\][*+]|\.[*+]|\(\?|^'\\""")
_TALK_OF_ESCAPES = re.compile(r"escap(?:e|ing)|backslash|regex|regular expression|\bgrep\b|LaTeX", re.IGNORECASE)
_PATH_START = re.compile(r"(?<![A-Za-z])[A-Za-z]:\\|\\\\\w|[%.~]\\[\w.]")


def escapes_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.at("escape", _read_backslash)


def _read_backslash(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "\\":
        return False
    sign = state.src[state.pos + 1 : min(state.pos + 2, state.posMax)]
    if sign and _is_guard(state.src, state.pos):
        shown = sign
        state.pos += 2
    else:
        shown = "\\\\" if sign == "\\" else "\\"
        state.pos += len(shown)
    if not silent:
        state.push("text", "", 0).content = shown
    return True


def _is_guard(text: str, position: int) -> bool:
    line_before = text[max(0, position - LOOK_AROUND_CHARS) : position].rpartition("\n")[2]
    line_after = text[position : position + LOOK_AROUND_CHARS].partition("\n")[0]
    sign = text[position + 1]
    if sign not in _GUARDED_SIGNS:
        marker = _GUARDED_LINE_START.match(line_before + line_after)
        return marker is not None and marker.end() > len(line_before)
    word_before = line_before.rpartition(" ")[2]
    word_after = line_after.partition(" ")[0]
    if sign == "[" and word_before and r"\]" not in line_after:
        return False  # A folder whose name is masked.
    if _OTHER_BACKSLASH.search(word_before + word_after):
        return False  # A path, a pattern or LaTeX.
    if _PATTERN.search(word_before + word_after) or _TALK_OF_ESCAPES.search(line_before + line_after):
        return False  # The backslash is the point.
    if word_before and _PATH_START.search(line_before + word_after):
        return False  # A path with spaces in it.
    return not word_before.endswith(("¯", "/"))  # A drawing, such as a shrug.
