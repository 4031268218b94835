"""Which two contestants a voter should compare next."""

import heapq
import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from math import comb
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
MODELS_LISTED = 40  # With more in play, the ranking job writes no shortlists, and pairs are drawn without listing them.
DRAWS = 20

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
        self._tally, self.priorities, models_in_play = queries.read_pairing(voter)
        self.has_many_models = models_in_play > MODELS_LISTED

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

    def choose_among(self, models: Collection[int]) -> Pair:
        """Any two of them."""
        if len(models) > MODELS_LISTED:
            return next(self.draw_among(models))
        return self.choose(combinations(sorted(models), 2))

    def draw_among(self, models: Collection[int], *, ruled_out: Collection[Pair] = ()) -> Iterator[Pair]:
        """As `choose` among all pairs of `models`, without listing them. Gives a few more, in case one will not do.

        Where nearly all are ruled out, it may find none.
        """
        if len(models) < 2:
            return
        known = set(self.priorities.get("models", ())).intersection(models)
        new = [model for model in models if model not in known]
        if new and (len(known) < 2 or _random.random() < NEW_MODEL_SHARE):
            draws = self._draws_with_one_of(new, list(models))
        else:
            draws = self._draws_by_priority(known, ruled_out)
        yield from (pair for pair in draws if pair not in ruled_out)

    def _draws_with_one_of(self, new: list[int], models: list[int]) -> Iterator[Pair]:
        """Those that the voter has seen before come last."""
        seen = []
        for _ in range(DRAWS):
            one = _random.choice(new)
            other = _random.choice(models)
            if one == other:
                continue
            if pair_key(one, other) in self._tally:
                seen.append(pair_of(one, other))
            else:
                yield pair_of(one, other)
        yield from sorted(seen, key=lambda pair: self._tally[pair_key(*pair)])

    def _draws_by_priority(self, models: set[int], ruled_out: Collection[Pair]) -> Iterator[Pair]:
        """All the pairs that have no weight of their own take part as one, which is None."""
        stored = {}
        for key, weight in self.priorities["pairs"].items():
            pair = pair_of(*map(int, key.split("-")))
            if models.issuperset(pair):
                stored[pair] = max(weight, LEAST_WEIGHT)
        weights: dict[Pair | None, float] = {pair: weight for pair, weight in stored.items() if pair not in ruled_out}
        likeliest = max(weights, key=weights.__getitem__, default=None)
        if others := comb(len(models), 2) - len(stored):
            weights[None] = others * max(self.priorities["rest"], LEAST_WEIGHT)
        if likeliest and len(weights) > 1:
            rivals = sum(weight for pair, weight in weights.items() if pair != likeliest)
            weights[likeliest] = min(weights[likeliest], rivals * LARGEST_SHARE / (1 - LARGEST_SHARE))
        for _ in range(DRAWS):
            if not weights:
                return
            (drawn,) = _random.choices(list(weights), list(weights.values()))
            yield drawn or _draw_other_than(stored, list(models))
            # The likeliest gets no second chance, or it could pass its cap.
            for spent in {drawn, likeliest} - {None}:
                weights.pop(spent, None)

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


def _draw_other_than(pairs: Collection[Pair], models: list[int]) -> Pair:
    """There must be one."""
    while True:
        pair = pair_of(*_random.sample(models, 2))
        if pair not in pairs:
            return pair


def shuffled(one: T, other: T) -> tuple[T, T]:
    """The two in an order that nobody can predict."""
    return (one, other) if _random.getrandbits(1) else (other, one)
