"""A markdown-it plugin for headings, quotes and paragraphs that does not take an operator for markup."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote, heading, hr, lheading
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, newline
from markdown_it.token import Token

from studies.markdown.lines import line_at
from studies.markdown.unfenced import is_hash_comment

TOP_HEADING = 3
MIN_UNDERLINE = 3
STARS_IN_A_RULE = 3

_NO_QUOTE = re.compile(r">=|>>>(?: |$)|>+$|> ?[-$€£]?\d(?!\d*[.)] )|> ?[:_.^] ?[(<]")
_NO_HEADING = re.compile(r"#[# ]*$|# of ")
_STARS = re.compile(r"\*[* ]*")
_INDENTATION = re.compile(r"\n( {2,}| ?\t[ \t]*)")


def blocks_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.at("blockquote", _read_quote, {"alt": ["paragraph", "blockquote", "list"]})
    parser.block.ruler.at("heading", _read_heading, {"alt": ["paragraph", "blockquote"]})
    parser.block.ruler.at("hr", _read_rule, {"alt": ["paragraph", "blockquote", "list"]})
    parser.block.ruler.at("lheading", _read_underlined_heading)
    parser.inline.ruler.at("newline", _read_newline)
    parser.core.ruler.push("lower_headings", _lower_headings)
    parser.add_render_rule("indentation", _render_indentation)


def _read_quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`> 5 years` is a comparison, and `>>>` is Python's prompt."""
    if not blockquote(state, start, end, True):
        return False
    return not _NO_QUOTE.match(line_at(state, start)) and blockquote(state, start, end, silent)


def _read_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not heading(state, start, end, True) or _NO_HEADING.match(line_at(state, start)):
        return False
    return not is_hash_comment(state, start, end) and heading(state, start, end, silent)


def _read_rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Only three stars on their own make a rule. Other rows of them are drawings, ratings or schedules."""
    if not hr(state, start, end, True):
        return False
    text = line_at(state, start)
    if text.startswith("*"):
        neighbours = [line_at(state, line) for line in (start - 1, start + 1) if 0 <= line < end]
        if text.count("*") > STARS_IN_A_RULE or any(map(_STARS.fullmatch, neighbours)):
            return False
    return hr(state, start, end, silent)


def _read_underlined_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Only one line can be underlined, and a lone `=` or `-` below it is an operator."""
    if start + 1 >= end or len(line_at(state, start + 1)) < MIN_UNDERLINE:
        return False
    outer = state.parentType
    is_heading = lheading(state, start, start + 2, silent)
    state.parentType = outer
    return is_heading


def _read_newline(state: StateInline, silent: bool) -> bool:
    """Keep the indentation of a paragraph's later lines, which may be verse or unfenced code."""
    indentation = _INDENTATION.match(state.src, state.pos, state.posMax)
    if not newline(state, silent):
        return False
    if indentation and not silent:
        state.push("indentation", "span", 0).content = indentation[1]
    return True


def _render_indentation(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    return f'<span class="indent">{tokens[index].content}</span>'


def _lower_headings(state: StateCore) -> None:
    """Put headings below the page's own."""
    levels = sorted({token.tag for token in state.tokens if token.type == "heading_open"})
    for token in state.tokens:
        if token.type == "heading_open":
            token.attrSet("class", f"size-{token.tag}")
        if token.tag in levels:
            level = TOP_HEADING + levels.index(token.tag)
            token.tag = f"h{min(6, level)}"
