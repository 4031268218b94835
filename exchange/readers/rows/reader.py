"""One row of a table whose layout is known, to its prompt, answers or vote."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from exchange.readers.cells.messages import as_messages, reply_in, to_conversation, to_messages
from exchange.readers.cells.outcomes import from_flags, is_ticked, says_tied, to_winner
from exchange.readers.cells.values import (
    cell_text,
    quote,
    settle_replies,
    to_id,
    to_name,
    to_number,
    to_percentile,
    to_style_gap,
    to_text,
    to_turns,
)
from exchange.readers.columns.layout import Layout
from exchange.readers.columns.wide import model_of
from exchange.readers.options import Options
from exchange.readers.own_exports import holds_own_votes
from exchange.readers.problems import BadValue
from exchange.readers.records import AnswerRow, PromptRow, Winner
from exchange.readers.report import Role, Shape
from exchange.readers.rows.groups import to_group
from exchange.readers.rows.measures import Measures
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
_STATUSES = {
    **dict.fromkeys(("ok", "success", "succeeded", "completed", "done", "200"), "complete"),
    **dict.fromkeys(("error", "errored", "failure"), "failed"),
}


class RowReader:
    def __init__(self, table: Table, layout: Layout, options: Options) -> None:
        self.table = table
        self.layout = layout
        self.options = options
        self.index = layout.index
        self.measures = Measures(table)
        self.is_own_export = holds_own_votes(table)
        self.dash_is_tie = set(table.columns) == _AUTOARENA
        # In Palate's own vote files a status tells an empty answer from an absent one.
        self.status_columns: list[int] = []
        if {"ballot_id", "status_a", "status_b"} <= set(table.columns):
            self.status_columns = [table.columns.index("status_a"), table.columns.index("status_b")]
        self.day_first: bool | None = None
        if layout.has(Role.TIME):
            self.day_first = day_comes_first(table.sampled(self.index[Role.TIME]))

    def cell(self, cells: Cells, role: Role) -> Any:
        index = self.index.get(role)
        return None if index is None else cells[index]

    def prompt(self, cells: Cells) -> PromptRow:
        system = self.cell(cells, Role.SYSTEM)
        context = [] if is_blank(system) else [("system", to_text(system))]
        passages = [self.cell(cells, Role.INPUT)]
        earlier = self.cell(cells, Role.CONTEXT)
        if messages := as_messages(earlier):
            context += to_messages(messages)
        elif earlier != "[]":
            passages.append(earlier)  # A passage that the prompt is about.
        text = self.cell(cells, Role.PROMPT)
        if isinstance(text, dict):
            raise BadValue(f"the prompt should be text or a list of messages, but is {quote(text)}.")
        if isinstance(text, list) and as_messages(text):
            chat = to_conversation(text)
            context += chat.context
            text = chat.turns
        turns = _turns_with_passages(text, passages)
        prompt_id = to_id(self.cell(cells, Role.PROMPT_ID))
        topic = self.cell(cells, Role.TOPIC)
        if isinstance(topic, list) and topic:
            topic = topic[0]
        return PromptRow(prompt_id, turns, tuple(context), to_name(topic, "topic"))

    def answers(self, number: int, cells: Cells, prompt: PromptRow) -> Iterator[AnswerRow]:
        if self.layout.shape is Shape.ANSWERS:
            model = to_name(self.cell(cells, Role.MODEL), "model")
            yield self._answer(number, cells, prompt, model, self.cell(cells, Role.ANSWER), self.index)
        elif self.layout.has(Role.MODEL_A, Role.MODEL_B):
            for model, role in zip(self.models(cells), (Role.ANSWER_A, Role.ANSWER_B), strict=True):
                if self.layout.shape is Shape.PAIRS or not is_blank(self.cell(cells, role)):
                    yield self._answer(number, cells, prompt, model, self.cell(cells, role), {})
        for index in self.layout.answer_columns:
            model = self._model_of_column(index)
            if is_blank(cells[index]):
                self.table.warn(f"no answer from {model}.", number)
            else:
                yield self._answer(number, cells, prompt, model, cells[index], self.layout.measures.get(index, {}))

    def models(self, cells: Cells) -> tuple[str, str]:
        if self.layout.answer_columns:
            first, second = map(self._model_of_column, self.layout.answer_columns)
        else:
            roles = (Role.WINNER, Role.LOSER) if Role.LOSER in self.index else (Role.MODEL_A, Role.MODEL_B)
            first, second = (to_name(self.cell(cells, role), "model") for role in roles)
        if not first or not second:
            raise BadValue("the name of one of the two models is missing.")
        return (second, first) if self._swapped(cells) else (first, second)

    def _swapped(self, cells: Cells) -> bool:
        """A file of winners and losers has no sides, and a winner always on the left would read as position bias."""
        if Role.LOSER not in self.index:
            return False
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

    def shown(self, cells: Cells, prompt: PromptRow) -> list[tuple[str, ...] | None]:
        """The two answers of a vote; None for one that the row does not give."""
        if self.layout.answer_columns:
            pair = [cells[index] for index in self.layout.answer_columns]
        else:
            pair = [self.cell(cells, Role.ANSWER_A), self.cell(cells, Role.ANSWER_B)]
        if self.status_columns:
            sides = zip(pair, self.status_columns, strict=True)
            return [self._exported_replies(answer, cells[status], prompt) for answer, status in sides]
        if not self.table.has_nulls and not any(map(cell_text, pair)):
            return [None, None]
        if self._swapped(cells):
            pair.reverse()
        return [None if cell is None else self._replies(cell, prompt) for cell in pair]

    def _exported_replies(self, answer: Any, status: Any, prompt: PromptRow) -> tuple[str, ...]:
        is_absent = not cell_text(answer) and not cell_text(status)
        return () if is_absent else self._replies(answer, prompt)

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

    def _replies(self, cell: Any, prompt: PromptRow) -> tuple[str, ...]:
        if isinstance(cell, list) and as_messages(cell):
            cell = [text for speaker, text in to_messages(cell) if speaker == "assistant"]
            cell = cell[-len(prompt.turns) :]
        elif isinstance(cell, dict):
            cell = reply_in(cell)
        replies = settle_replies(to_turns(cell), prompt.turns)
        if prompt.turns and len(replies) > len(prompt.turns):
            raise BadValue(f"the answer is a list of {len(replies)} replies, which is more than the prompt has turns.")
        return replies

    def _answer(
        self, number: int, cells: Cells, prompt: PromptRow, model: str, text: Any, index: dict[Role, int]
    ) -> AnswerRow:
        status = to_name(cells[index[Role.STATUS]], "status").lower() if Role.STATUS in index else ""
        replies = self._replies(text, prompt)
        if not any(reply.strip() for reply in replies):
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
        )


def _turns_with_passages(text: Any, passages: list[Any]) -> tuple[str, ...]:
    """The passages follow the first turn. Empty if no turn has any text."""
    if is_blank(text):
        return ()
    turns = to_turns(text)
    texts = [to_text(passage) for passage in passages if not is_blank(passage)]
    if texts:
        first = to_text("\n\n".join([turns[0], *texts]))
        turns = (first, *turns[1:])
    return turns if any(turns) else ()
