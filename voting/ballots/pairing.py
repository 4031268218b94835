"""Which two contestants a voter should compare next."""

import heapq
import random
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, TypeVar

from voting import queries
from voting.models import PairTally, Voter

T = TypeVar("T")
Pair = tuple[int, int]  # Contestant ids, the lower first.

PAIRS_STORED = 120  # The rest share one weight, so that a row stays small however many models there are.
# People can see which models lead, so the likeliest pair must never be a safe guess.
LARGEST_SHARE = 0.5
NEW_MODEL_SHARE = 0.5
LEAST_WEIGHT = 1e-12

_random = random.SystemRandom()


def pair_of(one: int, other: int) -> Pair:
    return (one, other) if one < other else (other, one)


def pair_key(one: int, other: int) -> str:
    lower, higher = pair_of(one, other)
    return f"{lower}-{higher}"


def pack_priorities(pairs: Sequence[Pair], weights: Sequence[float]) -> dict[str, Any]:
    """What `PairPriorities.weights` holds, from a positive weight for every pair of the models in play."""
    kept = heapq.nlargest(PAIRS_STORED, range(len(pairs)), key=weights.__getitem__)
    weight_kept = sum(weights[at] for at in kept)
    weight_left = max(sum(weights) - weight_kept, 0)
    pairs_left = max(len(pairs) - len(kept), 1)
    return {
        "models": sorted(set().union(*pairs)),
        "pairs": {pair_key(*pairs[at]): _to_three_digits(weights[at]) for at in kept},
        "rest": _to_three_digits(weight_left / pairs_left),
    }


def _to_three_digits(weight: float) -> float:
    return float(f"{weight:.3g}")


class PairChooser:
    """Draws pairs by the ranking job's priorities; where it has none, takes the pair that the voter has seen least."""

    def __init__(self, voter: Voter) -> None:
        self._voter = voter
        self._tally, self.priorities = queries.read_tally_and_priorities(voter)

    @property
    def dealt(self) -> int:
        return sum(self._tally.values())

    def draw_wanted(self) -> Pair:
        """A pair to find a prompt for."""
        return self._draw_by_priority(self._weighed_pairs())

    def choose(self, pairs: Iterable[Pair], wanted: Pair | None = None) -> Pair:
        """`wanted` is from `draw_wanted`. If it is one of the pairs, it gives way only to a new model."""
        known_models = set(self.priorities.get("models", ()))
        weighed = []
        unweighed = []  # With a model that was added since the priorities were written.
        for pair in pairs:
            if known_models.issuperset(pair):
                weighed.append(pair)
            else:
                unweighed.append(pair)
        if unweighed and (not weighed or _random.random() < NEW_MODEL_SHARE):
            return self._draw_least_seen(unweighed)
        if not wanted:
            return self._draw_by_priority(weighed)
        return wanted if wanted in weighed else self._draw_substitute(weighed)

    def _weighed_pairs(self) -> list[Pair]:
        return list(combinations(self.priorities["models"], 2))

    def _draw_by_priority(self, pairs: list[Pair]) -> Pair:
        return _random.choices(pairs, self._shares(pairs))[0]

    def _draw_substitute(self, pairs: list[Pair]) -> Pair:
        """Each pair has had a chance of being wanted, and gets only the rest of its share, or it could pass the cap."""
        all_pairs = self._weighed_pairs()
        had = dict(zip(all_pairs, self._shares(all_pairs), strict=True))
        due = zip(pairs, self._shares(pairs), strict=True)
        owed = [max(share - had[pair], LEAST_WEIGHT) for pair, share in due]
        return _random.choices(pairs, owed)[0]

    def _shares(self, pairs: list[Pair]) -> list[float]:
        stored = self.priorities["pairs"]
        rest = self.priorities["rest"]
        weights = [max(stored.get(pair_key(*pair), rest), LEAST_WEIGHT) for pair in pairs]
        if len(weights) > 1:
            largest = weights.index(max(weights))
            others = sum(weights[:largest]) + sum(weights[largest + 1 :])
            weights[largest] = min(weights[largest], others * LARGEST_SHARE / (1 - LARGEST_SHARE))
        total = sum(weights)
        return [weight / total for weight in weights]

    def _draw_least_seen(self, pairs: list[Pair]) -> Pair:
        seen = {pair: self._tally.get(pair_key(*pair), 0) for pair in pairs}
        fewest = min(seen.values())
        return _random.choice([pair for pair, times in seen.items() if times == fewest])

    def tally_with(self, pair: Pair) -> dict[str, int]:
        """What `PairTally.counts` must hold once `pair` has been dealt."""
        key = pair_key(*pair)
        return self._tally | {key: self._tally.get(key, 0) + 1}

    def save_as_dealt(self, pair: Pair) -> None:
        PairTally.objects.update_or_create(voter=self._voter, defaults={"counts": self.tally_with(pair)})


def shuffled(one: T, other: T) -> tuple[T, T]:
    """The two in an order that nobody can predict."""
    return (one, other) if _random.getrandbits(1) else (other, one)
