"""A study's votes as arrays of ids, and how to bring such arrays up to date without reading them all again."""

from dataclasses import dataclass, replace

import numpy as np
from django.db.models import BigIntegerField, Case, Count, Max, QuerySet, Subquery, Sum, Value, When
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from rankings.stats.table import STYLE_FEATURES
from studies.models import Reply, Study
from studies.usual_style import read_gap
from voting.models import Choice, Vote

Ids = NDArray[np.int64]

ID_COLUMNS = ("pk", "voter", "left", "right", "prompt", "left_answer", "right_answer")  # 0 stands for none.
COLUMNS = (*ID_COLUMNS, "turns", "outcome", "length_percentile")
OUTCOMES = (Choice.LEFT, Choice.RIGHT, Choice.TIE, Choice.BOTH_BAD)
# The newest votes are always read again: they are the ones that get undone, or commit out of order.
# If that is not enough, the second number is tried, and then all.
RECENT_VOTES = (100, 10_000)
_IDS_A_QUERY = 900
_ROWS_AT_ONCE = 5_000


@dataclass(frozen=True, eq=False)
class VoteRows:
    ids: Ids  # (votes, COLUMNS), oldest first.
    style: NDArray[np.float32]  # (votes, 2 sides, STYLE_FEATURES), NaN where there is no text.
    usual_style_gap: NDArray[np.float32]  # (votes, STYLE_FEATURES), NaN where a vote has none.
    last_batch: int = 0  # An import may add texts to old votes.
    other_changes: int | None = None

    def column(self, name: str) -> Ids:
        return self.ids[:, COLUMNS.index(name)]


def read_rows(votes: QuerySet[Vote]) -> VoteRows:
    numbered = [When(choice=choice, then=Value(number)) for number, choice in enumerate(OUTCOMES)]
    columns = [Coalesce(name, 0, output_field=BigIntegerField()) for name in ID_COLUMNS]
    percentile = Coalesce("length_percentile", -1, output_field=BigIntegerField())
    rows = votes.order_by("pk").values_list(*columns, "turns", Case(*numbered), percentile, "usual_style_gap")
    parts = []
    gaps = []
    last_pk = 0
    while True:  # In short queries, because the database does not share this process's low priority.
        part = list(rows.filter(pk__gt=last_pk)[:_ROWS_AT_ONCE])
        cells = np.array(part, object).reshape(-1, len(COLUMNS) + 1)
        parts.append(cells[:, :-1].astype(np.int64))
        gaps.append(_usual_style_gaps(cells[:, -1]))
        if len(part) < _ROWS_AT_ONCE:
            break
        last_pk = part[-1][0]
    ids = np.concatenate(parts)
    answers = ids[:, [COLUMNS.index("left_answer"), COLUMNS.index("right_answer")]]
    turns = ids[:, [COLUMNS.index("turns")]]
    return VoteRows(ids, _styles(answers, turns), np.concatenate(gaps))


def current_rows(study: Study, known: VoteRows | None) -> VoteRows:
    """Every ranked vote. The older part of `known` is reused if votes were only added, or its sums still match.

    So nothing that deletes, undoes or moves votes has to tell any worker about it.
    """
    votes = study.votes.ranked()
    last_batch = study.batches.aggregate(last=Max("pk", default=0))["last"]
    if known and known.last_batch == last_batch:
        for count in RECENT_VOTES:
            older = known.ids[:-count]
            if not len(older):
                break
            later = votes.filter(pk__gt=int(older[-1, 0]))
            changes = _other_changes(study, len(older), later)
            if changes == known.other_changes or _still_stand(votes, older):
                recent = read_rows(later)
                ids = np.concatenate([older, recent.ids])
                style = np.concatenate([known.style[:-count], recent.style])
                gaps = np.concatenate([known.usual_style_gap[:-count], recent.usual_style_gap])
                return VoteRows(ids, style, gaps, last_batch, changes)
    changes = _other_changes(study, 0, votes)
    return replace(read_rows(votes), last_batch=last_batch, other_changes=changes)


def _other_changes(study: Study, earlier: int, later: QuerySet[Vote]) -> int:
    """The revision less the number of votes: casting one adds to both, and any other change to the revision alone.

    One statement reads both, so that they are of the same moment.
    """
    counted = Coalesce(Subquery(later.values("study").annotate(count=Count("pk")).values("count")), 0)
    found = Study.objects.filter(pk=study.pk).values_list("revision", counted)
    return sum(revision - count for revision, count in found) - earlier


def _still_stand(votes: QuerySet[Vote], ids: Ids) -> bool:
    sums = {f"sum_{name}": Sum(name, default=0, output_field=BigIntegerField()) for name in ID_COLUMNS}
    found = votes.filter(pk__lte=int(ids[-1, 0])).aggregate(count=Count("pk"), **sums)
    stored_sums = [found[name] for name in sums]
    known_sums = ids[:, : len(ID_COLUMNS)].sum(axis=0).tolist()
    return found["count"] == len(ids) and stored_sums == known_sums


def score_for_left(choice: str) -> float:
    """A tie and "both bad" are half a win."""
    if choice == Choice.LEFT:
        return 1.0
    return 0.0 if choice == Choice.RIGHT else 0.5


def turn_keys(ids: Ids, turns: Ids) -> Ids:
    """One number for a prompt or an answer at a turn."""
    return ids << 16 | turns


def _styles(answers: Ids, turns: Ids) -> NDArray[np.float32]:
    wanted = np.unique(answers[answers > 0]).tolist()
    replies = Reply.objects.order_by("answer_id", "turn").values_list("answer", "turn", *STYLE_FEATURES)
    rows: list[tuple[int, ...]] = []
    for start in range(0, len(wanted), _IDS_A_QUERY):
        rows.extend(replies.filter(answer__in=wanted[start : start + _IDS_A_QUERY]))
    found = np.array(rows, np.int64).reshape(len(rows), 2 + len(STYLE_FEATURES))
    no_text = np.full(len(STYLE_FEATURES), np.nan)  # The last row, which a position of -1 picks.
    styles = np.vstack([found[:, 2:], no_text]).astype(np.float32)
    found_keys = turn_keys(found[:, 0], found[:, 1])
    return styles[positions(found_keys, turn_keys(answers, turns))]


def _usual_style_gaps(texts: np.ndarray) -> NDArray[np.float32]:
    gaps = np.full((len(texts), len(STYLE_FEATURES)), np.nan, np.float32)
    if (noted := np.flatnonzero(texts)).size:
        gaps[noted] = [read_gap(text) for text in texts[noted]]
    return gaps


def positions(ascending: Ids, wanted: Ids) -> NDArray[np.intp]:
    """Where each of `wanted` is in `ascending`, or -1."""
    at = np.searchsorted(ascending, wanted)
    return np.where(np.append(ascending, -1)[at] == wanted, at, -1)
