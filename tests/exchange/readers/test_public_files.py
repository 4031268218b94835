from collections import Counter

import pytest

from exchange.readers import Code, Options, ReadError, Source, read_files, read_vote_log
from scenes.needs import public_data


def read(pattern, **options):
    paths = [path for part in pattern.split() for path in sorted(public_data("").glob(part))]
    return read_files([Source(path.name, path) for path in paths], Options(**options))


@pytest.mark.parametrize(
    ("files", "counts"),
    [
        ("formats/arenahard_*", (500, 100, 0)),
        ("formats/autoarena*", (50, 50, 0)),
        ("formats/awesome*", (212, 0, 0)),
        ("formats/batch_*", (3, 3, 0)),
        ("formats/mtbench_* mtbench/question.jsonl", (80, 160, 0)),
        ("formats/promptfoo_tests.csv", (10, 0, 0)),
        ("formats/tulu*", (166, 400, 0)),
        ("formats/wide*", (63, 882, 0)),
        ("koala/outputs/*", (156, 936, 0)),
        ("koala/*.jsonl", (180, 0, 0)),
        ("llmfao/*comparisons.csv llmfao/*.jsonl", (19, 1133, 11070)),
        ("llmfao/votes*", (13, 0, 8931)),
        ("mtbench/*.jsonl", (80, 465, 5755)),
        ("mtbench/votes*", (160, 0, 3241)),
    ],
)
def test_public_files_give_their_prompts_answers_and_votes(files, counts):
    bundle = read(files)
    assert (len(bundle.prompts), len(bundle.answers), len(bundle.votes)) == counts
    assert all(row.prompt.turns for row in bundle.answers + bundle.votes)


@pytest.mark.parametrize(("files", "answers"), [("formats/promptfoo_results*", 8), ("formats/sharegpt*", 1)])
def test_a_file_that_names_no_model_asks_for_one(files, answers):
    with pytest.raises(ReadError, match="no model is named") as refusal:
        read(files)
    assert refusal.value.code is Code.MODEL_UNNAMED
    assert refusal.value.report.needs_model
    assert [answer.model for answer in read(files, model="m").answers] == ["m"] * answers


@pytest.mark.parametrize(("model", "counts"), [("gpt4", (761, 12, 32)), ("vicuna-13b", (566, 2, 237))])
def test_alpacaeval_annotations_give_the_published_counts(model, counts):
    found = Counter(vote.winner for vote in read(f"alpaca-eval/{model}.json").votes if vote.by_judge)
    assert (found["model_b"], found["tie"], found["model_a"]) == counts


def test_companion_files_give_votes_the_texts_of_the_joined_file():
    votes = read("llmfao/crowd* llmfao/*.jsonl").votes
    log = read_vote_log(public_data("llmfao/votes.jsonl.gz"))
    assert [(v.voter, v.winner, *v.answer_a) for v in votes] == list(
        zip(log.voter, log.winner, log.answer_a, strict=True)
    )
