import csv
import io
import json

import pytest

from exchange.readers import ReadError, limits
from scenes.files.building import answers, chat, lines, read, votes, warned
from tests.exchange.readers.both_ways import agreed_votes, ranked, sample, winners

SCORES = {"labels.score_a": "score_a", "labels.score_b": "score_b"}
ANNOTATED = [("1", "orca", "heron", "model_b"), ("2", "orca", "heron", "tie")]
PAIR = {"prompt": "Hi", "model_a": "x", "model_b": "y"}


def task():
    return json.loads(sample("labelstudio-full.json"))[0]


def state(model, *texts):
    """FastChat's, which begins with its template's example."""
    said = ["An example?", "Like this.", *texts]
    messages = [[("Human", "Assistant")[turn % 2], text] for turn, text in enumerate(said)]
    return {"roles": ["Human", "Assistant"], "messages": messages, "offset": 2, "model_name": model}


def battle(kind, *turns):
    left = state("orca", *[text for turn in turns for text in (turn, "Pear.")])
    right = state("heron", *[text for turn in turns for text in (turn, "Plum.")])
    return {"tstamp": 1700000000.5, "type": kind, "models": ["", ""], "states": [left, right], "ip": "192.0.2.1"}


CHAT_EVENT = {"tstamp": 1700000000.1, "type": "chat", "model": "orca", "state": state("orca", "Alone?", "Yes.")}


def test_each_annotation_of_a_task_is_a_vote():
    export = sample("labelstudio-full.json")
    assert agreed_votes(export) == ANNOTATED
    bundle = read(export)
    assert (bundle.votes[1].prompt.turns, bundle.votes[1].answer_b) == (("Name a fruit.",), ("Plum.",))
    assert warned(bundle, '"data.prompt" as prompt')
    assert len(bundle.warnings) == 1


def test_a_task_alone_is_not_taken_for_a_wrapper():
    assert agreed_votes(json.dumps(task())) == ANNOTATED


@pytest.mark.parametrize("change", [{"was_cancelled": True}, {"result": []}])
def test_a_cancelled_or_empty_annotation_is_no_vote(change):
    cancelled = task()
    cancelled["annotations"][0] |= change
    assert agreed_votes(json.dumps([cancelled])) == ANNOTATED[1:]


def test_results_are_found_by_their_question_in_any_order():
    reordered = task()
    remark = {"from_name": "remark", "value": {"text": ["Nice"]}}
    reordered["annotations"][0]["result"].append(remark)
    reordered["annotations"][1]["result"][:0] = [remark, {"type": "relation"}]
    assert agreed_votes(json.dumps([reordered])) == ANNOTATED


def test_one_item_of_a_list_of_votes_comes_with_a_warning():
    bundle = read(sample("labelstudio-full.json"), columns={"annotations.0.result.winner.value.choices": "winner"})
    assert [vote.winner for vote in bundle.votes] == ["model_b"]
    assert warned(bundle, "seems to hold more votes, which are not read")


def test_fields_that_are_each_one_models_answers_keep_their_votes():
    unnamed = task()
    del unnamed["data"]["model_a"], unnamed["data"]["model_b"]
    mapping = {"data.response_a": "model_answers", "data.response_b": "model_answers"}
    assert winners(agreed_votes(json.dumps([unnamed]), **mapping)) == ["data.response_b", "tie"]


def test_a_log_with_a_summary_gives_its_samples():
    assert answers(read(sample("inspect-log.json"))) == [("Name a fruit.", "orca", "A ripe pear.")]


@pytest.mark.parametrize("summary", ["results", "stats"])
def test_a_samples_events_and_usage_are_no_models(summary):
    (first,) = json.loads(sample("inspect-log.json"))["samples"]
    first["messages"] = chat("Name a fruit.", "A ripe pear.")
    first["events"] = [{"event": "model", "model": "local/grader"}]
    first["model_usage"] = {"local/orca": {"input_tokens": 3}}
    log = {summary: {"total": 1}, "samples": [first], "reductions": [{"scorer": "match"}]}
    assert answers(read(json.dumps(log))) == [("Name a fruit.", "orca", "A ripe pear.")]


def test_scores_become_votes_only_on_request():
    log = sample("nested-columns.jsonl")
    bundle = read(log)
    assert answers(bundle)[:2] == [("Name a fruit.", "orca", "Pear."), ("Name a fruit.", "heron", "Plum.")]
    assert bundle.votes == []
    assert warned(bundle, "map them to score_a and score_b")
    assert agreed_votes(log, **SCORES) == [("r1", "orca", "heron", "model_b")] * 2
    assert agreed_votes(log.splitlines()[0], **SCORES) == [("r1", "orca", "heron", "model_b")]


