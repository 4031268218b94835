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

from studies.markdown.formulas import MAX_FORMULA_CHARS, Formula, fits_double_dollars, formula_at
from studies.markdown.limits import check_deadline

MAX_FORMULA_LINES = 60

_ENVIRONMENT = r"\\begin\{(?P<name>(?:equation|align|gather|multline)\*?)\}"
_BLOCK_OPENING = re.compile(rf"\$\$(?!\$)|\\\[|{_ENVIRONMENT}")
_BLOCK_CLOSINGS = {"$$": "$$", r"\[": r"\]"}
_MACRO = re.compile(r"\\(?:(?:re)?newcommand|providecommand|[gex]?def|let)(?![A-Za-z])")
_HIDES_TEXT = re.compile(r"\\(?:[hv]?phantom|eqref)")
_WORDS_IN_PLACE = re.compile(r"\\(?:text|mbox|operatorname)[a-z]*\s*\{[^{}]*\}|\\[A-Za-z]+")
_SENTENCE = re.compile(r"[^\W\d_]{3}[,.]? +[^\W\d_]{2,}+[,.]? +[^\W\d_]{2}")
_BARE_SET = re.compile(r"(^|= ?)\{([^{}]+,[^{}]+)\}")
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
    formula = formula_at(state.src, state.pos, state.posMax)
    if not formula:
        return False
    if not silent:
        state.push("maths", "math", 0).meta = {"formula": formula}
    state.pos += len(formula.source)
    return True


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
    latex = source if opening["name"] else source[2:-2]
    if opening[0] == "$$" and not fits_double_dollars(latex):
        return False
    if not silent:
        state.push("maths", "math", 0).meta = {"formula": Formula(source, latex, is_display=True)}
        state.line = last + 1
    return True


def _render(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    check_deadline(env)
    formula = tokens[index].meta["formula"]
    attributes = renderer.renderAttrs(tokens[index])
    mathml = _convert(formula.latex, display=formula.is_display)
    if mathml is None:
        return f'<span class="maths-source"{attributes}>{escape(formula.source)}</span>'
    if formula.is_display:
        return f'<span class="maths-display" tabindex="0"{attributes}>{mathml}</span>'
    return f'<span class="maths-inline"{attributes}>{mathml}</span>'


def _convert(latex: str, *, display: bool) -> str | None:
    """None for a formula that is better shown as its source."""
    # A macro that doubles its argument would grow without bound.
    if len(latex) > MAX_FORMULA_CHARS or _MACRO.search(latex):
        return None
    # Maths has no spaces, so the words of a sentence would run together.
    if _HIDES_TEXT.search(latex) or _SENTENCE.search(_WORDS_IN_PLACE.sub("+", latex)):
        return None
    try:
        mathml = _CONVERTER.convert_with_local_state(_as_meant(latex), displaystyle=display)
    except LatexError:
        return None
    return _STYLED.sub(_style_as_classes, mathml)


def _as_meant(latex: str) -> str:
    """Mend what LaTeX would hide: all after the % of "20% of x", the braces of "= {1, 2}", a line break."""
    latex = _BARE_SIGN.sub(r"\\", latex)
    latex = _BARE_SET.sub(r"\1\\{\2\\}", latex)
    if "\\\\" in latex and r"\begin" not in latex and r"\substack" not in latex:
        return rf"\begin{{gathered}}{latex}\end{{gathered}}"
    return latex


def _style_as_classes(match: re.Match[str]) -> str:
    tag, attributes, styles = match.groups()
    classes = " ".join(name for style, name in _STYLE_CLASSES.items() if style in styles)
    return f'<{tag}{attributes} class="{classes}"' if classes else f"<{tag}{attributes}"
