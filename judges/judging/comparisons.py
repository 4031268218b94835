"""A verdict to be reached, the two opinions that it takes, and the vote that it becomes."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from judges.models import Judge
from voting.models import Choice, Vote


class Question(NamedTuple):
    """Identifies one of a judge's opinions. The names are Opinion's."""

    answer_id: int
    rival_id: int | None
    turns: int
    dimension: str


class Side(NamedTuple):
    answer_id: int
    contestant_id: int
    turns: int


class Comparison(NamedTuple):
    prompt_id: int
    left: Side
    right: Side
    dimension: str

    @property
    def turns(self) -> int:
        return min(self.left.turns, self.right.turns)

    def questions(self, kind: str) -> tuple[Question, Question]:
        left, right = self.left.answer_id, self.right.answer_id
        if kind == Judge.Kind.LANGUAGE:
            return Question(left, right, self.turns, self.dimension), Question(right, left, self.turns, self.dimension)
        turns = 0 if kind == Judge.Kind.UPLOADED else self.turns
        return Question(left, None, turns, ""), Question(right, None, turns, "")


def values_of(judge: Judge, answer_ids: Iterable[int] | None = None) -> dict[Question, float | None]:
    """None stands for a failure."""
    opinions = judge.opinions.all() if answer_ids is None else judge.opinions.filter(answer__in=answer_ids)
    return {Question(*row[:-1]): row[-1] for row in opinions.values_list(*Question._fields, "value").iterator()}


def choose(kind: str, on_left: float, on_right: float) -> Choice:
    """From the two scores, or from the picks with the left answer shown first and with the right one."""
    if on_left == on_right or (kind == Judge.Kind.LANGUAGE and on_left != -on_right):
        return Choice.TIE
    return Choice.LEFT if on_left > on_right else Choice.RIGHT


def settle(judge: Judge, comparisons: list[Comparison]) -> None:
    """Store the verdict of each comparison whose two opinions are in. Safe to repeat."""
    answers = {side.answer_id for each in comparisons for side in (each.left, each.right)}
    values = values_of(judge, answers)
    votes = []
    for comparison in comparisons:
        on_left, on_right = (values.get(question) for question in comparison.questions(judge.kind))
        if on_left is not None and on_right is not None:
            votes.append(_vote(judge, comparison, choose(judge.kind, on_left, on_right)))
    Vote.objects.bulk_create(votes, ignore_conflicts=True)


def _vote(judge: Judge, comparison: Comparison, choice: Choice) -> Vote:
    prompt_id, left, right, dimension = comparison
    # With the time, so that the key stays unique when the vote is exported to another installation.
    identity = (judge.pk, judge.created_at.isoformat(), sorted([left.answer_id, right.answer_id]), dimension)
    return Vote(
        study_id=judge.study_id,
        key=hashlib.sha256(repr(identity).encode()).hexdigest()[:32],
        voter_id=judge.voter_id,
        source=Vote.Source.JUDGE,
        prompt_id=prompt_id,
        left_id=left.contestant_id,
        right_id=right.contestant_id,
        left_answer_id=left.answer_id,
        right_answer_id=right.answer_id,
        turns=comparison.turns,
        choice=choice,
        dimension=dimension,
    )
