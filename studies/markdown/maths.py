"""A markdown-it plugin that renders LaTeX as MathML, in all the delimiters that models use."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from math_core import LatexError, LatexToMathML

MAX_FORMULA_CHARS = 3_000
MAX_FORMULA_LINES = 60

_ENVIRONMENT = r"\\begin\{(?P<name>(?:equation|align|gather|multline)\*?)\}"
_BLOCK_OPENING = re.compile(rf"\$\$|\\\[|{_ENVIRONMENT}")
_BLOCK_CLOSINGS = {"$$": "$$", r"\[": r"\]"}
_DELIMITED = re.compile(
    r"\$\$(?P<dollars>.+?)\$\$"
    r"|\\\[(?![A-Za-z]{2}[A-Za-z' ]*+\\\])(?P<brackets>.+?)\\\]"  # \[Your name\] is only escaped brackets.
    r"|\\\((?P<parentheses>.+?)\\\)"
    r"|(?<![A-Za-z0-9$])\$(?P<dollar>(?:\\.|[^$\\\n`])++)\$(?![A-Za-z0-9_{$])",
    re.DOTALL,
)
_LATEX_SIGN = re.compile(r"\\[A-Za-z]|[\^_{]|^ [A-Za-z](?: ?[=<>].*)? $")
_PRICE = re.compile(r"[\d.,]++[kKMB]?(?:[-–/+(]$|[ ,;)*]++[^\W\d]{2})|\d.*?[\u3000-\u9fff]|[),/]")
_MACRO = re.compile(r"\\(?:(?:re)?newcommand|providecommand|[gex]?def|let)(?![A-Za-z])")
_BARE_SIGN = re.compile(r"(?<!\\)(?=[%$])")
_STYLED = re.compile(r'<(\w+)([^<>]*?) style="([^"]*)"')

# The content security policy forbids inline styles, so the ones that shape a formula become classes.
_STYLE_CLASSES = {
    "text-align: left": "align-left",
    "text-align: right": "align-right",
    "padding-left: 0": "flush-left",
    "padding-right: 0": "flush-right",
    "padding-left:1em": "indented",
    "border-top": "rule-top",
    "border-bottom": "rule-bottom",
    "border-left": "rule-left",
    "border-right": "rule-right",
}
_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def maths_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("escape", "maths", _read_inline)
    parser.block.ruler.before("fence", "maths", _read_block, {"alt": ["paragraph", "blockquote", "list"]})
    parser.add_render_rule("maths", _render)


def _read_inline(state: StateInline, silent: bool) -> bool:
    end = min(state.posMax, state.pos + MAX_FORMULA_CHARS)
    match = _DELIMITED.match(state.src, state.pos, end)
    if not match or not match.lastgroup:
        return False
    if match["dollar"] and not _is_formula(match["dollar"]):
        return False
    if not silent:
        token = state.push("maths", "math", 0)
        token.content = match[match.lastgroup]
        token.meta = {"source": match[0], "display": match.lastgroup in ("dollars", "brackets")}
    state.pos = match.end()
    return True


def _is_formula(between_dollars: str) -> bool:
    """Tell `$x + 1$` from the stretch between two prices."""
    space_before = between_dollars[0].isspace()
    space_after = between_dollars[-1].isspace()
    if _LATEX_SIGN.search(between_dollars):
        return space_before or not space_after
    if space_before or space_after:
        return False
    return not _PRICE.match(between_dollars)


def _read_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Take a formula on lines of its own before a leading `-` or `=` can make it a list or a heading."""
    opening = _BLOCK_OPENING.match(state.src, state.bMarks[start] + state.tShift[start], state.eMarks[start])
    if not opening or state.is_code_block(start):
        return False
    closing = rf"\end{{{opening['name']}}}" if opening["name"] else _BLOCK_CLOSINGS[opening[0]]
    for last in range(start, min(end, start + MAX_FORMULA_LINES)):
        line_start = opening.end() if last == start else state.bMarks[last]
        line = state.src[line_start : state.eMarks[last]].rstrip()
        if closing in line or (last > start and not line):
            break
    source = state.getLines(start, last + 1, state.blkIndent, False).strip()
    on_one_line = last == start and not opening["name"]  # The inline rule takes these.
    if on_one_line or not line.endswith(closing) or line.count(closing) > 1:
        return False
    if not silent:
        token = state.push("maths", "math", 0)
        token.content = source if opening["name"] else source[2:-2]
        token.meta = {"source": source, "display": True}
        state.line = last + 1
    return True


def _render(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    mathml = _convert(token.content, display=token.meta["display"])
    if mathml is None:
        return f'<span class="maths-source">{escape(token.meta["source"])}</span>'
    if token.meta["display"]:
        return f'<span class="maths-display" tabindex="0">{mathml}</span>'
    return f'<span class="maths-inline">{mathml}</span>'


def _convert(latex: str, *, display: bool) -> str | None:
    # A macro that doubles its argument would grow without bound.
    if len(latex) > MAX_FORMULA_CHARS or _MACRO.search(latex):
        return None
    # To LaTeX a bare % starts a comment, which would hide the rest of "20% of x", and a bare $ is an error.
    escaped = _BARE_SIGN.sub(r"\\", latex)
    try:
        mathml = _CONVERTER.convert_with_local_state(escaped, displaystyle=display)
    except LatexError:
        return None
    return _STYLED.sub(_style_as_classes, mathml)


def _style_as_classes(match: re.Match[str]) -> str:
    tag, attributes, styles = match.groups()
    classes = " ".join(name for style, name in _STYLE_CLASSES.items() if style in styles)
    return f'<{tag}{attributes} class="{classes}"' if classes else f"<{tag}{attributes}"
