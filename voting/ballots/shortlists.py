"""The prompts that the ranking job has found best for a voter's next ballot, as `PairPriorities.weights` holds them."""

import random
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from typing import Any

from studies.usual_style import write_gap
from voting.ballots.pairing import Pair, pair_key

# The best ballots are mostly short. One in so many is on a random task, so that every topic and length keeps a share.
RANDOM_TASK_EVERY = 6
FIRST_RANDOM_TASK = 2  # Ballots before it, so that a sitting starts quickly.


def pack_shortlists(by_pair: Mapping[Pair, Sequence[int]], any_pair: Sequence[int], *, words: int) -> dict[str, Any]:
    """Prompts' ids, best first. `words` is a typical ballot's."""
    return {
        "prompts": {pair_key(*pair): list(prompt_ids) for pair, prompt_ids in by_pair.items()},
        "any_pair": list(any_pair),
        "words": words,
    }


def pack_norms(*, percentiles: Sequence[int], usual_styles: Mapping[str, Sequence[float]]) -> dict[str, Any]:
    """What is usual in the study. A ballot notes how it compares, so that rankings can allow for its being chosen.

    `percentiles` has the task's words at each, and `usual_styles` the mean log counts of each model, by its id.
    """
    return {"percentiles": list(percentiles), "usual_styles": dict(usual_styles)}


def is_due(priorities: Mapping[str, Any], *, dealt: int) -> bool:
    """Whether the next ballot comes from a shortlist, after so many."""
    return bool(priorities.get("any_pair")) and dealt % RANDOM_TASK_EVERY != FIRST_RANDOM_TASK


def listed_prompts(priorities: Mapping[str, Any], pair: Pair) -> list[int]:
    for_pair = priorities["prompts"].get(pair_key(*pair), [])
    return list(dict.fromkeys(for_pair + priorities["any_pair"]))


def length_percentile(priorities: Mapping[str, Any], words: int) -> int | None:
    """Tasks of equal length share their percentiles at random. None where the dealer favours no length."""
    percentiles = priorities.get("percentiles")
    if not percentiles:
        return None
    lowest = min(bisect_left(percentiles, words), len(percentiles) - 1)
    highest = max(bisect_right(percentiles, words) - 1, lowest)
    return random.randint(lowest, highest)


def usual_style_gap(priorities: Mapping[str, Any], left: int, right: int) -> str | None:
    """Between two contestants. None if the ranking job has not seen answers by both."""
    styles = priorities.get("usual_styles", {})
    if str(left) not in styles or str(right) not in styles:
        return None
    sides = zip(styles[str(left)], styles[str(right)], strict=True)
    return write_gap(of_left - of_right for of_left, of_right in sides)
