"""One row of a table whose layout is known, to its prompt, answers or vote."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from exchange.readers.cells.calls import calls_by_reply
from exchange.readers.cells.messages import as_messages, is_cut_off, replies_in
from exchange.readers.cells.outcomes import from_flags, is_ticked, says_tied, to_winner
from exchange.readers.cells.swaps import is_swapped
from exchange.readers.cells.values import (
    cell_text,
    settle_replies,
    to_name,
    to_number,
    to_percentile,
    to_style_gap,
    to_turns,
)
from exchange.readers.columns.layout import Layout
from exchange.readers.columns.wide import model_of
from exchange.readers.options import Options
from exchange.readers.own_exports import holds_own_votes
from exchange.readers.problems import BadValue
from exchange.readers.records import AnswerRow, Calls, PromptRow, Winner
from exchange.readers.report import Role, Shape
from exchange.readers.rows.groups import to_group
from exchange.readers.rows.measures import Measures
from exchange.readers.rows.prompts import PromptReader
from exchange.readers.rows.times import day_comes_first, to_time
from exchange.readers.table import Table, is_blank

Cells = list[Any]
# Stricter than the test for model columns: Claude and Gemma are also people.
MODEL_AS_VOTER = re.compile(
    r"(?:[\w.-]+[/:]|(?:\w+\.)?(?:anthropic|meta|mistral|cohere)\.)?"
    r"(?:(?:gemma|phi)-?\d[-.:][^@]*|command-[ar](?:-[^@]*)?"
    r"|(?:(?:chat)?gpt|claude|gemini|(?:meta-)?llama|qwen|mi[sx]tral|deepseek|grok)[-_ ]?"
    r"(?:[vr]?\d|opus|sonnet|haiku|pro|flash|large|medium|small|chat|oss)[^@]*|o[134]-(?:mini|preview|pro)[^@]*)"
    r"|openai[/:][^@]+",
    re.I,
)
_AUTOARENA = {"prompt", "model_a", "model_b", "response_a", "response_b", "judge", "winner"}
_SHEET_ERRORS = {"#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#ERROR!", "#SPILL!"}
_OTHER_COLUMN = {"model_a": "model_b", "model_b": "model_a"}  # These name a column, wherever it was shown.
_STATUSES = {
    **dict.fromkeys(("ok", "success", "succeeded", "completed", "done", "200"), "complete"),
    **dict.fromkeys(("error", "errored", "failure"), "failed"),
}


class Side(NamedTuple):
    """The cells of one answer."""

    text: Any
    calls: Any = None


class Replies(NamedTuple):
    texts: tuple[str, ...] | None
    calls: Calls = ()


NOT_GIVEN = Replies(None)


class RowReader:
    def __init__(self, table: Table, layout: Layout, options: Options) -> None:
        self.table = table
        self.layout = layout
        self.options = options
        self.index = layout.index
        self.measures = Measures(table)
        self.prompts = PromptReader(table, layout)
        self.is_own_export = holds_own_votes(table)
        self.dash_is_tie = set(table.columns) == _AUTOARENA
        # In Palate's own vote files a status tells an empty answer from an absent one.
        self.status_columns: list[int] = []
        if {"ballot_id", "status_a", "status_b"} <= set(table.columns):
            self.status_columns = [table.columns.index("status_a"), table.columns.index("status_b")]
        first_answer = table.columns[self.index[Role.ANSWER_A]] if layout.has(Role.ANSWER_A, Role.SWAPPED) else ""
        self.answers_are_by_place = "left" in first_answer.lower()
        self.day_first: bool | None = None
        if layout.has(Role.TIME):
            self.day_first = day_comes_first(table.sampled(self.index[Role.TIME]))

    def cell(self, cells: Cells, role: Role) -> Any:
        index = self.index.get(role)
        return None if index is None else cells[index]

    def prompt(self, cells: Cells, number: int | None = None) -> PromptRow:
        return self.prompts.read(number, cells)

    def answers(self, number: int, cells: Cells, prompt: PromptRow) -> Iterator[AnswerRow]:
        if self.layout.shape is Shape.ANSWERS:
            model = to_name(self.cell(cells, Role.MODEL), "model")
            side = self._side(cells, Role.ANSWER, Role.TOOL_CALLS)
            yield self._answer(number, cells, prompt, model, side, self.index)
        elif self.layout.has(Role.MODEL_A, Role.MODEL_B):
            for model, side in zip(self.models(cells), self._as_shown(cells, self._sides(cells)), strict=True):
                if self.layout.shape is Shape.PAIRS or not is_blank(side.text) or not is_blank(side.calls):
                    yield self._answer(number, cells, prompt, model, side, {})
        for index in self.layout.answer_columns:
            model = self._model_of_column(index)
            if is_blank(cells[index]):
                self.table.warn(f"no answer from {model}.", number)
            else:
                measures = self.layout.measures.get(index, {})
                yield self._answer(number, cells, prompt, model, Side(cells[index]), measures)

    def _side(self, cells: Cells, text: Role, calls: Role) -> Side:
        return Side(self.cell(cells, text), self.cell(cells, calls) if text in self.index else None)

    def _sides(self, cells: Cells) -> list[Side]:
        left = self._side(cells, Role.ANSWER_A, Role.TOOL_CALLS_A)
        right = self._side(cells, Role.ANSWER_B, Role.TOOL_CALLS_B)
        return [left, right]

    def _as_shown(self, cells: Cells, pair: list[Side]) -> list[Side]:
        return pair[::-1] if self._swapped(cells) and not self.answers_are_by_place else pair

    def models(self, cells: Cells) -> tuple[str, str]:
        """The one on the left, and the one on the right."""
        first, second = self._models_as_written(cells)
        return (second, first) if self._swapped(cells) else (first, second)

    def _models_as_written(self, cells: Cells) -> tuple[str, str]:
        if self.layout.answer_columns:
            first, second = map(self._model_of_column, self.layout.answer_columns)
        else:
            roles = (Role.WINNER, Role.LOSER) if Role.LOSER in self.index else (Role.MODEL_A, Role.MODEL_B)
            first, second = (to_name(self.cell(cells, role), "model") for role in roles)
        if not first or not second:
            raise BadValue("the name of one of the two models is missing.")
        return first, second

    def _swapped(self, cells: Cells) -> bool:
        """A file of winners and losers has no sides, and a winner always on the left would read as position bias."""
        if Role.LOSER not in self.index:
            swap = self.index.get(Role.SWAPPED)
            return swap is not None and is_swapped(cells[swap], *self._models_as_written(cells))
        winner, loser = (to_name(self.cell(cells, role), "model").casefold() for role in (Role.WINNER, Role.LOSER))
        return winner > loser

    def outcome(self, cells: Cells, model_a: str, model_b: str) -> Winner | None:
        """None for a row that holds no vote."""
        if model_a.casefold() == model_b.casefold():
            return None
        if Role.WINNER in self.index:
            winner = self.cell(cells, Role.WINNER)
            if says_tied(self.cell(cells, Role.TIED)) or (self.dash_is_tie and winner == "-"):
                return Winner.TIE
            if Role.SWAPPED in self.index and self._swapped(cells):
                winner = _OTHER_COLUMN.get(cell_text(winner).strip().lower(), winner)
            return to_winner(winner, model_a, model_b)
        return from_flags(self.cell(cells, Role.A_WON), self.cell(cells, Role.B_WON), self.cell(cells, Role.TIED))

    def winner(self, number: int, cells: Cells, model_a: str, model_b: str) -> Winner | None:
        """The outcome, with a warning where there is none."""
        winner = self.outcome(cells, model_a, model_b)
        if model_a.casefold() == model_b.casefold():
            self.table.warn("left out, because a model meets itself.", number)
        elif winner is None:
            self.table.warn("left out, because no winner is given.", number)
        return winner

    def voter(self, cells: Cells) -> tuple[str, bool]:
        """The voter's name, and whether that is a model."""
        if self.options.judge:
            return to_name(self.options.judge, "judge"), True
        voter = to_name(self.cell(cells, Role.VOTER), "voter")
        source = cell_text(self.cell(cells, Role.SOURCE)).strip().lower()
        if self.options.people or source in ("person", "import"):
            return voter, False
        if source == "judge":
            return voter or "judge", True
        if MODEL_AS_VOTER.fullmatch(voter):
            if not self.options.expects_verdicts:
                self.table.warn(f"took {voter} for a model, so its votes count as a judge's verdicts.")
            return voter, True
        return voter, False

    def is_excluded(self, cells: Cells) -> bool:
        return Role.EXCLUDED in self.index and is_ticked(self.cell(cells, Role.EXCLUDED))

    def gives_head_start(self, cells: Cells) -> bool:
        return Role.HEAD_START in self.index and is_ticked(self.cell(cells, Role.HEAD_START))

    def group(self, number: int, cell: Any) -> str:
        try:
            return to_group(cell, literally=self.is_own_export)
        except BadValue as cause:
            self.table.warn(str(cause), number)
            return ""

    def length_percentile(self, number: int, cell: Any) -> int | None:
        try:
            return to_percentile(cell_text(cell))
        except BadValue as cause:
            self.table.warn(str(cause), number)
            return None

    def usual_style_gap(self, number: int, cell: Any) -> str | None:
        try:
            return to_style_gap(cell_text(cell))
        except BadValue as cause:
            self.table.warn(str(cause), number)
            return None

    def shown(self, cells: Cells, prompt: PromptRow, number: int | None = None) -> list[Replies]:
        """The two answers of a vote."""
        if self.layout.answer_columns:
            pair = [Side(cells[index]) for index in self.layout.answer_columns]
        else:
            pair = self._sides(cells)
        if self.status_columns:
            sides = zip(pair, self.status_columns, strict=True)
            return [self._exported_replies(number, side, cells[status], prompt) for side, status in sides]
        if not self.table.has_nulls and not any(cell_text(cell) for side in pair for cell in side):
            return [NOT_GIVEN, NOT_GIVEN]
        pair = self._as_shown(cells, pair)
        return [NOT_GIVEN if side == Side(None) else self._replies(number, side, prompt) for side in pair]

    def _exported_replies(self, number: int | None, side: Side, status: Any, prompt: PromptRow) -> Replies:
        is_absent = not cell_text(side.text) and not cell_text(status)
        return Replies(()) if is_absent else self._replies(number, side, prompt)

    def time(self, number: int, cell: Any) -> datetime | None:
        try:
            return to_time(cell, self.day_first)
        except BadValue as cause:
            self.table.warn(str(cause), number)
            return None

    def turn(self, cells: Cells) -> int | None:
        turn = to_number(self.cell(cells, Role.TURN))
        if turn is not None and not (turn.is_integer() and 1 <= turn <= 1000):
            raise BadValue("the turn should be a whole number, counted from 1.")
        return None if turn is None else int(turn)

    def _model_of_column(self, index: int) -> str:
        return to_name(model_of(self.table.columns[index]), "model")

    def _replies(self, number: int | None, side: Side, prompt: PromptRow) -> Replies:
        cell = side.text
        calls: Calls = ()
        if messages := replies_in(cell):
            messages = messages[-len(prompt.turns) :]
            cell = [message.text for message in messages]
            calls = tuple(message.calls for message in messages)
        elif isinstance(cell, list) and as_messages(cell):
            cell = []
        texts = settle_replies(to_turns(cell), prompt.turns)
        if side.calls is not None and not any(calls):
            calls = self._calls(number, side.calls, len(texts))
        if len(calls) > len(texts):  # A reply that is only a call has no text.
            texts = (*texts, *[""] * (len(calls) - len(texts)))
        if prompt.turns and len(texts) > len(prompt.turns):
            raise BadValue(f"the answer is a list of {len(texts)} replies, which is more than the prompt has turns.")
        return Replies(texts, calls if any(calls) else ())

    def _calls(self, number: int | None, cell: Any, replies: int) -> Calls:
        calls = () if is_blank(cell) else calls_by_reply(cell, replies)
        if calls is None:
            self.table.warn("the tool calls are left out, because they are not a JSON list of named calls.", number)
        return calls or ()

    def _answer(
        self, number: int, cells: Cells, prompt: PromptRow, model: str, side: Side, index: dict[Role, int]
    ) -> AnswerRow:
        status = to_name(cells[index[Role.STATUS]], "status").lower() if Role.STATUS in index else ""
        if not status and is_cut_off(side.text):
            status = "truncated"
        texts, calls = self._replies(number, side, prompt)
        replies = texts or ("",)
        if not calls and not any(reply.strip() for reply in replies):
            self.table.warn("the answer is empty.", number)
        elif replies[0] in _SHEET_ERRORS:
            self.table.warn("an answer looks like a spreadsheet's error message. Check it.", number)
        return AnswerRow(
            prompt,
            model,
            replies,
            self.table.where(number),
            status=_STATUSES.get(status, status),
            latency_ms=self.measures.latency_ms(number, cells, index),
            cost=self.measures.number(number, cells, index, Role.COST),
            score=self.measures.number(number, cells, index, Role.SCORE),
            scorer=self.options.judge,
            tool_calls=calls,
        )
