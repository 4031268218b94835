"""A markdown-it plugin for lists that keep the writer's numbers and nesting, and leave a sum's signs alone."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, list_block
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from studies.markdown.lines import line_at
from studies.markdown.unfenced import is_starred_code

MAX_HANGING_DIGITS = 2  # Longer numbers do not fit in a list's margin.

_MARKER_AT_END = re.compile(r"(?:[0-9]{1,9}[.)]|[-+*]) {1,4}$")
_BULLET = re.compile(r"[-+*] ")
_ROW_OF_STARS = re.compile(r"\*(?: ++\*)?$|\* ++\* ")
_TERM = re.compile(r"[-+*](?: ++[$€£(]*+\d(?:[\d\s.,%()^*/+=-]|[a-z]\b)*+)?")
_ENDS_A_TERM = re.compile(r"(?:^|[^\w])\d[\d.,]*+[a-z%)]?$")


def lists_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.at("list", _read_list, {"alt": ["paragraph", "blockquote"]})
    parser.block.ruler.before("table", "shallow_indentation", _accept_shallow_indentation)
    parser.core.ruler.after("block", "keep_markers", _keep_markers)


def _read_list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not list_block(state, start, end, True) or _is_sum(state, start, end):
        return False
    if _ROW_OF_STARS.match(line_at(state, start)) or is_starred_code(state, start):
        return False
    return list_block(state, start, end, silent)


def _is_sum(state: StateBlock, line: int, end: int) -> bool:
    """Whether a line such as `+ 30` stands alone or below a number, and so starts no list."""
    text = line_at(state, line)
    is_in_a_list = state.listIndent >= 0
    if is_in_a_list and (state.sCount[line] < state.blkIndent or state.tokens[-1].type != "list_item_open"):
        return False
    if not _TERM.fullmatch(text):
        return False
    if is_in_a_list or (line and _ENDS_A_TERM.search(line_at(state, line - 1))):
        return True
    following = state.skipEmptyLines(line + 1)
    return following >= end or not line_at(state, following).startswith(f"{text[0]} ")


def _accept_shallow_indentation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A rule that matches nothing. It lets an item hold lines that are indented, but by less than its own text."""
    if not state.tokens or state.tokens[-1].type != "list_item_open":
        return False
    marker = _MARKER_AT_END.search(state.src, state.bMarks[start], state.bMarks[start] + state.tShift[start])
    if not marker or state.sCount[start] != state.blkIndent:
        return False
    marker_indent = state.blkIndent - len(marker[0])
    for line in range(start + 1, end):
        if state.isEmpty(line) or state.sCount[line] >= state.blkIndent:
            continue
        if _belongs_to(marker[0].rstrip(), line_at(state, line), deeper_by=state.sCount[line] - marker_indent):
            _set_indentation(state, start, state.sCount[line])
        break
    return False


def _set_indentation(state: StateBlock, first_line: int, indentation: int) -> None:
    """Move an item's margin, which the list rule restores after it. Its first line now starts past the marker."""
    state.blkIndent = indentation
    state.sCount[first_line] = indentation
    state.bMarks[first_line] += state.tShift[first_line]
    state.tShift[first_line] = 0


def _belongs_to(marker: str, line: str, *, deeper_by: int) -> bool:
    if marker[0].isdigit():
        next_marker = f"{int(marker[:-1]) + 1}{marker[-1]}"
        if line.startswith(next_marker):
            return False
        if _BULLET.match(line):
            return deeper_by >= 1
    return deeper_by >= 2


def _keep_markers(state: StateCore) -> None:
    """A browser would count 1, 2, 3 whatever the writer did, and show a plus sign as a dot."""
    lists: list[Token] = []
    next_numbers: list[int] = []
    for token in state.tokens:
        if token.type in ("ordered_list_open", "bullet_list_open"):
            lists.append(token)
            next_numbers.append(int(token.attrs.get("start", 1)))
        elif token.type in ("ordered_list_close", "bullet_list_close"):
            lists.pop()
            next_numbers.pop()
        elif token.type == "list_item_open" and token.info:
            _keep_number(token, lists[-1], expected=next_numbers[-1])
            next_numbers[-1] = int(token.info) + 1
        elif token.type == "list_item_open" and token.markup == "+":
            token.attrSet("data-marker", "+")


def _keep_number(item: Token, its_list: Token, *, expected: int) -> None:
    number = int(item.info)
    typed = item.info + item.markup
    if number != expected:
        item.attrSet("value", number)
    if typed != f"{number}.":
        item.attrSet("data-marker", typed)
    if len(item.info) > MAX_HANGING_DIGITS:
        its_list.attrSet("class", "long-numbers")
