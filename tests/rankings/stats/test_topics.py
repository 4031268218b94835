import json
import sys

import pytest
from sklearn.metrics import adjusted_mutual_info_score

from rankings.stats import topic_vectors
from rankings.stats.topics import Topics, discover_topics, place_texts
from scenes.needs import RUN_ALL, public_data

ENDINGS = ["today", "quickly", "carefully", "tomorrow", "simply", "politely", "twice", "soon"]
CODE = [f"Fix the bug in this Python function {ending}" for ending in ENDINGS]
REFUNDS = [f"Answer the customer who wants a refund {ending}" for ending in ENDINGS]
SECRETS = [f"Zorblax acquires Quuxcorp {ending}" for ending in ENDINGS]
TEXTS = CODE + REFUNDS + SECRETS


def names_of(texts, **options):
    topics = discover_topics(texts, use_embeddings=False, **options)
    return [topics.names[label] for label in topics.labels]


def test_clear_subjects_are_found_and_named_whatever_the_order():
    names = names_of(TEXTS)
    assert names[:16] == ["Programming"] * 8 + ["Customer support"] * 8
    assert len(set(names)) == 3
    assert names_of(TEXTS[::-1]) == names[::-1]


@pytest.mark.parametrize("public", [None, [True] * 16 + [False] * 8])
def test_a_private_topic_is_only_numbered(public):
    assert names_of(TEXTS, public=public)[-1] in {"Topic 1", "Topic 2", "Topic 3"}


def test_a_mixed_topic_is_named_from_its_public_texts_alone():
    shared = ["Quuxcorp acquires land", "Quuxcorp acquires ships"]
    assert names_of(TEXTS + shared, public=[False] * 24 + [True] * 2)[-3:] == ["Acquires, quuxcorp"] * 3


def test_text_without_spaces_is_clustered():
    endings = "甲乙丙丁戊己庚辛"
    texts = [f"请修复这段代码里的函数{end}" for end in endings] + [f"客户要求退款该怎么回复{end}" for end in endings]
    assert names_of(texts) == ["Programming"] * 8 + ["Customer support"] * 8


@pytest.mark.parametrize("texts", [[""], ["a", "b", "c"], ["same"] * 50, [str(number) for number in range(50)]])
def test_too_little_to_go_on_gives_one_topic(texts):
    assert set(names_of(texts)) == {"Topic 1"}


def test_no_texts_give_no_topics():
    assert discover_topics([]) == Topics((), (), "tfidf")


def test_new_texts_follow_a_merged_topic():
    examples = [(text, "Merged") for text in CODE + SECRETS] + [(text, "Renamed") for text in REFUNDS]
    texts = ["A Python bug", "Zorblax news", "Refunds for customers", "Sourdough"]
    assert place_texts(texts, examples=examples, use_embeddings=False) == ["Merged", "Merged", "Renamed", None]
    assert place_texts(["a"], examples=[("b", 1)], use_embeddings=False) == [None]
    assert place_texts(["a"], examples=[]) == [None]


def test_without_the_extra_tfidf_takes_over_unless_embeddings_are_demanded(monkeypatch):
    topic_vectors._load_model.cache_clear()
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert discover_topics(TEXTS).method == "tfidf"
    with pytest.raises(topic_vectors.EmbeddingsUnavailable, match="`embeddings` extra"):
        discover_topics(TEXTS, use_embeddings=True)


def test_turning_embeddings_off_never_loads_the_model(monkeypatch):
    monkeypatch.setattr(topic_vectors, "_load_model", lambda: pytest.fail("The model was loaded."))
    assert discover_topics(TEXTS, use_embeddings=False).method == "tfidf"


@pytest.mark.real_model
@pytest.mark.skipif(not RUN_ALL, reason="downloads a model; set PALATE_TEST_ALL")
def test_embeddings_recover_mt_benchs_categories_and_quote_nothing_private():
    rows = [json.loads(line) for line in public_data("mtbench/question.jsonl").read_text(encoding="utf-8").splitlines()]
    topics = discover_topics([row["turns"][0] for row in rows])
    assert topics.method == "embeddings"
    assert adjusted_mutual_info_score([row["category"] for row in rows], topics.labels) >= 0.3
    assert "zorblax" not in " ".join(discover_topics(TEXTS).names).lower()
