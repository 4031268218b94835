"""Colour code with Pygments, by CSS classes alone."""

import re
from functools import cache
from html import escape

from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String

from studies.markdown.limits import Deadline

# Some lexers' patterns backtrack badly and cannot be interrupted, so unusual code and languages stay uncoloured.
MAX_CODE_CHARS = 10_000
MAX_LINE_CHARS = 400
_BLANK_RUN = re.compile(r"\s{120}")
_LANGUAGES = {
    "bash", "c", "cpp", "csharp", "css", "diff", "docker", "go", "html", "ini", "java", "javascript", "json", "jsx",
    "kotlin", "php", "postgresql", "powershell", "python", "ruby", "rust", "splus", "sql", "swift", "toml", "tsx",
    "typescript", "xml", "yaml",
}  # fmt: skip
_CLASSES = (
    (Comment, "comment"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (String, "string"),
    (Number, "number"),
    (Name.Function, "name"),
    (Name.Class, "name"),
    (Name.Decorator, "name"),
    (Name.Tag, "name"),
    (Name.Builtin, "number"),
    (Name.Attribute, "number"),
    (Generic.Inserted, "inserted"),
    (Generic.Deleted, "deleted"),
)


def highlight(code: str, language: str, *, deadline: Deadline) -> str:
    """Return code as HTML: coloured if that is done before `deadline`, else only escaped."""
    name = _lexer_names().get(language.lower())
    if name is None or deadline.has_passed() or not _is_ordinary(code):
        return escape(code)
    parts = []
    for kind, text in _lexer(name).get_tokens(code):
        if deadline.has_passed():
            return escape(code)
        css = _css_class(kind)
        parts.append(f'<span class="code-{css}">{escape(text)}</span>' if css else escape(text))
    return "".join(parts)


def _is_ordinary(code: str) -> bool:
    return (
        len(code) <= MAX_CODE_CHARS
        and all(len(line) <= MAX_LINE_CHARS for line in code.split("\n"))
        and not _BLANK_RUN.search(code)
    )


@cache
def _lexer_names() -> dict[str, str]:
    """The lexer for each name by which a coloured language goes."""
    names = {}
    for _, aliases, _, _ in get_all_lexers(plugins=False):
        if _LANGUAGES.intersection(aliases):
            names.update(dict.fromkeys(aliases, aliases[0]))
    return names | {"yml": "yaml"}


@cache
def _lexer(name: str) -> Lexer:
    return get_lexer_by_name(name, stripnl=False, ensurenl=False, startinline=True)


@cache
def _css_class(kind: tuple[str, ...]) -> str:
    for family, css in _CLASSES:
        if kind[: len(family)] == family:
            return css
    return ""
