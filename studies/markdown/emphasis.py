"""A markdown-it plugin for bold, italics and strikethrough that leaves arithmetic, globs and names alone.

CommonMark pairs the stars of `2*3*4`, and refuses those of `**서버(prod)**를`. Here a mark opens at the start of a word
and closes at its end, and only a double star may do so inside the scripts that join words to their neighbours.
"""

import re
import unicodedata
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from studies.markdown.unfenced import are_pointers

MAX_OPEN_MARKS = 10

_SPECIAL_NAME = r"__(?:[a-z][a-z0-9_]{0,40}?|[A-Z][A-Z0-9_]{0,40}?)__"  # Such as __init__.
_RUN = re.compile(rf"{_SPECIAL_NAME}|\*+|_+|~+")
_MARKS = {"*", "**", "***", "_", "__", "~~"}
_TAGS = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "s"}
# From Hebrew to Thai, then Chinese, Japanese and Korean: words have no spaces, or take prefixes and endings.
_JOINING_SCRIPT = re.compile("[\u0590-\u1dff\u2e80-\ud7ff\uf900-\uffef\U00020000-\U0003ffff]")
_BEFORE_ANY_OPENING = "\"'*_~>|"
_BEFORE_BOLD_OPENING = ".,:;!?/=+"
_NEVER_STARTS_ITALICS = re.compile(r"[/,;:=\\]|\.(?!\.\.)")
_FACTOR = re.compile(r"(?<=[\d)] )\*(?:(?![^\W\d]{2})[^*]){1,40}\*")  # As in the unevenly spaced 2 *3* 4.
_NEVER_FOLLOWS_ITALICS = re.compile(r"[({\\]|\.\w")
_QUOTED_GLOB = re.compile(r"""(?<=(["']))\*[a-z0-9_.-]++\*\1""")
_TERMS = re.compile(r"(?<=\b\w )(\*\*?)\w(?: ?[-+/] ?\w)*+\1 \w\b")  # As in a *b + c* d.


@dataclass
class _Run:
    """A run of marks, and the tags that it has turned into so far."""

    unused: str
    start: int
    end: int
    closings: list[str] = field(default_factory=list)
    openings: list[str] = field(default_factory=list)


def emphasis_plugin(parser: MarkdownIt) -> None:
    parser.disable(["emphasis", "strikethrough", "balance_pairs"])
    parser.inline.ruler.before("link", "marks", _read_run)
    parser.core.ruler.after("inline", "pair_marks", _pair_all)


def _read_run(state: StateInline, silent: bool) -> bool:
    run = _RUN.match(state.src, state.pos, state.posMax)
    if not run:
        return False
    if not silent:
        token = state.push("marks" if run[0] in _MARKS else "text", "", 0)
        token.content = run[0]
        token.meta = {"run": _Run(run[0], run.start(), run.end())}
    state.pos = run.end()
    return True


def _pair_all(state: StateCore) -> None:
    for block in state.tokens:
        if block.children:
            _pair(block.children, block.content)
            block.children = [part for token in block.children for part in _as_tags(token)]


def _pair(tokens: list[Token], text: str) -> None:
    scopes: list[list[_Run]] = [[]]  # A pair stays on one side of a link's edge.
    for token in tokens:
        if token.type == "link_open":
            scopes.append([])
        elif token.type == "link_close":
            scopes.pop()
        elif token.type == "marks":
            run = token.meta["run"]
            waiting = scopes[-1]
            while run.unused and _close_nearest(waiting, run, text):
                pass
            if run.unused and not run.closings and _may_open(run, text):
                waiting.append(run)
                del waiting[:-MAX_OPEN_MARKS]


def _close_nearest(waiting: list[_Run], closing: _Run, text: str) -> bool:
    for place in reversed(range(len(waiting))):
        opening = waiting[place]
        mark = _shared_mark(opening.unused, closing.unused)
        if mark and _is_pair(mark, opening, closing, text):
            opening.unused = opening.unused.removeprefix(mark)
            closing.unused = closing.unused.removeprefix(mark)
            opening.openings.insert(0, _TAGS[mark])
            closing.closings.append(_TAGS[mark])
            del waiting[place + 1 if opening.unused else place :]
            return True
    return False


def _shared_mark(opening: str, closing: str) -> str:
    """Only three stars can be split, so that the single star of `**A* search**` stays."""
    if opening == closing:
        return opening[:2]
    if "***" in (opening, closing) and opening[0] == closing[0]:
        return min(opening, closing)
    return ""


def _may_open(run: _Run, text: str) -> bool:
    before, after = _neighbours(run, text)
    is_bold = run.unused.startswith("**")
    if after.isspace() or unicodedata.category(after) == "Pe":
        return False
    if before == after and before in "\"'":
        return False  # The sign itself, in quotes.
    if _QUOTED_GLOB.match(text, run.start) or _TERMS.match(text, run.start):
        return False
    if run.unused == "_" and unicodedata.category(before) == "Sm" and not before.isascii():
        return False  # The lower bound of a sum or an integral.
    if not is_bold and (_NEVER_STARTS_ITALICS.match(text, run.end) or _FACTOR.match(text, run.start)):
        return False
    if before.isspace() or before in _BEFORE_ANY_OPENING or unicodedata.category(before) in ("Ps", "Pi", "Pd"):
        return True
    if is_bold and _JOINING_SCRIPT.search(before + after):
        return True
    if before.isascii():
        return before in (_BEFORE_BOLD_OPENING if is_bold else ":")
    return not before.isalnum() and unicodedata.category(before) != "Pe"


def _is_pair(mark: str, opening: _Run, closing: _Run, text: str) -> bool:
    before, after = _neighbours(closing, text)
    if before.isspace() or unicodedata.category(before) == "Ps":
        return False
    inside = text[opening.end : closing.start]
    if mark.startswith("*") and are_pointers(text, opening.start, inside):
        return False
    if mark == "**":
        return _closes_bold(inside, after)
    return not (after.isalnum() or before in "/\\" or _NEVER_FOLLOWS_ITALICS.match(text, closing.end))


def _closes_bold(inside: str, after: str) -> bool:
    last = inside[-1]
    if last == "/":
        return "://" in inside  # Else it is a glob, such as **/build/**.
    if _JOINING_SCRIPT.search(last + after) or last in ":.!?":
        return True
    if after.isalpha():
        return inside.isalpha() or not last.isalnum()  # As in **N**ever, but not in x**n.
    return not after.isdigit()


def _neighbours(run: _Run, text: str) -> tuple[str, str]:
    before = text[run.start - 1] if run.start else " "
    after = text[run.end : run.end + 1] or " "
    return before, after


def _as_tags(token: Token) -> list[Token]:
    if token.type != "marks":
        return [token]
    run = token.meta["run"]
    closings = [Token(f"{tag}_close", tag, -1) for tag in run.closings]
    openings = [Token(f"{tag}_open", tag, 1) for tag in run.openings]
    return [*closings, Token("text", "", 0, content=run.unused), *openings]
