"""Keeping each model's reasoning out of the answers that voters get."""

from dataclasses import replace

from exchange.readers.cells.reasoning import take_reasoning
from exchange.readers.own_exports import holds_own_answers, holds_own_prompts, holds_own_votes
from exchange.readers.records import AnswerRow, Bundle, VoteRow
from exchange.readers.table import Table

Texts = tuple[str, ...]


def set_reasoning_apart(table: Table, found: Bundle) -> None:
    if holds_own_answers(table) or holds_own_prompts(table) or holds_own_votes(table):  # These import back unchanged.
        return
    found.answers = list(map(_answer_apart, found.answers))
    found.votes = list(map(_vote_apart, found.votes))
    in_answers = any(answer.reasoning for answer in found.answers)
    if in_answers or any(vote.reasoning_a or vote.reasoning_b for vote in found.votes):
        table.warn("the models' reasoning is kept apart from their answers, and voters do not see it.")


def _answer_apart(answer: AnswerRow) -> AnswerRow:
    replies, reasoning = _apart(answer.replies)
    return replace(answer, replies=replies, reasoning=reasoning) if reasoning else answer


def _vote_apart(vote: VoteRow) -> VoteRow:
    replies, reasoning = _apart(vote.answer_a or ())
    if reasoning:
        vote = replace(vote, answer_a=replies, reasoning_a=reasoning)
    replies, reasoning = _apart(vote.answer_b or ())
    if reasoning:
        vote = replace(vote, answer_b=replies, reasoning_b=reasoning)
    return vote


def _apart(cells: Texts) -> tuple[Texts, Texts]:
    """The replies, and the reasoning before each. The latter is empty if no reply changes."""
    splits = list(map(take_reasoning, cells))
    replies = tuple(split.text for split in splits)
    if replies == cells:
        return cells, ()
    return replies, tuple(split.reasoning for split in splits)
