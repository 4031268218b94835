"""A family of terms (personal, topic, length or answer), laid out for batched linear algebra.

A family has one block for each person, topic, band of lengths or prompt. A block has a slot for each model that its
votes involve, so a visitor with one vote costs a 2 x 2 matrix however many models there are. Personal blocks also have
a slot for each covariate. Every slot shadows one shared column: a model, a covariate, or a last, blank column that pads
blocks of similar size into one chunk.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from rankings.stats.table import Floats, Ints

CHUNK_CELLS = 150_000  # Keeps a chunk's matrices in the processor's cache.
DENSE_KEYS = 20_000_000


@dataclass(frozen=True, eq=False)
class Chunk:
    blocks: Ints
    group: int  # Of all its people. 0 in the other families.
    models: int  # Model slots in each block, with padding.
    own: int  # All slots in each block.
    slots: slice
    pairs: slice
    columns: Ints  # (blocks, models + covariates) shared columns.

    def view(self, by_slot: Floats) -> Floats:
        return by_slot[self.slots].reshape(len(self.blocks), self.own, *by_slot.shape[1:])

    def gather(self, shared: Floats) -> Floats:
        """Each block's part of a matrix over the shared columns."""
        if self.uniform:
            return shared[np.ix_(self.columns[0], self.columns[0])][None]
        return shared[self.columns[:, :, None], self.columns[:, None, :]]

    def scatter(self, matrices: Floats, shared: Floats) -> None:
        """Add each block's matrix into a matrix over the shared columns."""
        columns = self.columns
        if self.uniform:
            columns = columns[:1]
            matrices = matrices.sum(axis=0)
        cells = columns[:, :, None] * len(shared) + columns[:, None, :]
        shared += np.bincount(cells.ravel(), matrices.ravel(), shared.size).reshape(shared.shape)

    @cached_property
    def uniform(self) -> bool:
        return bool((self.columns == self.columns[0]).all())


