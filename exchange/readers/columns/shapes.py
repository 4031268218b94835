"""Decide from its columns what shape a table has."""

import re
from collections.abc import Mapping

from exchange.readers.cells.headings import GROUP_HEADINGS, SYNONYMS, names_a_model
from exchange.readers.cells.values import cell_text, is_number, quote
from exchange.readers.columns.evidence import are_codes
from exchange.readers.columns.extras import take_extras
from exchange.readers.columns.layout import Layout
from exchange.readers.columns.matching import OF_PAIRS, Matcher, list_columns
from exchange.readers.columns.sides import check_sides, tells_who_stood_there
from exchange.readers.columns.unread import note_on_scores, note_on_unread_votes, note_on_winners_of_single_answers
from exchange.readers.columns.wide import (
    find_answer_columns,
    find_measures,
    in_order_of_sides,
    names_only_a_place,
    warn_of_unused_column,
)
from exchange.readers.own_exports import holds_own_votes
from exchange.readers.problems import Code, Notice, ReadError
from exchange.readers.report import Role, Shape
from exchange.readers.table import Table

_OF_PROMPTS = {Role.PROMPT, Role.PROMPT_ID, Role.TOPIC, Role.CONTEXT, Role.SYSTEM, Role.INPUT}
_OF_PROMPTS |= {Role.REFERENCE, Role.TOOLS, Role.FILES, Role.RETIRED}
_OF_ANSWERS = {Role.MODEL, Role.ANSWER, Role.STATUS, Role.LATENCY_MS, Role.LATENCY_S, Role.COST, Role.SCORE}
_OF_ANSWERS |= {Role.TOOL_CALLS}
_FURTHER_ANSWER = re.compile(r"(answer|response|output)[c-z3-9]")
_NO_MODELS = "votes need the names of both models, in columns model_a and model_b."
_ONE_MODEL_EACH = "If {first} is always one model's and {second} another's, map both to model_answers."
_ONLY_IDS = "{first} and {second} hold ids, so add the model behind each id to the file."
_USED = {
    Shape.UNKNOWN: set(Role),
    Shape.PROMPTS: _OF_PROMPTS,
    Shape.ANSWERS: _OF_PROMPTS | _OF_ANSWERS,
    Shape.WIDE: _OF_PROMPTS,
    Shape.PAIRS: _OF_PROMPTS | OF_PAIRS | {Role.TOOL_CALLS_A, Role.TOOL_CALLS_B},
    Shape.VOTES: set(Role) - _OF_ANSWERS,
}


def find_layout(table: Table, mapping: Mapping[str, str], *, winner_optional: bool = False) -> Layout:
    return _ShapeFinder(table, mapping).finish(winner_optional)