def test_json_in_the_cells_of_a_csv_file_has_fields_too():
    record = json.loads(sample("nested-columns.jsonl").splitlines()[0])
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([record, map(json.dumps, record.values())])
    assert agreed_votes(text.getvalue(), **SCORES) == [("r1", "orca", "heron", "model_b")]


def test_a_judge_in_a_list_is_asked_about():
    log = sample("judge-as-list.jsonl")
    for reader in (read, ranked):
        with pytest.raises(ReadError, match=r'Map one of them to voter: "judge\.0", "judge\.1"'):
            reader(log)
    assert agreed_votes(log, **{"judge.0": "voter"}) == [("judge-large", "orca", "heron", "model_b")]
    assert votes(read(log, judge="Judge")) == [("Judge", "orca", "heron", "model_b")]


@pytest.mark.parametrize("chats", [0, 2, 250])
def test_fastchats_log_gives_its_votes_among_any_other_events(chats):
    log = lines(*[CHAT_EVENT] * chats, battle("leftvote", "Fruit?"), battle("bothbad_vote", "Tree?", "Another?"))
    assert winners(agreed_votes(log)) == ["orca", "both_bad"]
    first, second = read(log).votes
    assert (first.prompt.turns, first.answer_a, first.answer_b) == (("Fruit?",), ("Pear.",), ("Plum.",))
    assert second.prompt.turns == ("Tree?", "Another?")


def test_fastchats_log_of_one_vote_is_read_with_its_voter_mapped():
    assert agreed_votes(lines(battle("rightvote", "Fruit?")), ip="voter") == [("192.0.2.1", "orca", "heron", "model_b")]


@pytest.mark.parametrize("offset", [2.0, "2"])
def test_a_templates_example_is_left_out_however_its_length_is_written(offset):
    event = battle("tievote", "Fruit?")
    for side in event["states"]:
        side["offset"] = offset
    assert read(lines(event)).votes[0].prompt.turns == ("Fruit?",)


def test_the_order_of_a_mapping_does_not_change_the_sides():
    log = lines({"prompt": "Hi", "said": {"orca": "Hello", "heron": "Hey"}, "winner": "A"})
    assert winners(agreed_votes(log, **{"said.heron": "model_answers", "said.orca": "model_answers"})) == ["said.orca"]


def test_each_side_may_be_an_object():
    sides = {"a": {"model": "x", "text": "Hello"}, "b": {"model": "y", "text": "Hey"}}
    (vote,) = read(lines({"prompt": "Hi", **sides, "vote": {"winner": "b", "user": "ann"}})).votes
    assert (vote.voter, vote.model_b, vote.answer_b, vote.winner) == ("ann", "y", ("Hey",), "model_b")


def test_fields_can_be_voters():
    log = lines(PAIR | {"votes": {"ann": "A", "bob": "B"}})
    cast = agreed_votes(log, **{"votes.ann": "voter_votes", "votes.bob": "voter_votes"})
    assert cast == [("ann", "x", "y", "model_a"), ("bob", "x", "y", "model_b")]


def test_of_two_fields_that_could_be_the_winner_neither_is_taken():
    with pytest.raises(ReadError, match=r'"model\.winner", "people\.winner" seem to hold votes'):
        read(lines(PAIR | {"people": {"winner": "A"}, "model": {"winner": "B"}}))


def test_fields_in_different_lists_are_not_paired_by_place():
    record = PAIR | {"marks": [{"side": "A"}, {"side": "B"}], "staff": [{"who": "ann"}, {"who": "bob"}]}
    with pytest.raises(ReadError, match="are in different lists"):
        read(lines(record), columns={"marks.side": "winner", "staff.who": "voter"})


def test_a_misspelt_field_is_refused_with_those_on_offer():
    with pytest.raises(ReadError, match=r'no column "data\.promt" to map.* Nested in them are "data\.prompt"'):
        read(sample("labelstudio-full.json"), columns={"data.promt": "prompt"})


def test_a_field_past_the_limit_is_not_offered_but_can_be_mapped():
    many = {f"k{number}": f"Text {number}" for number in range(limits.NESTED_COLUMNS + 20)}
    log = lines({"prompt": "Hi", "meta": many})
    assert len(read(log).files[0].columns) == 2 + limits.NESTED_COLUMNS
    assert read(log, columns={"meta.k110": "topic"}).prompts[0].topic == "Text 110"


def test_each_vote_in_a_list_counts_against_the_limit_on_rows(monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_ROWS", 3)
    with pytest.raises(ReadError, match="more than 3 rows"):
        read(json.dumps([task(), task()]))


def test_the_first_annotation_may_follow_many_tasks_without_one():
    log = json.dumps([task() | {"annotations": []}] * 250 + [task()])
    assert winners(agreed_votes(log)) == ["heron", "tie"]
