"""A column is a model only on good evidence, and votes do not vanish without a word."""

import json

import pytest

from exchange.readers import ReadError
from scenes.files.building import lines, read, read_several, warned
from tests.exchange.readers.both_ways import agreed_votes, sample, winners

UUIDS = ("aaaa1111-0000-4000-8000-00000000000a", "bbbb2222-0000-4000-8000-00000000000b")
PAIR = {"prompt": "Hi", "model_a": "x", "model_b": "y"}


def models(bundle):
    return sorted({answer.model for answer in bundle.answers})


def test_ids_of_answers_are_no_models_and_their_votes_are_mentioned():
    files = {name: sample(name) for name in ("answer-ids-prompts.csv", "answer-ids-and-vote-lists.jsonl")}
    with pytest.raises(ReadError, match=r'"response_b" hold ids.* The votes in "clarity_vote" cannot be read'):
        read_several(files)


def test_with_the_models_added_the_lists_of_votes_are_read():
    first = json.loads(sample("answer-ids-and-vote-lists.jsonl").splitlines()[0])
    log = lines(first | {"model_a": "x", "model_b": "y"})
    assert agreed_votes(log, clarity_vote="winner") == [("w1", "x", "y", "model_a"), ("w2", "x", "y", "model_b")]
    bundle = read(log, columns={"clarity_vote": "winner"})
    assert bundle.votes[0].answer_a is None
    assert warned(bundle, "they hold ids and no answers")


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("run,trace", ",".join(UUIDS)),
        ("origin,picture", "https://example.com/a/long/page,https://example.com/a/long/picture.png"),
        ("response_a,response_b", "ans_101,ans_102"),
        ("model_usage,model_config", "12 in and 30 out,warm and wordy"),
    ],
)
def test_ids_and_metadata_are_no_models(headings, cells):
    bundle = read(f"prompt,{headings}\nHi,{cells}\n")
    assert (len(bundle.prompts), bundle.answers) == (1, [])


def test_a_column_for_each_annotator_gives_each_their_votes():
    assert agreed_votes(sample("per-annotator-columns.json")) == [
        ("annotator1", "orca", "heron", "model_a"),
        ("annotator2", "orca", "heron", "model_a"),
        ("annotator3", "orca", "heron", "model_b"),
        ("annotator1", "heron", "lynx", "tie"),
        ("annotator2", "heron", "lynx", "model_b"),
        ("annotator3", "heron", "lynx", "model_b"),
    ]
    bundle = read(sample("per-annotator-columns.json"))
    assert warned(bundle, "took 0 for a tie")
    assert warned(bundle, 'took "pair" for the two models')


def test_zero_is_refused_where_it_may_be_the_first_answer():
    with pytest.raises(ReadError, match='"0" is not an outcome'):
        read("model_a,model_b,rater1,rater2\nx,y,0,1\n")


def test_a_pair_that_parts_in_two_ways_is_refused():
    with pytest.raises(ReadError, match='row 3: "big_orca_heron" does not name two models clearly'):
        read("pair,winner\norca vs heron,A\nbig_orca_heron,B\n", columns={"pair": "pair"})


def test_an_added_annotator_leaves_the_others_votes_as_they_were():
    before = read("prompt,model_a,model_b,rater1,rater2\nHi,x,y,A,B\n")
    after = read("prompt,model_a,model_b,rater1,rater2,rater3\nHi,x,y,A,B,A\n")
    assert [vote.key for vote in after.votes[:2]] == [vote.key for vote in before.votes]
    assert len({vote.key for vote in after.votes}) == 3


def test_places_beside_votes_are_no_models_until_the_importer_says_so():
    export = sample("labelstudio-min.json")
    with pytest.raises(ReadError, match="map both to model_answers"):
        read(export)
    cast = agreed_votes(export, answer1="model_answers", answer2="model_answers")
    assert cast == [("7", "answer1", "answer2", "model_a"), ("7", "answer1", "answer2", "model_b")]


def test_a_vote_for_a_is_for_the_first_answer_in_any_order_of_columns():
    sheet = "prompt,answer2,answer1,winner\nHi,Hey,Hello,A\n"
    assert winners(agreed_votes(sheet, answer1="model_answers", answer2="model_answers")) == ["answer1"]


@pytest.mark.parametrize("marks", [("A", "B"), ("left", "right"), ("orca", "heron")])
def test_columns_of_peoples_votes_are_no_models_and_the_advice_reads_them(marks):
    first, second = marks
    sheet = (
        "prompt,orca,heron,Ann,Bob\n"
        f"Hi,Hello there and welcome,Hey you and welcome,{first},{second}\n"
        f"Bye,See you again soon,Farewell for today,{second},{second}\n"
    )
    bundle = read(sheet)
    assert models(bundle) == ["heron", "orca"]
    assert warned(bundle, '"Ann", "Bob" seem to hold votes, which are not read')
    cast = agreed_votes(sheet, Ann="voter_votes", Bob="voter_votes")
    assert winners(cast) == ["orca", "heron", "heron", "heron"]


def test_votes_beside_the_winner_are_mentioned():
    assert warned(read(lines(PAIR | {"winner": "A", "clarity_vote": "B"})), '"clarity_vote" seems to hold votes')


def test_counts_and_scores_are_not_taken_for_votes():
    bundle = read(lines(PAIR | {"winner": "A", "voter": "ann", "total_annotations": 2, "judge_score": 1}))
    assert bundle.warnings == []


def test_a_list_of_votes_needs_as_many_voters():
    with pytest.raises(ReadError, match='"worker" should have an item for each vote, but has 2 for 3'):
        read(lines(PAIR | {"winner": ["A", "B", "A"], "worker": ["ann", "bob"]}))


@pytest.mark.parametrize(("winner", "is_vote"), [("x", True), ("B", True), ("pass", False)])
def test_a_winner_beside_a_list_of_answers_is_said_to_be_unread(winner, is_vote):
    responses = [{"model": "x", "text": "Pear."}, {"model": "y", "text": "Plum."}]
    bundle = read(lines({"prompt": "Name a fruit.", "responses": responses, "verdict": winner}))
    assert warned(bundle, '"verdict" seems to hold votes, which are not read') == is_vote
