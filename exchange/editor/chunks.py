"""Working through many prompts a few at a time, since SQLite takes only so many values in one query."""

from collections.abc import Iterator, Sequence

IDS_A_QUERY = 500


def in_chunks(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    for start in range(0, len(ids), IDS_A_QUERY):
        yield ids[start : start + IDS_A_QUERY]
