import csv
import json
import sys

import pytest

from exchange.exports.catalogue import Kind
from exchange.exports.own_data import own_records
from exchange.readers import Options, ReadError
from exchange.training_data import read_pairs, read_prompts
from palate import steer_command
from scenes.making import MODELS, add_live_models, make_study, run_jobs, vote_for
from scenes.needs import public_data
from scenes.providers.fake import Behaviour, FakeProvider
from tests.exchange.files import exported
from voting.ballots.casting import cast_vote, get_ballot
from voting.tasks.battles import start_task
from voting.voters import voter_for

SECRET = "My private xylophone task"


def jsonl(path, rows):
    path.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))
    return path


@pytest.fixture
def voted(transactional_db, member):
    """Five votes for the shorter answer, and one on a private task."""
    study = make_study()
    vote_for(member, study, MODELS, times=5)
    with FakeProvider({"one": Behaviour("One."), "two": Behaviour("Two.")}) as provider:
        add_live_models(study, provider)
        ballot = start_task(voter_for(member, study), SECRET)
        run_jobs()
    cast_vote(get_ballot(member, ballot.pk), "left")
    return study


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx"])
@pytest.mark.parametrize("kind", [Kind.PAIRS, Kind.VOTES, Kind.BATTLES])
def test_an_export_gives_its_pairs_and_no_private_task(voted, tmp_path, kind, format):
    path = tmp_path / f"export.{format}"
    path.write_bytes(exported(voted, kind, format))
    pairs = read_pairs(path, Options()).items
    assert len(pairs) == 5
    for pair in pairs:
        assert pair.chosen[0] == pair.rejected[0] == {"role": "user", "content": pair.prompt}
        assert len(pair.chosen[1]["content"]) < len(pair.rejected[1]["content"])
    assert SECRET not in repr(pairs)


def chat(*texts, first="user"):
    roles = ["user", "assistant"] if first == "user" else ["assistant", "user"]
    return [{"role": roles[place % 2], "content": text} for place, text in enumerate(texts)]


def as_csv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        for row in rows:
            writer.writerow({key: cell if isinstance(cell, str) else json.dumps(cell) for key, cell in row.items()})
    return path


EARLIER = ["Hi", "Hello", "Why?"]
[GOOD] = chat("Good", first="assistant")
[BAD] = chat("Bad", first="assistant")


@pytest.mark.parametrize("write", [jsonl, as_csv])
@pytest.mark.parametrize(
    ("row", "asked"),
    [
        ({"prompt": "Why?", "chosen": "Good", "rejected": "Bad"}, ["Why?"]),
        ({"Question": "Why?", "Rejected": "Bad", "Chosen": "Good"}, ["Why?"]),
        ({"prompt": "Why?", "chosen": "Good", "rejected": "Bad", "chosen_model": "a", "rejected_model": "a"}, ["Why?"]),
        ({"prompt": chat(*EARLIER), "chosen": [GOOD], "rejected": [BAD]}, EARLIER),
        ({"chosen": chat(*EARLIER, "Good"), "rejected": chat(*EARLIER, "Bad")}, EARLIER),
        ({"prompt": "Hi", "chosen": chat(*EARLIER, "Good"), "rejected": chat(*EARLIER, "Bad")}, EARLIER),
        ({"conversations": chat(*EARLIER), "chosen": GOOD, "rejected": BAD}, EARLIER),
    ],
)
def test_pairs_for_preference_tuning_need_no_models_names(tmp_path, write, row, asked):
    path = write(tmp_path / ("pairs.csv" if write is as_csv else "pairs.jsonl"), [row])
    found = read_pairs(path, Options())
    assert [(pair.chosen, pair.rejected) for pair in found.items] == [(chat(*asked, "Good"), chat(*asked, "Bad"))]
    assert not found.notices
    assert read_prompts(path, Options()).items == [chat(*asked)]


@pytest.mark.parametrize("row", [{"messages": chat("Why?", "So.")}, {"prompt": "Why?", "response": "So."}])
def test_prompts_can_come_with_answers_by_nobody(tmp_path, row):
    assert read_prompts(jsonl(tmp_path / "chats.jsonl", [row]), Options()).items == [chat("Why?")]


@pytest.mark.parametrize("write", [jsonl, as_csv])
def test_an_empty_cell_is_not_taken_for_the_better_answer(tmp_path, write):
    rows = [{"prompt": "Why?", "chosen": chosen, "rejected": "Bad"} for chosen in ("Good", "")]
    found = read_pairs(write(tmp_path / ("pairs.csv" if write is as_csv else "pairs.jsonl"), rows), Options())
    assert [pair.chosen for pair in found.items] == [chat("Why?", "Good")]
    assert "without a prompt and both answers: 1." in found.notices[-1].text


def test_verdicts_are_trained_on_only_where_no_person_voted(tmp_path):
    vote = {"prompt": "Why?", "chosen": "Short", "rejected": "Long", "voter": "Ann", "source": "person"}
    verdict = vote | {"chosen": "Long", "rejected": "Short", "voter": "reward/thorough", "source": "judge"}
    alike = vote | {"rejected": "Short"}
    mixed = read_pairs(jsonl(tmp_path / "mixed.jsonl", [verdict, vote, alike]), Options())
    assert [pair.chosen for pair in mixed.items] == [chat("Why?", "Short")]
    assert "among people's votes: 1. Left out, with the same answer twice: 1." in mixed.notices[-1].text
    judged = read_pairs(jsonl(tmp_path / "judged.jsonl", [verdict]), Options())
    assert "only judges' verdicts" in judged.notices[-1].text


def test_a_persons_own_data_is_not_trained_on(voted, member, tmp_path):
    path = jsonl(tmp_path / "mine.jsonl", own_records(member))
    assert SECRET in path.read_text()
    for read in (read_prompts, read_pairs):
        with pytest.raises(ReadError):
            read(path, Options())


def test_prompts_keep_their_context_and_documents_and_the_rest_is_counted(tmp_path):
    rows = [
        {"prompt": "Sum it up.", "context": [{"role": "system", "content": "Be kind."}]},
        {"prompt": "Read this.", "files": [{"name": "a.txt", "text": "Words."}]},
        {"prompt": "See this.", "files": [{"name": "a.png", "media_type": "image/png"}]},
        {"prompt": "From the test set.", "prompt_id": "koala_7"},
    ]
    found = read_prompts(jsonl(tmp_path / "prompts.jsonl", rows), Options())
    assert [[message["content"] for message in messages] for messages in found.items] == [
        ["Be kind.", "Sum it up."],
        ["Read this.\n\na.txt:\n\n```\nWords.\n```"],
    ]
    assert "with pictures or tools: 1. Left out, as Koala's prompts are kept for testing: 1." in found.notices[-1].text


def test_koalas_prompts_are_never_trained_on():
    with pytest.raises(ReadError, match="kept for testing: 180"):
        read_prompts(public_data("koala/koala_test_set.jsonl"), Options())
    assert len(read_prompts(public_data("alpaca-eval/gpt4.json"), Options()).items) <= 805 - 156


def test_too_many_prompts_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("exchange.training_data.MOST_PROMPTS", 1)
    with pytest.raises(ReadError, match="holds 2 prompts, and training takes at most 1"):
        read_prompts(jsonl(tmp_path / "prompts.jsonl", [{"prompt": "A?"}, {"prompt": "B?"}]), Options())


def test_without_the_extra_the_command_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(SystemExit, match="make steering"):
        steer_command.main(["serve", "out"])
