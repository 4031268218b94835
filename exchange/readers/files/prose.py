"""Text as people type or paste it: a prompt per line, prompts between lines of dashes, or a Markdown table."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from exchange.readers import limits
from exchange.readers.files.header import known_headings
from exchange.readers.files.text import TextFile
from exchange.readers.problems import ReadError
from exchange.readers.table import Row, Table, too_many_rows

MARKDOWN_RULE = re.compile(r"^\|(?: ?:?-{2,}:? ?\|)+ *\r?$", re.M)
_DIVIDER = re.compile(r"^-{3,} *\r?$", re.M)
_NO_PROMPT = re.compile(r"\s*|```\w*|-{3,} *")
_UNESCAPED_BAR = re.compile(r"(?<!\\)\|")
Lines = Iterator[tuple[int, str]]


def lines_table(file: TextFile, top: str, max_rows: int, *, headed: bool) -> Table:
    def lines() -> Lines:
        with file.open() as stream:
            for number, line in enumerate(stream, 1):
                if number > max_rows:
                    raise too_many_rows(file.name, max_rows)
                is_heading = headed and number <= 3 and known_headings([line], ())
                if not is_heading:
                    yield number, line.rstrip("\r\n")

    if _has_dividers(top):
        kind = "Plain text, prompts between lines of dashes"
        return Table(file.name, kind, ["prompt"], lambda: _prompt_per_block(file.name, lines()), unit="line")
    kind = "Plain text, a prompt per line"
    return Table(file.name, kind, ["prompt"], lambda: _prompt_per_line(lines()), unit="line")


def _has_dividers(top: str) -> bool:
    dividers = list(islice(_DIVIDER.finditer(top), 2))
    if len(dividers) != 1:
        return bool(dividers)
    lines_above = top.count("\n", 0, dividers[0].start())
    return lines_above > 1  # One such line near the top only underlines a title.


def _prompt_per_line(lines: Lines) -> Iterator[Row]:
    for number, line in lines:
        if not _NO_PROMPT.fullmatch(line):
            yield number, [[line.strip()]]


def _prompt_per_block(name: str, lines: Lines) -> Iterator[Row]:
    for is_divider, block in groupby(lines, lambda numbered: bool(_DIVIDER.match(numbered[1]))):
        if is_divider:
            continue
        start = 0
        text = ""
        for number, line in block:
            start = start or number
            text += f"\n{line}"
            if len(text) > limits.CELL_CHARS + 1:
                raise ReadError(f"{name}, line {start}: past the limit of {limits.CELL_CHARS:,} characters.")
        if text.strip():
            yield start, [[text.strip()]]


def markdown_rows(file: TextFile) -> Iterator[list[str]]:
    with file.open() as stream:
        for line in map(str.strip, stream):
            inner = line.removeprefix("|").removesuffix("|")
            cells = [] if MARKDOWN_RULE.match(line) else _UNESCAPED_BAR.split(inner, maxsplit=limits.COLUMNS)
            yield [cell.strip().replace("\\|", "|").replace("<br>", "\n") for cell in cells]
