"""Tell a formula from prices, citations and shell variables, which use the same signs."""

import re
from dataclasses import dataclass

MAX_FORMULA_CHARS = 3_000

_DELIMITED = re.compile(
    r"(?<![$\\])\$\$(?!\$)(?P<dollars>(?:[^$]|\$(?!\$))++)\$\$(?!\$)"
    r"|\\\[(?P<brackets>.+?)\\\]"
    r"|(?<![/^|])\\\((?P<parentheses>.+?)\\\)"
    r"|(?<![A-Za-z0-9$\\])\$(?P<dollar>(?:\\.|[^$\\\n`])++)\$(?![A-Za-z0-9_{$])",
    re.DOTALL,
)
_COMMAND = re.compile(r"\\[A-Za-z]")
_LATEX_SIGN = re.compile(r"\\[A-Za-z]|(?<!\\)[\^_{]|^ [A-Za-z](?: ?[=<>].*)? $")
_PRICE = re.compile(r"[\d.,]++[kKMB]?(?:[-–/+(]$|[ ,;)*]++[^\W\d]{2})|\d.*?(?:[\u3000-\u9fff]|[^\W\d]{3})|[),/]")
_LEFT_HANGING = re.compile(r"[-+/(:]$")
_SHELL = re.compile(r'"|^\{.*[-+/(:]$')  # As in "$a_b" "$" and ${HOME}:$(pwd).
_CITATION = re.compile(r"\^\w+|\d+(?:[,;–-] ?\d+)*")
_OPERATOR = re.compile(r"[-+*/<>]")
_WORD = re.compile(r"[^\W\d_]{2}")
_TWO_WORDS = re.compile(r"[^\W\d_]{2},? +[^\W\d_]{2}|[^\W\d_]{3}:? +\d|[^\W\d_]{4} +\w")


@dataclass(frozen=True)
class Formula:
    source: str
    latex: str
    is_display: bool


def formula_at(text: str, start: int, end: int) -> Formula | None:
    match = _DELIMITED.match(text, start, min(end, start + MAX_FORMULA_CHARS))
    if not match or not match.lastgroup:
        return None
    kind = match.lastgroup
    latex = match[kind]
    if kind == "dollar":
        is_formula = _fits_single_dollars(latex)
    elif kind == "dollars":
        is_formula = fits_double_dollars(latex)
    elif kind == "brackets":
        is_formula = _fits_brackets(latex, stands_alone=_fills_its_line(match))
    else:
        is_formula = _is_plainly_maths(latex) or not _TWO_WORDS.search(latex)
    return Formula(match[0], latex, is_display=kind in ("dollars", "brackets")) if is_formula else None


def fits_double_dollars(latex: str) -> bool:
    """Tell `$$x + 1$$` from the stretch between two price tiers."""
    if latex.endswith("$"):
        return False
    if _is_plainly_maths(latex):
        return True
    if latex.startswith((")", ",")) or not any(character.isalnum() for character in latex):
        return False
    if _WORD.search(latex):
        return latex == latex.strip(" ") and bool(_OPERATOR.search(latex)) and _stands_whole(latex)
    return True


def _fits_single_dollars(latex: str) -> bool:
    """Tell `$x + 1$` from the stretch between two prices."""
    space_before = latex[0].isspace()
    space_after = latex[-1].isspace()
    if _SHELL.search(latex) and not _COMMAND.search(latex):
        return False
    if _LATEX_SIGN.search(latex):
        return space_before or not space_after
    return not (space_before or space_after or _PRICE.match(latex)) and _stands_whole(latex)


def _fits_brackets(latex: str, *, stands_alone: bool) -> bool:
    """Tell `\\[x + 1\\]` from the escaped brackets of `\\[1\\]` and `\\[Your name\\]`."""
    if _CITATION.fullmatch(latex):
        return False
    if _is_plainly_maths(latex):
        return True
    if _WORD.search(latex):
        return stands_alone and latex[0].isspace() and not _TWO_WORDS.search(latex)
    has_symbol = any(character.isalnum() for character in latex)
    return has_symbol and (stands_alone or latex[0].isspace())


def _is_plainly_maths(latex: str) -> bool:
    return "=" in latex or _LATEX_SIGN.search(latex) is not None


def _stands_whole(latex: str) -> bool:
    """A formula closes the brackets that it opens, is no sentence, and does not begin or end on an operator."""
    opened = latex.count("(") + latex.count("[")
    closed = latex.count(")") + latex.count("]")
    is_cut = len(latex) > 1 and (_LEFT_HANGING.search(latex) or latex.startswith("/"))
    return opened == closed and not is_cut and not _TWO_WORDS.search(latex)


def _fills_its_line(match: re.Match[str]) -> bool:
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    return before in ("", "\n") and after in ("", "\n")
