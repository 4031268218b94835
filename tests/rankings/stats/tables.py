"""Small vote tables for tests."""

import gzip
import json

from hypothesis import strategies as st

from rankings.stats.table import SCORES, VoteTable
from scenes.needs import public_data


def table_of(votes, **names):
    """From (voter, model_a, model_b, winner) rows, with optionally a prompt, a topic and both styles after them."""
    keys = ("voter", "model_a", "model_b", "winner", "prompt", "topic", "style_a", "style_b")
    columns = zip(*votes, strict=True) if votes else [()] * 4
    return VoteTable.build(**dict(zip(keys, columns, strict=False)), **names)


def public_votes(name):
    with gzip.open(public_data(f"{name}/votes.jsonl.gz"), "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return table_of([(row["voter"], row["model_a"], row["model_b"], row["winner"]) for row in rows])


styles = st.none() | st.tuples(st.integers(0, 5000), *[st.integers(0, 9)] * 4)
any_votes = st.lists(
    st.tuples(
        st.sampled_from("uvw"),
        st.sampled_from("ABCDE"),
        st.sampled_from("ABCDE"),
        st.sampled_from(list(SCORES)),
        st.sampled_from([None, 1, 2, 3]),
        st.sampled_from([None, "code", "mail"]),
        styles,
        styles,
    ).filter(lambda vote: vote[1] != vote[2]),
    max_size=30,
)
