"""Elo and Bradley-Terry from one set of votes alone, as other leaderboards compute them."""

import contextlib
from functools import lru_cache

import choix
import numpy as np

from rankings.stats.figures import Classic, EloHistory
from rankings.stats.scale import BASE_RATING, POINTS_PER_LOGIT
from rankings.stats.table import Floats, Ints, VoteTable
from rankings.stats.wins import groups_that_met, laplacian, reachable, win_matrix

DEFAULT_ELO_K = 32.0
# Where no maximum exists, each model gets a pull to the middle that is worth a fraction of one vote.
REGULARISATION = 0.2
EVERY_ROW = slice(None)
FEW_VOTES = 3

_Rated = tuple[list[float], list[float], list[list[int]], bool]  # Elo, Bradley-Terry, groups, whether regularised.


def classic(table: VoteTable, rows: Ints | slice = EVERY_ROW, *, elo_k: float = DEFAULT_ELO_K) -> Classic:
    """The classic figures from all votes, or from `rows` (one of `table.rows_by_voter()`)."""
    played, a, b = _renumber(table, rows)
    names = [table.models[model] for model in played.tolist()]
    score = table.score[rows]
    votes = tuple(zip(a.tolist(), b.tolist(), score.tolist(), strict=True)) if len(score) <= FEW_VOTES else ()
    # Logs with thousands of visitors ask for the same few tiny fits again and again.
    found = _rate_few(votes, len(names), elo_k) if votes else _rate(a, b, score, len(names), elo_k)
    elo, ratings, groups, regularised = found
    named_groups = []
    for group in groups:
        named_groups.append(tuple(names[model] for model in group))
    rated = set(names)
    return Classic(
        votes=len(score),
        elo=_best_first(names, elo),
        bradley_terry=_best_first(names, ratings),
        regularised=regularised,
        groups=tuple(named_groups),
        unrated=tuple(name for name in table.models if name not in rated),
    )


def classic_by_voter(table: VoteTable, *, elo_k: float = DEFAULT_ELO_K) -> dict[str, Classic]:
    rows_by_voter = zip(table.voters, table.rows_by_voter(), strict=True)
    return {voter: classic(table, rows, elo_k=elo_k) for voter, rows in rows_by_voter}


def elo_history(
    table: VoteTable, rows: Ints | slice = EVERY_ROW, *, elo_k: float = DEFAULT_ELO_K, points: int = 60
) -> EloHistory:
    """Elo at the start and at up to `points` evenly spaced moments after it."""
    played, a, b = _renumber(table, rows)
    score = table.score[rows]
    evenly_spaced = np.linspace(0, len(score), points + 1)
    stops = np.unique(evenly_spaced.round().astype(int)).tolist()
    elo = [BASE_RATING] * len(played)
    moments = []
    for start, stop in zip([0, *stops], stops, strict=False):
        _play(elo, a[start:stop], b[start:stop], score[start:stop], elo_k)
        moments.append(elo.copy())
    names = [table.models[model] for model in played.tolist()]
    by_model = zip(*moments, strict=True)
    return EloHistory(tuple(stops), dict(zip(names, by_model, strict=True)))


def bradley_terry(wins: Floats) -> tuple[Floats, list[list[int]], bool]:
    """Logits centred within each group of models that met, the groups, and whether any fit was regularised."""
    logits = np.zeros(len(wins))
    groups = groups_that_met(wins)
    regularised = False
    for group in groups:
        own = wins[group][:, group]
        if len(own) <= 4:
            logits[group], pulled = _fit_tiny(own.tobytes(), len(own))
        else:
            logits[group], pulled = _fit_group(own)
        regularised |= pulled
    return logits, groups, regularised


def _rate(a: Ints, b: Ints, score: Floats, size: int, elo_k: float) -> _Rated:
    elo = [BASE_RATING] * size
    _play(elo, a, b, score, elo_k)
    logits, groups, regularised = bradley_terry(win_matrix(a, b, score, size))
    return elo, (BASE_RATING + POINTS_PER_LOGIT * logits).tolist(), groups, regularised


@lru_cache(maxsize=4096)
def _rate_few(votes: tuple[tuple[int, int, float], ...], size: int, elo_k: float) -> _Rated:
    a, b, score = map(np.array, zip(*votes, strict=True))
    return _rate(a, b, score, size, elo_k)


def _fit_group(wins: Floats) -> tuple[Floats, bool]:
    if reachable(wins).all():
        # A maximum exists, but a long thin chain of wins can put it beyond floating point.
        with contextlib.suppress(RuntimeError, ValueError), np.errstate(all="ignore"):
            logits = choix.ilsr_pairwise_dense(wins, initial_params=_near_maximum(wins), max_iter=500, tol=1e-5)
            return logits, False
    size = len(wins)
    logits = choix.ilsr_pairwise_dense(wins, alpha=REGULARISATION / size, max_iter=10_000, tol=1e-4 * size)
    return logits, True


def _near_maximum(wins: Floats) -> Floats:
    """A few Newton steps, each far cheaper than a round of choix's, which then needs two rounds instead of a dozen."""
    games = wins + wins.T
    won = wins.sum(axis=1)
    logits = np.zeros(len(wins))
    for _ in range(8):
        strength = np.exp(logits)
        chance = strength[:, None] / (strength[:, None] + strength)
        expected = games * chance
        curvature = laplacian(expected * chance.T) + 1
        step = np.linalg.solve(curvature, won - expected.sum(axis=1))
        largest = np.abs(step).max()
        logits += step / max(1, largest / 2)
        if largest < 1e-3:
            break
    return logits


@lru_cache(maxsize=4096)
def _fit_tiny(wins: bytes, size: int) -> tuple[Floats, bool]:
    return _fit_group(np.frombuffer(wins).reshape(size, size))


def _renumber(table: VoteTable, rows: Ints | slice) -> tuple[Ints, Ints, Ints]:
    """The models in these votes, and both sides as positions among them."""
    present = table.votes_by_model(rows) > 0
    position = present.cumsum() - 1
    return present.nonzero()[0], position[table.a[rows]], position[table.b[rows]]


def _play(elo: list[float], a: Ints, b: Ints, score: Floats, k: float) -> None:
    for left, right, result in zip(a.tolist(), b.tolist(), score.tolist(), strict=True):
        gap = (elo[right] - elo[left]) / 400
        expected = 1 / (1 + 10.0**gap) if gap < 300 else 0.0  # A huge K must not overflow.
        change = k * (result - expected)
        elo[left] += change
        elo[right] -= change


def _best_first(names: list[str], ratings: list[float]) -> dict[str, float]:
    rated = zip(names, ratings, strict=True)
    return dict(sorted(rated, key=lambda item: -item[1]))
