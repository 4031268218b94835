"""Every row of one table, to the prompts, answers and votes that it holds."""

from collections.abc import Callable
from dataclasses import dataclass, field

from exchange.readers import limits
from exchange.readers.columns.layout import Layout
from exchange.readers.options import Options
from exchange.readers.problems import BadValue, ReadError
from exchange.readers.records import Bundle, PromptRow
from exchange.readers.report import FileReport, Role, Shape
from exchange.readers.rows.former import FormerReader
from exchange.readers.rows.reader import Cells
from exchange.readers.rows.votes import VoteReader
from exchange.readers.table import Table

_CUT_OFF = "a cell has exactly 32,767 characters, where a spreadsheet cuts text off. Check its end."
_CUT_OFF_CAUSE = "A spreadsheet seems to have cut a cell off at 32,767 characters. Use the file as it was before."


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
    former = FormerReader(table, part.layout, part.options)
    unprompted: list[int] = []
    for number, cells in table.rows():
        try:
            _warn_of_damage(table, number, cells)
            prompt = reader.prompt(cells, number)
            first_answer = len(part.found.answers)
            if _lacks_prompt(part.layout.shape, prompt):
                unprompted.append(number)
            else:
                _collect_row(reader, number, cells, prompt, part.found)
                former.add_to(part.found, number, cells, prompt, first_answer)
        except BadValue as cause:
            is_cut = any(isinstance(cell, str) and len(cell) == limits.EXCEL_CELL_CHARS for cell in cells)
            table.refuse(number, f"{cause} {_CUT_OFF_CAUSE}" if is_cut else cause)
        count_row()
    _leave_out_or_refuse(unprompted, part)
    table.raise_problems()
    if part.layout.shape is Shape.VOTES and not (part.found.votes or part.found.answers):
        raise ReadError(table.with_last_warning(f"{table.title}: holds no votes."))


def _lacks_prompt(shape: Shape, prompt: PromptRow) -> bool:
    """A vote counts without one."""
    return shape not in (Shape.VOTES, Shape.PROMPTS) and not prompt.turns and not prompt.prompt_id


def _leave_out_or_refuse(unprompted: list[int], part: TableInProgress) -> None:
    """A few are gaps. Half or more mean a wrong column, or a prompt that is written only above its first answer."""
    are_few = 2 * len(unprompted) < part.report.rows
    for number in unprompted:
        if are_few:
            part.table.warn("left out, because the prompt is missing.", number)
        else:
            part.table.refuse(number, "the prompt is missing. Every row needs its prompt, or the id of one.")


def _warn_of_damage(table: Table, number: int, cells: Cells) -> None:
    for cell in cells:
        if not isinstance(cell, str):
            continue
        if "\0" in cell:
            table.warn("a NUL character cannot be stored, and was replaced by \ufffd.", number)
        if len(cell) == limits.EXCEL_CELL_CHARS:
            table.warn(_CUT_OFF, number)


def _collect_row(reader: VoteReader, number: int, cells: Cells, prompt: PromptRow, found: Bundle) -> None:
    shape = reader.layout.shape
    if shape is Shape.VOTES:
        _collect_vote(reader, number, cells, prompt, found)
    elif shape is Shape.PROMPTS and not prompt.turns:
        reader.table.warn("left out, because the prompt is empty.", number)
    else:
        found.answers += reader.answers(number, cells, prompt)
        if prompt.turns and shape is not Shape.ANSWERS:
            found.prompts.append(prompt)


def _collect_vote(reader: VoteReader, number: int, cells: Cells, prompt: PromptRow, found: Bundle) -> None:
    """A vote carries its answers, but not their measures. A row that nobody voted on still gives its answers."""
    if vote := reader.vote(number, cells, prompt):
        found.votes.append(vote)
        is_unvoted = False
        if reader.layout.has(Role.PROMPT) and not vote.prompt and any(vote.answer_a or ()):
            reader.table.warn("the prompt is missing, so the vote counts without its texts.", number)
    else:
        model_a, model_b = reader.models(cells)
        is_unvoted = model_a.casefold() != model_b.casefold()
    if prompt.turns and (is_unvoted or any(reader.layout.measures.values())):
        found.answers += reader.answers(number, cells, prompt)
