"""Rows with tool steps as release 0.1 read them, by which a study knows what it has of them already."""

from dataclasses import replace

from exchange.readers.cells.former import traces_in, without_tool_steps
from exchange.readers.cells.messages import STRAY_RESULT, is_text_blocks, trace_of
from exchange.readers.cells.values import cell_text
from exchange.readers.columns.layout import Layout
from exchange.readers.options import Options
from exchange.readers.problems import BadValue
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from exchange.readers.report import Role
from exchange.readers.rows.reader import Cells, RowReader
from exchange.readers.table import Table

_OF_CHATS = (Role.PROMPT, Role.CONTEXT, Role.ANSWER, Role.ANSWER_A, Role.ANSWER_B)
_UNKNOWN_THEN = (Role.TOOLS, Role.FILES, Role.TOOL_CALLS, Role.TOOL_CALLS_A, Role.TOOL_CALLS_B)


def former_cells(table: Table, number: int, cells: Cells) -> Cells:
    """What that release's table held in this row."""
    former = table.former_rows.get(number)
    return cells if former is None else [former.get(column.casefold()) for column in table.columns]


class FormerReader:
    def __init__(self, table: Table, layout: Layout, options: Options) -> None:
        self._table = table
        self._chats = [layout.index[role] for role in _OF_CHATS if layout.has(role)] + layout.answer_columns
        self._context = layout.index.get(Role.CONTEXT)
        self._system = layout.index.get(Role.SYSTEM)
        self._answer = layout.index.get(Role.ANSWER)
        index = {role: column for role, column in layout.index.items() if role not in _UNKNOWN_THEN}
        unheard = replace(table, _warnings={})  # What it would have warned of is of no interest today.
        unheard.sample = table.sample
        self._reader = RowReader(unheard, replace(layout, index=index), options)

    def add_to(self, found: Bundle, number: int, cells: Cells, prompt: PromptRow, first_answer: int) -> None:
        """`found.answers` holds the row's answers from `first_answer` on."""
        traced = self._traced_columns(number, cells)
        has_system_blocks = self._system is not None and is_text_blocks(cells[self._system])
        if not traced and not has_system_blocks and number not in self._table.former_rows:
            return
        cells = former_cells(self._table, number, cells).copy()
        for column in traced:
            cells[column] = without_tool_steps(cells[column])
        if self._system is not None and has_system_blocks:  # That release kept blocks as JSON.
            cells[self._system] = cell_text(cells[self._system])
        try:
            former = self._reader.prompt(cells)
            answers = self._answers(number, cells, former)
        except BadValue:  # That release refused the file.
            return
        if (former.turns, former.context, ()) != (prompt.turns, prompt.context, prompt.context_calls):
            found.former_prompts.append((prompt, former))
        for at, answer in enumerate(found.answers[first_answer:], start=first_answer):
            unanswered = AnswerRow(former, answer.model, (), answer.where)
            found.answers[at] = replace(answer, former=answers.get(answer.model, unanswered))

    def _traced_columns(self, number: int, cells: Cells) -> list[int]:
        traced = []
        for column in self._chats:
            if not isinstance(cells[column], list) and column != self._context:  # Elsewhere, text is only text.
                continue
            for trace in traces_in(cells[column]):
                traced.append(column)
                if trace_of(trace).has_stray_result:
                    self._table.warn(STRAY_RESULT, number)
        return traced

    def _answers(self, number: int, cells: Cells, prompt: PromptRow) -> dict[str, AnswerRow]:
        if self._answer is not None and cells[self._answer] is None:
            return {}
        return {answer.model: answer for answer in self._reader.answers(number, cells, prompt)}