class Family:
    def __init__(
        self, block: Ints, count: int, a: Ints, b: Ints, models: int, covariates: Floats, *, groups: Ints | None = None
    ) -> None:
        """`block` gives each vote's block, or -1. Only the personal family has `groups`, one for each block."""
        self.count = count
        self.models = models
        self.personal = groups is not None
        self.groups = np.zeros(count, np.intp) if groups is None else groups
        self.covariates = covariates
        self.blank = models + covariates.shape[1]
        applies = block >= 0
        self.rows = slice(None) if applies.all() else np.flatnonzero(applies)
        block = block[self.rows]
        # A key names one model in one block.
        keys, key_a, key_b = _distinct(block * models + a[self.rows], block * models + b[self.rows], count * models)
        sizes = np.bincount(keys // max(models, 1), minlength=count)
        first_key = np.cumsum(sizes) - sizes
        position = np.arange(len(keys)) - np.repeat(first_key, sizes)
        first_slot, first_pair, width = self._lay_out(sizes)

        self.column[np.repeat(first_slot, sizes) + position] = keys % max(models, 1)
        for chunk in self.chunks:
            by_block = self.column[chunk.slots].reshape(-1, chunk.own)
            chunk.columns[:, : chunk.models] = by_block[:, : chunk.models]
            self.column[chunk.slots] = chunk.columns[:, : chunk.own].ravel()
        # Slots share a prior variance: all of a block's models are of kind 0, and each covariate is a kind.
        self.real = self.column != self.blank
        self.kind = np.maximum(self.column - models + 1, 0) * self.real

        self.group_column = self.groups[self.block] * (self.blank + 1) + self.column  # In the groups' terms, flattened.

        left = position[key_a]
        right = position[key_b]
        first = first_slot[block]
        width = width[block]
        self.pair = first_pair[block] + left * width + right
        self.matrix = self._design_matrix(applies, first + left, first + right, first + width)
        self.transposed = self.matrix.T

    def __len__(self) -> int:
        return len(self.column)

    def by_slot(self, variance: Floats) -> Floats:
        """Spread (blocks, kinds) prior variances over the slots. Padding gets none, which pins it to zero."""
        return variance[self.block, self.kind] * self.real

    def dense(self, by_slot: Floats) -> Floats:
        """(blocks, shared columns), zero where a block has no slot."""
        spread = np.zeros((self.count, self.blank + 1))
        spread[self.block, self.column] = by_slot
        return spread

    def find(self, block: Ints, column: Ints) -> Ints:
        """The slot for each block and shared column, or -1 where there is none."""
        if not len(self):
            return np.full_like(block, -1)
        keys = self.block * (self.blank + 1) + self.column
        wanted = block * (self.blank + 1) + column
        order = np.argsort(keys)
        nearest = np.searchsorted(keys[order], wanted).clip(max=len(keys) - 1)
        slot = order[nearest]
        is_found = (keys[slot] == wanted) & (block >= 0) & (column >= 0)
        return np.where(is_found, slot, -1)

    def information(self, weight: Floats) -> Iterator[Floats]:
        """For each chunk, the likelihood's curvature between its slots and its columns: (blocks, own, columns)."""
        pairs = np.bincount(self.pair, weight[self.rows], self.cells)
        crossed = self.transposed @ (self.covariates * weight[:, None])
        for chunk in self.chunks:
            size = chunk.models
            diagonal = np.arange(chunk.models)
            links = pairs[chunk.pairs].reshape(-1, size, size)
            links = links + links.mT
            curvature = np.empty((len(chunk.blocks), chunk.own, chunk.columns.shape[1]))
            np.negative(links, out=curvature[:, :size, :size])
            curvature[:, diagonal, diagonal] = links.sum(axis=2)
            curvature[:, :, size:] = chunk.view(crossed)
            if self.personal:
                curvature[:, size:, :size] = curvature[:, :size, size:].mT
            yield curvature

    def _lay_out(self, sizes: Ints) -> tuple[Ints, Ints, Ints]:
        """Cut the blocks into chunks. Returns each block's first slot, first pair cell and padded number of models."""
        extra = np.arange(self.models, self.blank)
        width = _padded(sizes)
        first_slot = np.zeros_like(sizes)
        first_pair = np.zeros_like(sizes)
        self.chunks: list[Chunk] = []
        slot = 0
        pair = 0
        shape = self.groups * (self.models + 3) + width
        for one_shape in np.unique(shape).tolist():
            group, size = divmod(one_shape, self.models + 3)
            alike = np.flatnonzero(shape == one_shape)
            own = size + len(extra) * self.personal
            step = max(1, CHUNK_CELLS // (size + len(extra)) ** 2)
            for blocks in np.split(alike, range(step, len(alike), step)):
                first_slot[blocks] = slot + own * np.arange(len(blocks))
                first_pair[blocks] = pair + size**2 * np.arange(len(blocks))
                slots = slice(slot, slot + own * len(blocks))
                pairs = slice(pair, pair + size**2 * len(blocks))
                one_block = np.concatenate([np.full(size, self.blank), extra])
                columns = np.tile(one_block, (len(blocks), 1))
                self.chunks.append(Chunk(blocks, group, size, own, slots, pairs, columns))
                slot = slots.stop
                pair = pairs.stop
        self.cells = pair
        self.column = np.full(slot, self.blank)
        self.block = np.zeros(slot, np.intp)
        for chunk in self.chunks:
            self.block[chunk.slots] = np.repeat(chunk.blocks, chunk.own)
        return first_slot, first_pair, width

    def _design_matrix(self, applies: np.ndarray, left: Ints, right: Ints, first_covariate: Ints) -> csr_array:
        """(votes, slots): how much each slot adds to each vote's logit."""
        filled = 2 + self.covariates.shape[1] * self.personal
        slots = np.empty((len(left), filled), np.int32)
        values = np.empty((len(left), filled))
        slots[:, 0] = left
        slots[:, 1] = right
        values[:, 0] = 1
        values[:, 1] = -1
        for covariate in range(filled - 2):
            slots[:, 2 + covariate] = first_covariate + covariate
            values[:, 2 + covariate] = self.covariates[self.rows, covariate]
        starts = np.concatenate([[0], np.cumsum(applies) * filled]).astype(np.int32)
        return csr_array((values.ravel(), slots.ravel(), starts), shape=(len(applies), len(self)))


def _distinct(left: Ints, right: Ints, limit: int) -> tuple[Ints, Ints, Ints]:
    """The sorted distinct keys, and both columns as positions among them."""
    if limit > DENSE_KEYS:
        keys, inverse = np.unique(np.concatenate([left, right]), return_inverse=True)
        return keys, inverse[: len(left)], inverse[len(left) :]
    present = np.zeros(limit, bool)
    present[left] = True
    present[right] = True
    position = np.cumsum(present) - 1
    return np.flatnonzero(present), position[left], position[right]


def _padded(sizes: Ints) -> Ints:
    """Round sizes up to a short ladder, or to one size where that wastes too little to matter."""
    largest = max(2, int(sizes.max(initial=0)))
    if len(sizes) * largest**2 <= CHUNK_CELLS // 3:
        return np.full_like(sizes, largest)
    rungs = np.ceil(largest / 1.25 ** np.arange(40))
    ladder = np.unique(rungs.astype(np.intp).clip(2))
    return ladder[np.searchsorted(ladder, sizes)]