class _ShapeFinder(Matcher):
    def finish(self, winner_optional: bool) -> Layout:
        layout = self.layout
        take_extras(self)
        self._sides = [layout.index[role] for role in (Role.ANSWER_A, Role.ANSWER_B) if layout.has(role)]
        self._has_sides = len(self._sides) == 2 or layout.has(Role.MODEL_A, Role.MODEL_B)
        layout.shape = self._shape(winner_optional)
        row_per_prompt = layout.shape in (Shape.PROMPTS, Shape.WIDE)
        needs_an_id = layout.shape is not Shape.VOTES and not layout.has(Role.PROMPT)
        if row_per_prompt or needs_an_id:
            self._take(Role.PROMPT_ID, ["id"])  # Elsewhere `id` numbers the answers or the votes.
        if row_per_prompt:
            self._take(Role.TOPIC, ["type"])
        if layout.shape is Shape.VOTES:
            self._take(Role.VOTER, ["name", "yourname", "fullname"])
            self._take(Role.ANSWER_A, ["a"] if tells_who_stood_there(self, "left") else ["left", "a"])
            self._take(Role.ANSWER_B, ["b"] if tells_who_stood_there(self, "right") else ["right", "b"])
            self._take(Role.GROUP, GROUP_HEADINGS)
            self._take(Role.LENGTH_PERCENTILE, ["lengthpercentile"])
            self._take(Role.USUAL_STYLE_GAP, ["usualstylegap"])
            if holds_own_votes(self.table):  # In another tool's file these words may be about anything.
                self._take(Role.EXCLUDED, ["excluded"])
                self._take(Role.HEAD_START, ["headstart"])
            check_sides(self)
        self._take(Role.TOPIC, ["dataset"])
        if layout.shape not in (Shape.VOTES, Shape.UNKNOWN):
            self._require_prompts()
        self._mention_unread_votes()
        self._mention_what_is_lost()
        layout.index = {role: index for role, index in layout.index.items() if role in _USED[layout.shape]}
        for role, index in self.twins.items():
            if layout.has(role):
                raise ReadError(f"{self.table.title}: two columns are called {quote(self.table.columns[index])}.")
        return layout

    def _mention_unread_votes(self) -> None:
        layout = self.layout
        if layout.shape is Shape.ANSWERS and (note := note_on_winners_of_single_answers(self)):
            self.table.warn(note)
        if not self._has_sides and len(layout.answer_columns) != 2 and layout.shape is not Shape.UNKNOWN:
            return
        note = note_on_unread_votes(self, can_be_read=not self._sides_are_ids())
        if layout.shape is not Shape.VOTES and not layout.has(Role.WINNER):
            note = note or note_on_scores(self)
        if note:
            layout.advice_on_votes.append(note)
        if layout.problem:
            sentences = [layout.problem.text, *layout.advice_on_votes, list_columns(self.table)]
            layout.problem = layout.problem._replace(text=" ".join(sentences))
        elif note:
            self.table.warn(note, code=Code.COLUMNS_UNCLEAR)

    def _mention_what_is_lost(self) -> None:
        table = self.table
        for index in filter(table.sampled, self._unused_answer_columns()):
            warn_of_unused_column(table, index)
        if self.layout.shape is Shape.VOTES:
            if any(self.names[index] in ("count", "weight", "votes") for index in self.free()):
                table.warn("each row counts as one vote, whatever its count or weight.")
        elif self.layout.has(Role.TURN):
            turns = set(map(cell_text, table.sampled(self.layout.index[Role.TURN])))
            if len(turns) > 1:
                table.warn("each row is a prompt of its own. To keep turns together, write them as one JSON list.")

    def _unused_answer_columns(self) -> list[int]:
        shape = self.layout.shape
        if shape is Shape.PAIRS:
            return [index for index in self.free() if _FURTHER_ANSWER.fullmatch(self.names[index])]
        if shape not in (Shape.ANSWERS, Shape.WIDE) or not self.guessed(Role.ANSWER):
            return []
        unused = [index for index in self.free() if self.names[index] in SYNONYMS[Role.ANSWER]]
        if shape is Shape.WIDE:
            unused.append(self.layout.index[Role.ANSWER])
        return unused

    def _shape(self, winner_optional: bool) -> Shape:
        layout = self.layout
        decided = layout.has(Role.WINNER) or layout.has(Role.A_WON, Role.B_WON)
        if layout.has(Role.WINNER, Role.LOSER) and not layout.has(Role.MODEL_A, Role.MODEL_B):
            return Shape.VOTES
        layout.index.pop(Role.LOSER, None)
        if layout.has(Role.MODEL_A, Role.MODEL_B) and not self._sides_hold_answers(decided or winner_optional):
            if decided or winner_optional:
                return Shape.VOTES
            if layout.has(Role.ANSWER_A, Role.ANSWER_B):
                self.table.warn("no column says who won, so only the answers are read.")
                return Shape.PAIRS
            if self.guessed(Role.MODEL_A) != "a":
                return self._unknown("no column says who won. Name one winner.")
        if layout.has(Role.MODEL, Role.ANSWER) and not layout.answer_columns:
            return Shape.ANSWERS
        if decided and any(map(layout.has, OF_PAIRS)) and self._has_verdicts():
            return self._without_models()
        return self._shape_without_model_column(decided and self._has_verdicts())

    def _has_verdicts(self) -> bool:
        """A sheet that is yet to be voted on may have an empty winner column."""
        index = self.layout.index.get(Role.WINNER)
        return index is None or self.table.has_more_rows or bool(self.table.sampled(index))

    def _sides_hold_answers(self, voting: bool) -> bool:
        """Columns "Model A" and "Model B" may hold the answers of two unnamed models."""
        if self.layout.has(Role.ANSWER_A) or not self.guessed(Role.MODEL_A):
            return False
        cells = [cell_text(cell) for cell in self.table.sampled(self.layout.index[Role.MODEL_A])]
        if voting:
            return sum(len(cell.split()) > 6 for cell in cells) > len(cells) / 2
        return self.layout.has(Role.PROMPT) and any(map(_is_too_wordy_for_a_name, cells))

    def _shape_without_model_column(self, decided: bool) -> Shape:
        layout = self.layout
        for role in OF_PAIRS:
            if self.guessed(role):
                del layout.index[role]
        if decided:  # Or it might be taken for a third model.
            self._take(Role.GROUP, GROUP_HEADINGS)
        if layout.has(Role.PROMPT) or layout.has(Role.PROMPT_ID) or "id" in self.names:
            chosen = layout.answer_columns or (layout.has(Role.ANSWER) and not self.guessed(Role.ANSWER))
            if not chosen:
                layout.answer_columns = find_answer_columns(self.table, self.free())
                if self._are_sides_of_unnamed_models():
                    layout.answer_columns = []
                    return self._without_models()
        if layout.answer_columns:
            layout.measures = find_measures(self.table, layout.answer_columns, self.mapped)
            if decided and len(layout.answer_columns) == 2:
                layout.answer_columns = in_order_of_sides(self.table, layout.answer_columns)
                return Shape.VOTES
            if decided:
                self.table.warn("the winner column is left out, because a vote is between exactly two models.")
            return Shape.WIDE
        if decided:
            return self._without_models()
        if layout.has(Role.ANSWER):
            return Shape.ANSWERS
        if self.guessed(Role.MODEL) and not self.ignored:
            self.table.warn("there is a model column but no answer column, so only the prompts are read.")
        return Shape.PROMPTS

    def _are_sides_of_unnamed_models(self) -> bool:
        """Beside votes, "response1" and "response2" are the places in which any two models were shown."""
        columns = self.layout.answer_columns or self._sides
        if len(columns) != 2 or not all(names_only_a_place(self.table.columns[index]) for index in columns):
            return False
        return bool(note_on_unread_votes(self))

    def _without_models(self) -> Shape:
        if len(self._sides) == 2:
            first, second = (quote(self.table.columns[index]) for index in self._sides)
            advice = _ONLY_IDS if self._sides_are_ids() else _ONE_MODEL_EACH
            self.layout.advice_on_votes.append(advice.format(first=first, second=second))
        return self._unknown(_NO_MODELS)

    def _sides_are_ids(self) -> bool:
        """And no model is named, so that no mapping could make a vote of a row."""
        return not self.layout.has(Role.MODEL_A, Role.MODEL_B) and are_codes(self.table.sampled(*self._sides))

    def _require_prompts(self) -> None:
        layout = self.layout
        by_id = layout.has(Role.PROMPT_ID) and layout.shape is not Shape.PROMPTS
        if not layout.has(Role.PROMPT) and not by_id:
            layout.shape = self._unknown("no column of prompts or votes was recognised. Name one prompt.")
        elif layout.shape is Shape.WIDE and all(map(is_number, self.table.sampled(*layout.answer_columns))):
            self.table.warn("every answer is a number. If these are scores, ignore their columns.")

    def _unknown(self, cause: str) -> Shape:
        self.layout.problem = Notice(f"{self.table.title}: {cause}", Code.COLUMNS_UNCLEAR)
        return Shape.UNKNOWN


def _is_too_wordy_for_a_name(text: str) -> bool:
    most_words = 4 if names_a_model(text) else 1
    return len(text.split()) > most_words
