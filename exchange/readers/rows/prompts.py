"""The prompt of one row, with all that belongs to it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from exchange.readers.cells.calls import to_tools
from exchange.readers.cells.documents import as_typed, to_files
from exchange.readers.cells.messages import (
    STEPS_AFTER_REQUEST,
    as_messages,
    content_text,
    is_text_blocks,
    to_messages,
    to_request,
)
from exchange.readers.cells.outcomes import is_ticked
from exchange.readers.cells.references import PROMPTFOO_COLUMN, expected_answer, to_reference
from exchange.readers.cells.traces import Message
from exchange.readers.cells.values import quote, to_id, to_name, to_text, to_turns
from exchange.readers.columns.layout import Layout
from exchange.readers.own_exports import holds_own_prompts
from exchange.readers.problems import BadValue
from exchange.readers.records import PromptRow
from exchange.readers.report import Role
from exchange.readers.rows.filling import Filler
from exchange.readers.table import Table, is_blank
from providers.tools import BadTools

_OF_EVERY_PROMPT = (Role.PROMPT_ID, Role.PROMPT, Role.TOPIC, Role.SYSTEM, Role.INPUT, Role.CONTEXT)
_EXTRAS = (Role.REFERENCE, Role.TOOLS, Role.FILES, Role.RETIRED)


class PromptReader:
    def __init__(self, table: Table, layout: Layout) -> None:
        self._table = table
        self._index = layout.index
        self._filler = Filler(table, layout)
        self._has_extras = any(map(layout.has, _EXTRAS))
        self._is_own_export = holds_own_prompts(table)
        self._unless_named = layout.unless_named
        self._may_warn = self._has_extras or layout.variables is not None
        self._columns = [layout.index[role] for role in _OF_EVERY_PROMPT if layout.has(role)]
        self._latest: tuple[list[Any], PromptRow] | None = None

    def read(self, number: int | None, cells: list[Any]) -> PromptRow:
        """A prompt's answers mostly follow one another, so it is read once for them, unless each row is warned of."""
        if self._may_warn or isinstance(self._cell(cells, Role.PROMPT), list):
            return self._read(number, cells)
        own = [cells[column] for column in self._columns]
        if not self._latest or self._latest[0] != own:
            self._latest = (own, self._read(number, cells))
        return self._latest[1]

    def _read(self, number: int | None, cells: list[Any]) -> PromptRow:
        def fill(text: str, role: Role) -> str:
            return self._filler.filled(text, role, number, cells)

        system = self._addition(cells, Role.SYSTEM)
        if is_text_blocks(system):
            system = content_text(system)
        context = [] if is_blank(system) else [Message("system", fill(to_text(system), Role.SYSTEM))]
        appended = self._addition(cells, Role.INPUT)
        text = self._cell(cells, Role.PROMPT)
        if is_blank(text) and not is_blank(appended) and Role.PROMPT in self._index:
            text = [to_text(appended)]  # With no instruction, the input is all that was asked.
            appended = None
        passages = [] if is_blank(appended) else [to_text(appended)]
        earlier = self._addition(cells, Role.CONTEXT)
        if messages := as_messages(earlier):
            context += _filled(to_messages(messages), Role.CONTEXT, fill)
        elif earlier != "[]" and not is_blank(earlier):
            passages.append(fill(to_text(earlier), Role.CONTEXT))  # A passage that the prompt is about.
        if isinstance(text, dict):
            raise BadValue(f"the prompt should be text or a list of messages, but is {quote(text)}.")
        if isinstance(text, list) and (messages := as_messages(text)):
            chat, has_further_steps = to_request(messages)
            if has_further_steps:
                self._table.warn(STEPS_AFTER_REQUEST, number)
            context += _filled(chat.context, Role.PROMPT, fill)
            text = chat.turns
        prompt = PromptRow(
            prompt_id=to_id(self._cell(cells, Role.PROMPT_ID)),
            turns=_turns_with_passages(text, passages, fill),
            topic=self._topic(cells),
        )
        if context:
            prompt = _with_context(prompt, context)
        return self._with_extras(prompt, number, cells) if self._has_extras else prompt

    def _cell(self, cells: list[Any], role: Role) -> Any:
        index = self._index.get(role)
        return None if index is None else cells[index]

    def _addition(self, cells: list[Any], role: Role) -> Any:
        """A column that some rows use as a variable keeps its usual meaning in the others."""
        column = self._unless_named.get(role)
        if column is None or role in self._index:
            return self._cell(cells, role)
        return None if self._filler.is_named(column, cells) else cells[column]

    def _topic(self, cells: list[Any]) -> str:
        topic = self._cell(cells, Role.TOPIC)
        if isinstance(topic, list) and topic:
            topic = topic[0]
        return to_name(topic, "topic")

    def _with_extras(self, prompt: PromptRow, number: int | None, cells: list[Any]) -> PromptRow:
        turns = prompt.turns
        if files := to_files(self._cell(cells, Role.FILES)):
            turns = as_typed(turns or ("",) * files[-1].turn, files)  # A file can be sent without a word.
        return replace(
            prompt,
            turns=turns,
            reference=self._reference(number, cells, len(turns)),
            tools=self._tools(number, cells),
            files=files,
            is_retired=is_ticked(self._cell(cells, Role.RETIRED)),
        )

    def _reference(self, number: int | None, cells: list[Any], turns: int) -> str:
        cell = self._cell(cells, Role.REFERENCE)
        if cell is None:
            return ""
        if self._table.columns[self._index[Role.REFERENCE]] == PROMPTFOO_COLUMN:
            cell = expected_answer(cell)
        try:
            reference = to_reference(cell, turns, literally=self._is_own_export)
        except BadValue as cause:
            self._table.warn(f"the reference is left out, because {cause}", number)
            return ""
        return self._filler.filled(reference, Role.REFERENCE, number, cells)

    def _tools(self, number: int | None, cells: list[Any]) -> str:
        try:
            return to_tools(self._cell(cells, Role.TOOLS))
        except BadTools as cause:
            self._table.warn(f"the prompt's tools are left out. {cause}", number)
            return ""


def _filled(messages: list[Message], role: Role, fill: Callable[[str, Role], str]) -> list[Message]:
    return [message._replace(text=fill(message.text, role)) for message in messages]


def _with_context(prompt: PromptRow, messages: list[Message]) -> PromptRow:
    context = tuple((message.speaker, message.text) for message in messages)
    calls = tuple(message.calls for message in messages)
    return replace(prompt, context=context, context_calls=calls if any(calls) else ())


def _turns_with_passages(text: Any, passages: list[str], fill: Callable[[str, Role], str]) -> tuple[str, ...]:
    """The passages follow the first turn. Empty if no turn has any text."""
    if is_blank(text):
        return ()
    turns = to_turns(text)
    filled = [fill(turn, Role.PROMPT) for turn in turns]
    if filled != list(turns):  # Else they keep their class, which says how they were written.
        turns = tuple(filled)
    if passages:
        first = to_text("\n\n".join([turns[0], *passages]))
        turns = (first, *turns[1:])
    return turns if any(turns) else ()
