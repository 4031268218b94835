"""Turn the Markdown of prompts and answers into safe HTML, styled by static/css/prose.css."""

import time
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from studies.markdown.highlighting import highlight
from studies.markdown.maths import maths_plugin

MAX_MARKDOWN_CHARS = 200_000
MAX_CPU_SECONDS = 1.0
MAX_NESTING = 40
_MAX_CACHED_CHARS = 20_000
_TOP_HEADING = 3

_HTML_TAGS = "a b blockquote br code div em h3 h4 h5 h6 hr i li ol p pre s span strong table tbody td th thead tr ul"
_MATHML_TAGS = (
    "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt mstyle "
    "msub msubsup msup mtable mtd mtext mtr munder munderover"
)
_MATHML_ATTRIBUTES = (
    "accent accentunder depth display displaystyle form height largeop linethickness lspace mathvariant maxsize "
    "minsize movablelimits notation rspace scriptlevel stretchy symmetric width"
)
_ATTRIBUTES = {
    "*": {"class"},
    "a": {"href", "title"},
    "ol": {"start"},
    "div": {"tabindex"},
    "pre": {"tabindex"},
    "span": {"tabindex"},
    **{tag: set(_MATHML_ATTRIBUTES.split()) for tag in _MATHML_TAGS.split()},
}
_CLEANER = nh3.Cleaner(
    tags={*_HTML_TAGS.split(), *_MATHML_TAGS.split()},
    attributes=_ATTRIBUTES,
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


class _TooComplex(Exception):
    """The text would take too long to parse, or is nested so deeply that the parser would drop some of it."""


def render_markdown(text: str) -> str:
    """Return HTML to put inside an element of class `prose`. Text past the limits above is shown as plain text."""
    return _render_cached(text) if len(text) <= _MAX_CACHED_CHARS else _render(text)


def _render(text: str) -> str:
    text = text.encode(errors="replace").decode()  # JSON can carry half a surrogate pair.
    if len(text) > MAX_MARKDOWN_CHARS:
        return _as_plain_text(text)
    deadline = time.thread_time() + MAX_CPU_SECONDS
    try:
        html = _PARSER.render(text, {"deadline": deadline})
    except _TooComplex:
        return _as_plain_text(text)
    return _CLEANER.clean(html)


_render_cached = lru_cache(maxsize=512)(_render)


def _as_plain_text(text: str) -> str:
    return f'<p class="plain-text">{escape(text)}</p>'


def _enforce_limits(state: StateBlock | StateInline, *_: object) -> bool:
    """A parser rule that matches nothing: it runs before the others, at every step."""
    if state.level > MAX_NESTING or time.thread_time() > state.env["deadline"]:
        raise _TooComplex
    return False


def _fit_into_page(state: StateCore) -> None:
    """Put headings below the page's own, and turn table alignment from styles into classes."""
    levels = sorted({token.tag for token in state.tokens if token.type == "heading_open"})
    for token in state.tokens:
        if token.type == "heading_open":
            token.attrSet("class", f"size-{token.tag}")
        if token.tag in levels:
            level = _TOP_HEADING + levels.index(token.tag)
            token.tag = f"h{min(6, level)}"
        style = token.attrs.pop("style", None)
        if style:
            token.attrSet("class", str(style).replace("text-align:", "align-"))


def _code(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    language = token.info.strip().partition(" ")[0]
    code = highlight(token.content, language, deadline=env["deadline"])
    return f'<pre tabindex="0"><code>{code}</code></pre>\n'


def _image(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Link to an image, since loading it would tell its host who is reading."""
    token = tokens[index]
    label = escape(f"Image: {token.content}" if token.content else "Image")
    if index and tokens[index - 1].type == "link_open":
        return label
    address = escape(str(token.attrs["src"]))
    return f'<a href="{address}">{label}</a>'


class _Parser(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("js-default", {"breaks": True, "html": False})
        # Link definitions vanish from the page, and each use repeats the address, however long.
        self.disable("reference")
        self.use(maths_plugin)
        self.block.ruler.before("table", "limits", _enforce_limits, {"alt": ["paragraph", "blockquote", "list"]})
        self.inline.ruler.before("text", "limits", _enforce_limits)
        self.core.ruler.push("fit_into_page", _fit_into_page)
        self.add_render_rule("fence", _code)
        self.add_render_rule("code_block", _code)
        self.add_render_rule("image", _image)
        self.add_render_rule("table_open", lambda *_: '<div class="table-scroll" tabindex="0"><table>\n')
        self.add_render_rule("table_close", lambda *_: "</table></div>\n")

    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))


_PARSER = _Parser()
_PARSER.render("*Rules* compile on first use, which is not safe in threads.", {"deadline": float("inf")})
