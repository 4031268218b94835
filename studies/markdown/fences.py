"""A markdown-it plugin for code blocks, which may hold other code blocks, as a README does."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, fence
from markdown_it.token import Token

from studies.markdown.highlighting import highlight
from studies.markdown.lines import line_at

_FENCE = re.compile(r"(?P<marks>`{3,}+|~{3,}+) *(?P<label>[^`]*)")
_MARKDOWN_LABELS = ("markdown", "md", "mdx")


def fences_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.at("fence", _read_fence, {"alt": ["paragraph", "blockquote", "list"]})
    parser.add_render_rule("fence", _render)
    parser.add_render_rule("code_block", _render)


def _read_fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not fence(state, start, end, True):
        return False
    if silent:
        return True
    opening = _FENCE.fullmatch(line_at(state, start))
    last = _balancing_line(state, opening, start, end) if opening else None
    if opening is None or last is None:
        return fence(state, start, end, False)
    token = state.push("fence", "code", 0)
    token.info = opening["label"]
    token.content = state.getLines(start + 1, last, state.sCount[start], True)
    state.line = last + 1
    return True


def _balancing_line(state: StateBlock, opening: re.Match[str], start: int, end: int) -> int | None:
    """The line that closes a block once those inside it have closed, if one does."""
    is_markdown = opening["label"].lower() in _MARKDOWN_LABELS
    depth = 1
    for line in range(start + 1, end):
        text = line_at(state, line)
        if text and state.sCount[line] < state.blkIndent:
            return None
        inner = _FENCE.fullmatch(text)
        if not inner or not inner["marks"].startswith(opening["marks"]) or state.is_code_block(line):
            continue
        opens = inner["label"] or (is_markdown and depth == 1 and _is_introduced(state, line, end))
        depth += 1 if opens else -1
        if depth == 0:
            return line
    return None


def _is_introduced(state: StateBlock, line: int, end: int) -> bool:
    """Whether a bare fence follows a colon or a gap, and has text right below it, as one that opens a block does."""
    before = line_at(state, line - 1)
    return (not before or before.endswith(":")) and line + 1 < end and not state.isEmpty(line + 1)


def _render(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    label = token.info.strip()
    code = highlight(token.content, label.partition(" ")[0], deadline=env["deadline"])
    attributes = renderer.renderAttrs(token)
    caption = f'<div class="code-label"{attributes}>{escape(label)}</div>\n' if label else ""
    return f'{caption}<pre tabindex="0"{attributes}><code>{code}</code></pre>\n'
