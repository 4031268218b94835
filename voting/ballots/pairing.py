"""Which two contestants a voter should compare next."""

import heapq
import json
import random
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from jobs.sql import Statement, execute
from voting.models import Voter

T = TypeVar("T")
Pair = tuple[int, int]  # Contestant ids, the lower first.

PAIRS_STORED = 120  # The rest share one weight, so that a row stays small however many models there are.
# People can see which models lead, so the likeliest pair must never be a safe guess.
LARGEST_SHARE = 0.5
NEW_MODEL_SHARE = 0.5

READ = """
    SELECT (SELECT counts FROM voting_pairtally WHERE voter_id = %s),
           (SELECT weights FROM voting_pairpriorities WHERE voter_id = %s)"""
SAVE_TALLY = """
    INSERT INTO voting_pairtally (voter_id, counts) VALUES (%s, %s)
    ON CONFLICT (voter_id) DO UPDATE SET counts = excluded.counts"""

_random = random.SystemRandom()


def pair_of(one: int, other: int) -> Pair:
    return (one, other) if one < other else (other, one)


def pair_key(one: int, other: int) -> str:
    return "{}-{}".format(*pair_of(one, other))


def pack_priorities(pairs: Sequence[Pair], weights: Sequence[float]) -> dict[str, Any]:
    """What `PairPriorities.weights` holds, from a positive weight for every pair of the models in play."""
    kept = heapq.nlargest(PAIRS_STORED, range(len(pairs)), key=weights.__getitem__)
    rest = max(sum(weights) - sum(weights[at] for at in kept), 0) / max(len(pairs) - len(kept), 1)
    return {
        "models": sorted(set().union(*pairs)),
        "pairs": {pair_key(*pairs[at]): float(f"{weights[at]:.3g}") for at in kept},
        "rest": float(f"{rest:.3g}"),
    }


class PairChooser:
    """Draws pairs by the ranking job's priorities; where it has none, takes the pair that the voter has seen least."""

    def __init__(self, voter: Voter) -> None:
        self._voter = voter
        self._counts, self._priorities = (json.loads(text or "{}") for text in execute(READ, voter.pk, voter.pk)[0])

    def choose(self, pairs: Iterable[Pair]) -> Pair:
        known, offered = set(self._priorities.get("models", ())), list(pairs)
        weighed = [pair for pair in offered if known.issuperset(pair)]
        unweighed = [pair for pair in offered if not known.issuperset(pair)]  # With a model added since.
        if unweighed and (not weighed or _random.random() < NEW_MODEL_SHARE):
            return self._least_seen(unweighed)
        stored, rest = self._priorities["pairs"], self._priorities["rest"]
        weights = [max(stored.get(pair_key(*pair), rest), 1e-12) for pair in weighed]
        if len(weights) > 1:
            largest = weights.index(max(weights))
            others = sum(weights[:largest]) + sum(weights[largest + 1 :])
            weights[largest] = min(weights[largest], others * LARGEST_SHARE / (1 - LARGEST_SHARE))
        return _random.choices(weighed, weights)[0]

    def _least_seen(self, pairs: list[Pair]) -> Pair:
        seen = {pair: self._counts.get(pair_key(*pair), 0) for pair in pairs}
        fewest = min(seen.values())
        return _random.choice([pair for pair, times in seen.items() if times == fewest])

    def tally(self, pair: Pair) -> Statement:
        """The write that counts `pair` as dealt."""
        key = pair_key(*pair)
        self._counts[key] = self._counts.get(key, 0) + 1
        return SAVE_TALLY, self._voter.pk, json.dumps(self._counts)


def shuffled(one: T, other: T) -> tuple[T, T]:
    """The two in an order that nobody can predict."""
    return (one, other) if _random.getrandbits(1) else (other, one)
