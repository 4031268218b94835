"""A markdown-it plugin for tables that lose nothing. The standard rule splits at every bar, and drops surplus cells."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from studies.markdown.formulas import formula_at
from studies.markdown.limits import check_deadline
from studies.markdown.lines import line_at

MAX_ROW_CHARS = 20_000

_RULE = re.compile(r"(?!- )\|? *+:?-++:? *+(?:\| *+:?-++:? *+)*+\|?")
_SIGN = re.compile(r"[|$]|\\.|`+")
_LINE_BREAK = re.compile(r"<br ?/?>(?! (?:tag|element))", re.IGNORECASE)


def tables_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.at("table", _read_table, {"alt": ["paragraph"]})
    parser.core.ruler.after("text_join", "breaks_in_cells", _break_lines_in_cells)


def _read_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if start + 1 >= end or not _is_row(state, start) or not _is_inside(state, start + 1):
        return False
    rule = line_at(state, start + 1)
    if "|" not in rule or not _RULE.fullmatch(rule):
        return False
    alignments = [_alignment(cell.strip()) for cell in _split(rule)]
    headings = _cells(line_at(state, start), len(alignments))
    if len(headings) != len(alignments):
        return False
    if silent:
        return True
    state.push("table_frame_open", "div", 1).attrs = {"class": "table-scroll", "tabindex": "0"}
    state.push("table_open", "table", 1)
    state.push("thead_open", "thead", 1)
    _push_row(state, "th", headings, alignments)
    state.push("thead_close", "thead", -1)
    state.push("tbody_open", "tbody", 1)
    line = start + 2
    while line < end and _is_row(state, line) and not _starts_another_block(state, line, end):
        _push_row(state, "td", _cells(line_at(state, line), len(alignments)), alignments)
        line += 1
    state.push("tbody_close", "tbody", -1)
    state.push("table_close", "table", -1)
    state.push("table_frame_close", "div", -1)
    state.line = line
    return True


def _is_row(state: StateBlock, line: int) -> bool:
    text = line_at(state, line)
    return "|" in text and len(text) <= MAX_ROW_CHARS and _is_inside(state, line)


def _is_inside(state: StateBlock, line: int) -> bool:
    return state.sCount[line] >= state.blkIndent and not state.is_code_block(line)


def _starts_another_block(state: StateBlock, line: int, end: int) -> bool:
    return any(rule(state, line, end, True) for rule in state.md.block.ruler.getRules("blockquote"))


def _alignment(rule_cell: str) -> str:
    if rule_cell.endswith(":"):
        return "align-center" if rule_cell.startswith(":") else "align-right"
    return "align-left" if rule_cell.startswith(":") else ""


def _cells(row: str, columns: int) -> list[str]:
    """A row's cells, by the reading of its bars that best fits the table."""
    cells = _split(row)
    if len(cells) < columns:
        loose = _split(row, spaced_bars_end_formulas=True)
        return loose if len(loose) == columns else cells
    if len(cells) > columns:
        joined = _joined_at_tight_bars(cells)
        return joined if len(joined) >= columns else cells
    return cells


def _joined_at_tight_bars(cells: list[str]) -> list[str]:
    """Take a bar for a border only if it has a space on both sides, unlike those of `|x|` and `a||b`."""
    joined = cells[:1]
    for cell in cells[1:]:
        if joined[-1].endswith(" ") and cell.startswith(" "):
            joined.append(cell)
        else:
            joined[-1] += f"|{cell}"
    return joined


def _split(row: str, *, spaced_bars_end_formulas: bool = False) -> list[str]:
    """A row's cells. A bar inside code or a formula belongs to it."""
    cells = [""]
    position = 0
    while sign := _SIGN.search(row, position):
        cells[-1] += row[position : sign.start()]
        span = _span_at(sign)
        if spaced_bars_end_formulas and span.startswith("$") and " | " in span:
            span = "$"
        if span == "|":
            cells.append("")
        else:
            cells[-1] += _with_plain_bars(span)
        position = sign.start() + len(span)
    cells[-1] += row[position:]
    if not cells[0]:
        del cells[0]
    if cells and not cells[-1]:
        del cells[-1]
    return cells


def _span_at(sign: re.Match[str]) -> str:
    """The code or formula that starts at a sign, or else the sign alone."""
    row = sign.string
    if sign[0].startswith("`"):
        closing = re.compile(f"(?<!`){sign[0]}(?!`)").search(row, sign.end())
        return row[sign.start() : closing.end()] if closing else sign[0]
    formula = formula_at(row, sign.start(), len(row))
    return formula.source if formula else sign[0]


def _with_plain_bars(span: str) -> str:
    """In a table `\\|` stands for a bar, except that in a formula two of them are the double bars of a norm."""
    is_norm = not span.startswith("`") and span.count(r"\|") % 2 == 0
    return span if is_norm else span.replace(r"\|", "|")


def _push_row(state: StateBlock, tag: str, cells: list[str], alignments: list[str]) -> None:
    check_deadline(state.env)
    last = len(alignments) - 1
    if len(cells) > len(alignments):
        # Nobody can tell which bars were meant as borders, so the surplus ones are shown.
        cells = [*cells[:last], "|".join(cells[last:])]
    state.push("tr_open", "tr", 1)
    for cell, alignment in zip(cells, alignments, strict=False):
        state.push(f"{tag}_open", tag, 1).attrs = {"class": alignment} if alignment else {}
        content = state.push("inline", "", 0)
        content.content = cell.strip()
        content.children = []
        content.meta = {"is_cell": True}
        state.push(f"{tag}_close", tag, -1)
    if len(cells) < len(alignments):
        state.push(f"{tag}_open", tag, 1).attrs = {"colspan": len(alignments) - len(cells)}
        state.push(f"{tag}_close", tag, -1)
    state.push("tr_close", "tr", -1)


def _break_lines_in_cells(state: StateCore) -> None:
    """`<br>` is a cell's only way to break a line. One that fills its cell is being talked about."""
    for block in state.tokens:
        if block.meta.get("is_cell") and block.children and not _LINE_BREAK.fullmatch(block.content):
            block.children = [part for token in block.children for part in _broken(token)]


def _broken(token: Token) -> list[Token]:
    if token.type != "text":
        return [token]
    parts = []
    for line in _LINE_BREAK.split(token.content):
        parts += [Token("hardbreak", "br", 0), Token("text", "", 0, content=line)]
    return parts[1:]
