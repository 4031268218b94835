"""Turn the Markdown of an answer into safe HTML, styled by static/css/prose.css.

Where the standard would lose a character that the writer may have meant, the plugins show the raw markup instead.
"""

import re
from functools import lru_cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from studies.markdown.bidi import bidi_plugin
from studies.markdown.blocks import blocks_plugin
from studies.markdown.emphasis import emphasis_plugin
from studies.markdown.escapes import escapes_plugin
from studies.markdown.fences import fences_plugin
from studies.markdown.limits import Deadline, TooComplex, enforce_limits
from studies.markdown.links import links_plugin
from studies.markdown.lists import lists_plugin
from studies.markdown.maths import maths_plugin
from studies.markdown.sanitising import is_allowed_address, sanitise
from studies.markdown.tables import tables_plugin
from studies.markdown.verbatim import whole_characters

MAX_MARKDOWN_CHARS = 200_000
MAX_CPU_SECONDS = 1.0
_MAX_CACHED_CHARS = 20_000

_WITHOUT_MARKUP = re.compile(r"(?:[^\n\\`*_~$\[\]<!]++|!(?!\[))++")
_PLACEHOLDER = re.compile(r"(?<!\w)\[[a-z]+\]")  # An address with a masked name in it leads nowhere.
_PLUGINS = (
    maths_plugin,
    escapes_plugin,
    emphasis_plugin,
    links_plugin,
    tables_plugin,
    fences_plugin,
    lists_plugin,
    blocks_plugin,
    bidi_plugin,
)


def render_markdown(text: str) -> str:
    """Return HTML to put inside an element of class `prose`. Text past the limits is shown as plain text."""
    return _render_cached(text) if len(text) <= _MAX_CACHED_CHARS else render_uncached(text)


def render_uncached(text: str) -> str:
    text = whole_characters(text)
    if len(text) > MAX_MARKDOWN_CHARS:
        return _as_plain_text(text)
    try:
        html = _PARSER.render(text, {"deadline": Deadline(MAX_CPU_SECONDS)})
    except TooComplex:
        return _as_plain_text(text)
    return sanitise(html)


_render_cached = lru_cache(maxsize=512)(render_uncached)


def _as_plain_text(text: str) -> str:
    return f'<p class="plain-text">{escape(text)}</p>'


def _read_text(state: StateInline, silent: bool) -> bool:
    """Faster than the standard rule, which also stops at hyphens, colons and other signs that start nothing here."""
    text = _WITHOUT_MARKUP.match(state.src, state.pos, state.posMax)
    if not text:
        return False
    if not silent:
        state.pending += text[0]
    state.pos = text.end()
    return True


class _Parser(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("js-default", {"breaks": True, "html": False})
        self.disable("entity")  # An answer that says "write &lt; for <" must not read "write < for <".
        self.inline.ruler.at("text", _read_text)
        self.block.ruler.before("table", "limits", enforce_limits, {"alt": ["paragraph", "blockquote", "list"]})
        self.inline.ruler.after("text", "limits", enforce_limits)
        for plugin in _PLUGINS:
            self.use(plugin)

    def validateLink(self, url: str) -> bool:
        return is_allowed_address(url)

    def normalizeLink(self, url: str) -> str:
        return "" if _PLACEHOLDER.search(url) else super().normalizeLink(url)

    def normalizeLinkText(self, link: str) -> str:
        return link


_PARSER = _Parser()
_PARSER.render("*Rules* compile on first use, which is not safe in threads.", {"deadline": Deadline(float("inf"))})
