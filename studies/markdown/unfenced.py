"""Recognise code that a model wrote without a fence, whose signs would otherwise be read as markup."""

import re

from markdown_it.rules_block import StateBlock

from studies.markdown.lines import line_at

MAX_COMMENT_LINES = 30
MAX_STATEMENT_CHARS = 300
LOOK_BACK_CHARS = 40

_STATEMENT = re.compile(
    r"(?:def|class) \w++[(:]|(?:import [\w.]++(?:$|,| as )|from [\w.]++ import )"
    r"|[A-Za-z_][\w.\[\]]*+(?:, \w++)*+ ?[-+*/]?= ?\S"
    r"|[A-Za-z_][\w.]*+\((?:.*\);?(?: ++#.*)?)?$"
    r"|(?:if|for|while|with|try)\b.*:$"
    r"|(?:sudo|pip3?|npm|apt|apt-get|brew|git|docker|cd|export) [a-zA-Z./~-]"
)
_SCHEDULE = re.compile(r"\*(?: ++[\d*][\d*/,-]*+){3} ++[\w*]")
_TYPE = r"(?:void|char|short|int|long|float|double|bool|unsigned|[a-z]\w*_t|[A-Z]\w*)"
_ENDS_ON_TYPE = re.compile(rf"\b{_TYPE} $")
_BETWEEN_POINTERS = re.compile(rf"[a-z_]\w*+ ?(?=[,;=()\[]).*[,;(] ?(?:(?:const|struct|unsigned) )*+{_TYPE}", re.DOTALL)


def is_hash_comment(state: StateBlock, line: int, end: int) -> bool:
    """Whether a line that starts with one `#` stands right below a statement, or is the last text above one."""
    if not line_at(state, line).startswith("# "):
        return False
    if line and _is_statement(line_at(state, line - 1)):
        return True
    for following in range(line + 1, min(end, line + MAX_COMMENT_LINES)):
        text = line_at(state, following)
        if text and not text.startswith("# "):
            return _is_statement(text)
    return False


def _is_statement(text: str) -> bool:
    return _STATEMENT.match(text[:MAX_STATEMENT_CHARS]) is not None


def is_starred_code(state: StateBlock, line: int) -> bool:
    """Whether a line that starts with a star is a cron schedule, or goes on with a `/*` comment."""
    text = line_at(state, line)
    if not text.startswith("*"):
        return False
    if _SCHEDULE.match(text):
        return True
    for earlier in reversed(range(max(0, line - MAX_COMMENT_LINES), line)):
        text = line_at(state, earlier)
        if not text.startswith("*") or text.endswith("*/"):
            return text.startswith("/*") and not text.endswith("*/")
    return False


def are_pointers(text: str, opening: int, inside: str) -> bool:
    """Whether the stars around `inside` belong to two types, as in `char *p, int* q`."""
    before = text[max(0, opening - LOOK_BACK_CHARS) : opening]
    if len(inside) > MAX_STATEMENT_CHARS or not _ENDS_ON_TYPE.search(before):
        return False
    return _BETWEEN_POINTERS.fullmatch(inside) is not None
