"""A verdict to be reached, the two opinions that it takes, and the vote that it becomes."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from django.db import transaction

from judges.models import Judge
from studies.locks import share_study
from studies.revisions import mark_changed
from voting.models import Choice, Vote


class Question(NamedTuple):
    """Identifies one of a judge's opinions. The names are Opinion's."""

    answer_id: int
    rival_id: int | None
    turns: int
    dimension: str

    @property
    def answer_ids(self) -> list[int]:
        """In the order in which they are shown."""
        return [self.answer_id] if self.rival_id is None else [self.answer_id, self.rival_id]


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

    @property
    def answer_ids(self) -> frozenset[int]:
        return frozenset([self.left.answer_id, self.right.answer_id])

    def questions(self, kind: str) -> tuple[Question, Question]:
        left = self.left.answer_id
        right = self.right.answer_id
        if kind == Judge.Kind.LANGUAGE:
            return Question(left, right, self.turns, self.dimension), Question(right, left, self.turns, self.dimension)
        turns = 0 if kind == Judge.Kind.UPLOADED else self.turns
        return Question(left, None, turns, ""), Question(right, None, turns, "")


def values_of(judge: Judge, answer_ids: Iterable[int] | None = None) -> dict[Question, float | None]:
    """None stands for a failure."""
    opinions = judge.opinions.all() if answer_ids is None else judge.opinions.filter(answer__in=answer_ids)
    rows = opinions.values_list(*Question._fields, "value")
    return {Question(*asked): value for *asked, value in rows.iterator()}


def choose(kind: str, on_left: float, on_right: float) -> Choice:
    """From the two scores, or from the picks with the left answer shown first and with the right one."""
    orders_disagree = kind == Judge.Kind.LANGUAGE and on_left != -on_right
    if on_left == on_right or orders_disagree:
        return Choice.TIE
    return Choice.LEFT if on_left > on_right else Choice.RIGHT


@transaction.atomic
def settle(judge: Judge, comparisons: list[Comparison]) -> None:
    """Store the verdict of each comparison whose two opinions are in. Safe to repeat."""
    share_study(judge.study_id)
    answer_ids: set[int] = set()
    for comparison in comparisons:
        answer_ids |= comparison.answer_ids
    values = values_of(judge, answer_ids)
    votes = []
    for comparison in comparisons:
        on_left, on_right = (values.get(question) for question in comparison.questions(judge.kind))
        if on_left is not None and on_right is not None:
            votes.append(_vote(judge, comparison, choose(judge.kind, on_left, on_right)))
    Vote.objects.bulk_create(votes, ignore_conflicts=True)
    if votes and judge.voter.gives_head_start:  # Other judges' results can wait for the end of the run.
        mark_changed(judge.study_id)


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
