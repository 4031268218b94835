"""Every row of one table, to the prompts, answers and votes that it holds."""

from collections.abc import Callable
from dataclasses import dataclass, field

from exchange.readers.columns.layout import Layout
from exchange.readers.options import Options
from exchange.readers.problems import BadValue, ReadError
from exchange.readers.records import Bundle, PromptRow
from exchange.readers.report import FileReport, Shape
from exchange.readers.rows.reader import Cells
from exchange.readers.rows.votes import VoteReader
from exchange.readers.table import Table


@dataclass
class TableInProgress:
    """One table on its way into the bundle."""

    table: Table
    options: Options
    report: FileReport
    layout: Layout = field(default_factory=Layout)
    found: Bundle = field(default_factory=Bundle)


def collect_rows(part: TableInProgress, count_row: Callable[[], None]) -> None:
    table = part.table
    reader = VoteReader(table, part.layout, part.options)
    for number, cells in table.rows():
        try:
            _collect_row(reader, number, cells, part.found)
        except BadValue as cause:
            table.refuse(number, cause)
        count_row()
    table.raise_problems()
    if part.layout.shape is Shape.VOTES and not (part.found.votes or part.found.answers):
        raise ReadError(table.with_last_warning(f"{table.title}: holds no votes."))


def _collect_row(reader: VoteReader, number: int, cells: Cells, found: Bundle) -> None:
    prompt = reader.prompt(cells)
    shape = reader.layout.shape
    if any(isinstance(cell, str) and "\0" in cell for cell in cells):
        reader.table.warn("a NUL character cannot be stored, and was replaced by \ufffd.", number)
    if shape is Shape.VOTES:
        _collect_vote(reader, number, cells, prompt, found)
    elif shape is Shape.PROMPTS and not prompt.turns:
        reader.table.warn("left out, because the prompt is empty.", number)
    elif not prompt.turns and not prompt.prompt_id:
        raise BadValue("the prompt is missing. Every row needs its prompt, or the id of one.")
    else:
        found.answers += reader.answers(number, cells, prompt)
        if prompt.turns and shape is not Shape.ANSWERS:
            found.prompts.append(prompt)


def _collect_vote(reader: VoteReader, number: int, cells: Cells, prompt: PromptRow, found: Bundle) -> None:
    """A vote carries its answers, but not their measures. A row that nobody voted on still gives its answers."""
    if vote := reader.vote(number, cells, prompt):
        found.votes.append(vote)
        is_unvoted = False
    else:
        model_a, model_b = reader.models(cells)
        is_unvoted = model_a.casefold() != model_b.casefold()
    if prompt.turns and (is_unvoted or any(reader.layout.measures.values())):
        found.answers += reader.answers(number, cells, prompt)
