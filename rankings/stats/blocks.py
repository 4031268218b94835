"""Which families of terms a table's votes call for, and the block of each vote in them."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from rankings.stats.table import PERCENTILES, Bools, Floats, Ints, VoteTable

MOST_TOPICS = 100
MOST_LONE_PROMPTS = 5000
LENGTH_BANDS = 2


class Blocks(NamedTuple):
    names: Sequence[Hashable]
    of_vote: Ints  # -1 where the family does not apply.


def common_topics(table: VoteTable) -> Blocks | None:
    """The topics with most votes. A single topic says nothing that the team's terms do not."""
    votes = np.bincount(table.topic[table.topic >= 0], minlength=len(table.topics))
    least = np.sort(votes)[-MOST_TOPICS - 1] if len(votes) > MOST_TOPICS else 0
    kept = votes > least
    kinds = kept.sum() + (table.topic < 0).any()  # Votes without a topic are one more kind.
    return _keep(table.topics, table.topic, kept) if kinds > 1 else None


def shared_prompts(table: VoteTable) -> Blocks | None:
    """An answer's luck can be told from chance only where a prompt has several votes."""
    votes = np.bincount(table.prompt[table.prompt >= 0], minlength=len(table.prompts))
    if not (votes > 1).any():
        return None
    lone_prompts = np.count_nonzero(votes == 1)
    least_votes = 2 if lone_prompts > MOST_LONE_PROMPTS else 1
    return _keep(table.prompts, table.prompt, votes >= least_votes)


def length_bands(table: VoteTable) -> Blocks | None:
    """Equal shares of a study's tasks, from short to long. Needed only where the dealer favoured short ones."""
    if table.length_percentile is None or not (table.length_percentile >= 0).any():
        return None
    return Blocks(range(LENGTH_BANDS), length_band(table.length_percentile))


def length_band(percentile: Ints) -> Ints:
    return np.where(percentile < 0, -1, percentile * LENGTH_BANDS // PERCENTILES)


def concentration(blocks: Blocks, other: Blocks) -> Floats:
    """For each of `blocks`, the share of the other family's variance that does not average out against the rest."""
    block = blocks.of_vote
    count = len(other.names)
    both = (block >= 0) & (other.of_vote >= 0)
    keys, votes = np.unique(block[both] * count + other.of_vote[both], return_counts=True)
    block_of_key, other_of_key = np.divmod(keys, count)
    within = votes / np.bincount(block[block >= 0])[block_of_key]
    overall = np.bincount(other.of_vote[both], minlength=count)[other_of_key] / max(both.sum(), 1)
    shares = np.bincount(block_of_key, within * (within - overall), len(blocks.names))
    return np.maximum(shares, 0.0)


def _keep(names: Sequence[Hashable], block: Ints, kept: Bools) -> Blocks:
    numbers = np.where(kept, np.cumsum(kept) - 1, -1)
    renumbered = np.append(numbers, -1)
    kept_names = [names[index] for index in np.flatnonzero(kept).tolist()]
    return Blocks(kept_names, renumbered[block])
