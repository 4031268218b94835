"""How far people's own-votes rankings stray from the team's, beside how far noise alone would take them.

The correlations are those of Garbacea, Wang and Tan, Personalized Benchmarking (arXiv 2604.18943).
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rankings.stats.classic import DEFAULT_ELO_K, classic
from rankings.stats.figures import Classic, Spread
from rankings.stats.table import Ints, VoteTable

LEAST_VOTES = 25
LOW = 0.1
# The baseline stops at whichever comes first.
BASELINE_RANKINGS = 400
BASELINE_WORK = 200_000  # In votes, with an allowance for fits of many models.


@dataclass(frozen=True)
class Correlations:
    observed: Spread
    noise: Spread  # What people with identical tastes would show on the same pairs.
    by_voter: dict[str, float]


@dataclass(frozen=True)
class Divergence:
    people: int  # With at least 25 votes.
    elo: Correlations | None  # None when nobody qualifies, or nobody else has voted.
    bradley_terry: Correlations | None


def divergence(
    table: VoteTable,
    *,
    elo_k: float = DEFAULT_ELO_K,
    team: Classic | None = None,
    people: Mapping[str, Classic] | None = None,
) -> Divergence:
    """Pass the classic figures of `team` and `people` if they are at hand, to save computing them again."""
    by_voter = zip(table.voters, table.rows_by_voter(), strict=True)
    rows = {voter: own for voter, own in by_voter if LEAST_VOTES <= len(own) < len(table)}
    if not rows:
        return Divergence(0, None, None)
    team = team or classic(table, elo_k=elo_k)
    if people:
        own = {voter: people[voter] for voter in rows}
    else:
        own = {voter: classic(table, rows[voter], elo_k=elo_k) for voter in rows}
    noise = _noise(table, list(rows.values()), elo_k)

    def correlate(method: str) -> Correlations | None:
        shared = getattr(team, method)
        found = {voter: spearman(getattr(result, method), shared) for voter, result in own.items()}
        observed = {voter: value for voter, value in found.items() if value is not None}
        shuffled = [spearman(getattr(result, method), shared) for result in noise]
        by_chance = [value for value in shuffled if value is not None]
        if not observed or not by_chance:
            return None
        return Correlations(_spread(list(observed.values())), _spread(by_chance), observed)

    return Divergence(len(rows), correlate("elo"), correlate("bradley_terry"))


def spearman(own: Mapping[str, float], team: Mapping[str, float]) -> float | None:
    """Over the models in `own`. None where either side rates them all alike."""
    team_ratings = [team[model] for model in own]
    ratings = np.round([list(own.values()), team_ratings], 2)
    ranks = np.sign(ratings[:, :, None] - ratings[:, None, :]).sum(axis=2)  # Centred, with ties averaged.
    scale = np.sqrt((ranks**2).sum(axis=1).prod())
    return float(ranks[0] @ ranks[1] / scale) if scale else None


def _noise(table: VoteTable, people: list[Ints], elo_k: float) -> list[Classic]:
    """Shuffle outcomes among the votes on each pair: everyone keeps their pairs, and the team keeps its results."""
    random = np.random.default_rng(0)
    flipped = table.a > table.b
    pair = np.minimum(table.a, table.b) * len(table.models) + np.maximum(table.a, table.b)
    score = np.where(flipped, 1 - table.score, table.score)
    in_order = np.argsort(pair, kind="stable")
    results: list[Classic] = []
    work = 0
    while True:
        shuffled = np.empty_like(score)
        in_random_order = np.argsort(pair + random.random(len(pair)))
        shuffled[in_order] = score[in_random_order]
        alike = replace(table, score=np.where(flipped, 1 - shuffled, shuffled))
        for person in random.permutation(len(people)):
            results.append(classic(alike, people[person], elo_k=elo_k))
            work += len(people[person]) + len(results[-1].elo) ** 2 // 10
            if len(results) >= BASELINE_RANKINGS or work >= BASELINE_WORK:
                return results
        work += len(table) // 10  # Shuffling is work too, where few people of many qualify.


def _spread(values: list[float]) -> Spread:
    share_low = np.mean(np.array(values) < LOW)
    return Spread(float(np.mean(values)), float(np.median(values)), float(share_low))
