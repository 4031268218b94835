"""The votes of one study as arrays: the input of every statistic in this package."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

STYLE_FEATURES = ("length", "headings", "lists", "bold", "code")
PERCENTILES = 100
SCORES = {"model_a": 1.0, "model_b": 0.0, "tie": 0.5, "both_bad": 0.5}
_PER_VOTE = (
    *("voter", "a", "b", "score", "both_bad", "prompt", "topic"),
    *("style_a", "style_b", "length_percentile", "usual_style_gap"),
)


@dataclass(frozen=True, eq=False)
class JudgeScores:
    """What a judge makes of each model and answer, in log odds. `rankings.stats.head_start` computes them."""

    models: Mapping[str, float]
    answers: Mapping[tuple[Hashable, str], float]  # By prompt and model: how far it lies above its model's score.


@dataclass(frozen=True, eq=False)
class VoteTable:
    """One row for each vote, oldest first. The index columns point into the tuples of names, and -1 means unknown."""

    models: tuple[str, ...]
    voters: tuple[str, ...]
    prompts: tuple[Hashable, ...]
    topics: tuple[str, ...]
    voter: Ints
    a: Ints  # Shown on the left.
    b: Ints
    score: Floats  # For `a`: 1, 0, or 0.5 for a tie and for "both bad".
    both_bad: Bools
    prompt: Ints
    topic: Ints
    # (votes, STYLE_FEATURES) counts, NaN where the answer is not at hand. None when no answer is.
    style_a: Floats | None = None
    style_b: Floats | None = None
    # Of the task among a study's, from 0 to 99, where the dealer favoured short tasks; else -1. None if it never did.
    length_percentile: Ints | None = None
    # (votes, STYLE_FEATURES), where the dealer chose the answers: `a`'s mean log counts on all tasks, less `b`'s.
    usual_style_gap: Floats | None = None
    group_of: Mapping[str, str] = field(default_factory=dict)  # By voter, for those who are in one.
    head_start: JudgeScores | None = None

    def __post_init__(self) -> None:
        for name in _PER_VOTE:
            column = getattr(self, name)
            if column is not None and len(column) != len(self.a):
                raise ValueError(f"`{name}` has {len(column)} rows, but there are {len(self.a)} votes.")
        if (self.style_a is None) != (self.style_b is None):
            raise ValueError("Give the style of both answers or of neither.")

    def __len__(self) -> int:
        return len(self.a)

    @classmethod
    def build(
        cls,
        *,
        model_a: Sequence[str],
        model_b: Sequence[str],
        winner: Sequence[str] | None = None,
        voter: Sequence[str] | None = None,
        prompt: Sequence[Hashable] | None = None,
        topic: Sequence[str | None] | None = None,
        style_a: ArrayLike | None = None,
        style_b: ArrayLike | None = None,
        models: Iterable[str] = (),
        voters: Iterable[str] = (),
        group: Sequence[str | None] | None = None,
        length_percentile: Sequence[int | None] | None = None,
        usual_style_gap: ArrayLike | None = None,
    ) -> Self:
        """Make a table from parallel columns.

        `winner` holds the keys of SCORES, and is left out for rows that are to be predicted. A `prompt` is any key;
        in `prompt` and `topic`, None and "" mean unknown. A style row holds the counts of STYLE_FEATURES, or is None.
        `models` and `voters` come first in the table, and may name some that have no votes. A voter is in the last
        `group` that their rows name.
        """
        count = len(model_a)
        model_names, (a, b) = _encode(models, model_a, model_b)
        if winner is not None and (a == b).any():
            row = np.flatnonzero(a == b)[0]
            raise ValueError(f"Vote {row + 1} compares {model_names[a[row]]!r} with itself.")
        voter_names, (who,) = _encode(voters, [""] * count if voter is None else voter)
        prompts, prompt_index = _encode_optional(prompt, count)
        topics, topic_index = _encode_optional(topic, count)
        outcome = _outcomes(["tie"] * count if winner is None else winner)
        return cls(
            models=model_names,
            voters=voter_names,
            prompts=prompts,
            topics=topics,
            voter=who,
            a=a,
            b=b,
            score=np.array(list(SCORES.values()))[outcome],
            both_bad=outcome == list(SCORES).index("both_bad"),
            prompt=prompt_index,
            topic=topic_index,
            style_a=_style_rows(style_a),
            style_b=_style_rows(style_b),
            length_percentile=_percentiles(length_percentile),
            usual_style_gap=_style_rows(usual_style_gap),
            group_of=_last_groups(voter, group),
        )

    def select(self, rows: Bools | Ints) -> Self:
        """These votes alone (a mask or row numbers), with every name kept."""
        columns = {name: getattr(self, name) for name in _PER_VOTE}
        selected = {name: column[rows] for name, column in columns.items() if column is not None}
        return replace(self, **selected)

    def rows_by_voter(self) -> list[Ints]:
        """For each voter, the numbers of their rows, oldest first."""
        ends = np.cumsum(np.bincount(self.voter, minlength=len(self.voters)))
        rows = np.argsort(self.voter, kind="stable")
        return [rows[start:stop] for start, stop in pairwise([0, *ends.tolist()])]

    def votes_by_model(self, rows: Bools | Ints | slice = slice(None)) -> Ints:
        """How many of these votes each model took part in."""
        size = len(self.models)
        return np.bincount(self.a[rows], minlength=size) + np.bincount(self.b[rows], minlength=size)

    def fair_weights(self) -> Floats:
        """For each vote, how many it would be if tasks of every length were dealt alike. The mean is 1."""
        weights = np.ones(len(self))
        if self.length_percentile is None:
            return weights
        chosen = np.flatnonzero(self.length_percentile >= 0)
        if not chosen.size:
            return weights
        seen, at, votes = np.unique(self.length_percentile[chosen], return_inverse=True, return_counts=True)
        # Each percentile with votes stands for those that lie nearest to it.
        borders = np.concatenate([[0], (seen[1:] + seen[:-1] + 1) / 2, [PERCENTILES]])
        share = np.diff(borders) / PERCENTILES
        weights[chosen] = (share / votes)[at] * len(chosen)
        return weights


def _look_up(index: Mapping[Any, int], column: Sequence[Any]) -> Ints:
    return np.fromiter(map(index.__getitem__, column), np.intp, len(column))


def _encode(first: Iterable[str], *columns: Sequence[str]) -> tuple[tuple[str, ...], list[Ints]]:
    """The rest are sorted, so that the order of the votes decides nothing."""
    given = dict.fromkeys(first)
    others = set().union(*columns) - given.keys()
    names = (*given, *sorted(others))
    index = {name: number for number, name in enumerate(names)}
    return names, [_look_up(index, column) for column in columns]


def _encode_optional(column: Sequence[Any] | None, count: int) -> tuple[tuple[Any, ...], Ints]:
    if column is None:
        return (), np.full(count, -1, np.intp)
    names = tuple(sorted(set(column) - {None, ""}, key=str))
    index = {name: number for number, name in enumerate(names)}
    return names, _look_up({None: -1, "": -1} | index, column)


def _outcomes(winner: Sequence[str]) -> Ints:
    try:
        return _look_up({name: number for number, name in enumerate(SCORES)}, winner)
    except KeyError as error:
        raise ValueError(f"Unknown winner {error}: expected one of {', '.join(SCORES)}.") from None


def _style_rows(rows: Any) -> Floats | None:
    if rows is None:
        return None
    if not isinstance(rows, np.ndarray):
        unknown = (np.nan,) * len(STYLE_FEATURES)
        rows = [unknown if row is None else row for row in rows]
    return np.asarray(rows, np.float64).reshape(len(rows), len(STYLE_FEATURES))


def _percentiles(column: Sequence[int | None] | None) -> Ints | None:
    if column is None:
        return None
    given = [value for value in column if value is not None]
    if not all(0 <= value < PERCENTILES for value in given):
        raise ValueError(f"A length percentile must be from 0 to {PERCENTILES - 1}.")
    return np.array([-1 if value is None else value for value in column], np.intp) if given else None


def _last_groups(voter: Sequence[str] | None, group: Sequence[str | None] | None) -> dict[str, str]:
    if voter is None or group is None:
        return {}
    return {who: name for who, name in zip(voter, group, strict=True) if who and name}
