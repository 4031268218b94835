"""Group prompts into named topics, and place new prompts into existing ones.

This module loads scikit-learn, so only background jobs and commands should import it.
"""

import zlib
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd, safe_sparse_dot
from threadpoolctl import threadpool_limits

from rankings.stats.topic_names import name_topics
from rankings.stats.topic_vectors import MAX_CHARS, Method, choose_method, embed, tfidf

MAX_TOPICS = 12
TEXTS_PER_TOPIC = 6  # At least, on average.
_SAMPLE = 2_000
_DIMENSIONS = 24
_NEAR_BEST = 0.9
_NEIGHBOURS = 7
_EXAMPLES_PER_TOPIC = 200
_PLACED_AT_ONCE = 1_000

Label = TypeVar("Label", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Topics:
    labels: tuple[int, ...]  # For each text, an index into `names`.
    names: tuple[str, ...]  # Largest topic first.
    method: Method


def discover_topics(
    texts: Sequence[str], *, public: Sequence[bool] | None = None, use_embeddings: bool | None = None
) -> Topics:
    """Cluster texts and name the clusters. Neither the order of the texts nor repeats change the result.

    A name can quote only the texts marked in `public`; by default, none. `use_embeddings=True` raises
    `EmbeddingsUnavailable` where None would fall back to TF-IDF, and False never touches the network.
    """
    if public is not None and len(public) != len(texts):
        raise ValueError(f"There are {len(texts)} texts but {len(public)} marks in `public`.")
    if not texts:
        return Topics((), (), "tfidf")
    starts = [text[:MAX_CHARS] for text in texts]
    distinct = _shuffled(set(starts))
    quotable = set()
    if public is not None:
        quotable = {text for text, mark in zip(starts, public, strict=True) if mark}
    method = choose_method(distinct, use_embeddings)
    with threadpool_limits(1):  # Threads would add up in a varying order.
        embeddings = embed(distinct) if method == "embeddings" else None
        vectors = tfidf(distinct) if embeddings is None else embeddings - embeddings.mean(axis=0)
        labels = _cluster(vectors)
    names = name_topics(distinct, labels, [text in quotable for text in distinct], embeddings)
    label_of = dict(zip(distinct, labels.tolist(), strict=True))
    return Topics(tuple(label_of[text] for text in starts), names, method)


def place_texts(
    texts: Sequence[str], *, examples: Sequence[tuple[str, Label]], use_embeddings: bool | None = None
) -> list[Label | None]:
    """Give each text the label of the (text, label) examples most like it, or None if it is like none of them.

    Neighbours decide rather than centres, so a topic merged from unlike parts keeps attracting both.
    """
    by_label: dict[Label, set[str]] = defaultdict(set)
    for text, label in examples:
        by_label[label].add(text[:MAX_CHARS])
    kept: list[str] = []
    labels: list[Label] = []
    for label, group in by_label.items():
        sample = _shuffled(group)[:_EXAMPLES_PER_TOPIC]
        kept += sample
        labels += [label] * len(sample)
    if not kept or not texts:
        return [None] * len(texts)
    everything = kept + [text[:MAX_CHARS] for text in texts]
    method = choose_method(everything, use_embeddings)
    vectors = embed(everything) if method == "embeddings" else tfidf(everything)
    known = vectors[: len(kept)].T
    placed: list[Label | None] = []
    for start in range(len(kept), len(everything), _PLACED_AT_ONCE):
        similarities = safe_sparse_dot(vectors[start : start + _PLACED_AT_ONCE], known, dense_output=True)
        placed.extend(_neighbours_label(similarity, labels) for similarity in similarities)
    return placed


def _neighbours_label(similarity: np.ndarray, labels: list[Label]) -> Label | None:
    weights: dict[Label, float] = defaultdict(float)
    for row in np.argsort(-similarity, kind="stable")[:_NEIGHBOURS]:
        if similarity[row] > 0:
            weights[labels[row]] += similarity[row] ** 2
    return max(weights, key=weights.__getitem__) if weights else None


def _shuffled(texts: set[str]) -> list[str]:
    """Order texts by a checksum, so that the first few are a fair and repeatable sample."""
    return sorted(texts, key=lambda text: (zlib.crc32(text.encode(errors="replace")), text))


def _cluster(vectors: np.ndarray) -> np.ndarray:
    """Run k-means on the main directions, with the fewest clusters whose silhouette is near the best."""
    count, width = vectors.shape
    one_topic = np.zeros(count, dtype=int)
    if count < 2 * TEXTS_PER_TOPIC or width == 0:
        return one_topic
    _, _, directions = randomized_svd(vectors, min(_DIMENSIONS, count // 4, width), random_state=0)
    points = normalize(vectors @ directions.T).round(5)
    sample = points[:_SAMPLE]
    most = min(MAX_TOPICS, count // TEXTS_PER_TOPIC, len(np.unique(sample, axis=0)))
    fits = [KMeans(clusters, n_init=10, random_state=0).fit(sample) for clusters in range(2, most + 1)]
    scores = np.array([silhouette_score(sample, fit.labels_) for fit in fits])
    if not fits or scores.max() <= 0:
        return one_topic
    is_near_best = scores >= _NEAR_BEST * scores.max()
    labels = fits[int(is_near_best.argmax())].predict(points)
    largest_first = np.argsort(-np.bincount(labels), kind="stable")
    return np.argsort(largest_first)[labels]
