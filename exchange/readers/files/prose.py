"""Text as people type or paste it: a prompt per line, prompts between lines of dashes, or a Markdown table."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from exchange.readers import limits
from exchange.readers.files.grid import known_headings
from exchange.readers.files.text import TextFile
from exchange.readers.records import ReadError
from exchange.readers.table import Row, Table, too_many_rows

MARKDOWN_RULE = re.compile(r"^\|(?: ?:?-{2,}:? ?\|)+ *\r?$", re.M)
_DIVIDER = re.compile(r"^-{3,} *\r?$", re.M)


def lines_table(file: TextFile, top: str, max_rows: int, *, headed: bool) -> Table:
    def lines() -> Iterator[tuple[int, str]]:
        with file.open() as stream:
            for number, line in enumerate(stream, 1):
                if number > max_rows:
                    raise too_many_rows(file.name, max_rows)
                if not (headed and number <= 3 and known_headings([line], ())):
                    yield number, line.rstrip("\r\n")

    def single() -> Iterator[Row]:
        return ((number, [[line.strip()]]) for number, line in lines() if not re.fullmatch(r"\s*|```\w*|-{3,} *", line))

    def divided() -> Iterator[Row]:
        for is_divider, block in groupby(lines(), lambda numbered: bool(_DIVIDER.match(numbered[1]))):
            start, text = 0, ""
            for number, line in () if is_divider else block:
                start = start or number
                text += f"\n{line}"
                if len(text) > limits.CELL_CHARS + 1:
                    raise ReadError(f"{file.name}, line {start}: past the limit of {limits.CELL_CHARS:,} characters.")
            if text.strip():
                yield start, [[text.strip()]]

    # One such line near the top only underlines a title.
    dividers = [top.count("\n", 0, found.start()) for found in islice(_DIVIDER.finditer(top), 2)]
    if len(dividers) > 1 or (dividers and dividers[0] > 1):
        return Table(file.name, "Plain text, prompts between lines of dashes", ["prompt"], divided, unit="line")
    return Table(file.name, "Plain text, a prompt per line", ["prompt"], single, unit="line")


def markdown_rows(file: TextFile) -> Iterator[list[str]]:
    with file.open() as stream:
        for line in map(str.strip, stream):
            inner = line.removeprefix("|").removesuffix("|")
            cells = [] if MARKDOWN_RULE.match(line) else re.split(r"(?<!\\)\|", inner, maxsplit=limits.COLUMNS)
            yield [cell.strip().replace("\\|", "|").replace("<br>", "\n") for cell in cells]
