"""Reasoning is no part of an answer, for an import or for `palate rank`."""

import pytest

from exchange.readers import read_vote_log
from scenes.files.building import lines, read

BLOCKS = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Hi."}]


@pytest.mark.parametrize("cell", ["<think>Hm.</think>Hi.", "Hm.\n</think>\n\nHi.", BLOCKS])
def test_a_votes_answer_is_its_words_alone(cell, tmp_path):
    log = lines({"prompt": "Q", "model_a": "x", "model_b": "y", "answer_a": cell, "answer_b": "Yo.", "winner": "a"})
    assert read(log).votes[0].answer_a == ("Hi.",)
    path = tmp_path / "log.jsonl"
    path.write_text(log)
    assert read_vote_log(path).answer_a == ["Hi."]


@pytest.mark.parametrize(
    "text", ["End with </think> there.", "Write:\n```\n</think>\n```", "Write:\n<think>\nHm.\n</think>\nHi."]
)
def test_an_answer_about_the_closing_tag_stays_whole(text):
    assert read(lines({"prompt": "Q", "model": "x", "answer": text})).answers[0].replies == (text,)


@pytest.mark.parametrize(
    ("ending", "status"),
    [({"finish_reason": "length"}, "truncated"), ({"stop_reason": "max_tokens"}, "truncated"), ({}, "")],
)
def test_a_stored_completion_that_ran_out_of_tokens_is_truncated(ending, status):
    output = {"choices": [{"message": {"role": "assistant", "content": "It is"}} | ending]}
    (answer,) = read(lines({"input": "Q", "model": "x", "output": output})).answers
    assert (answer.replies, answer.status) == (("It is",), status)
