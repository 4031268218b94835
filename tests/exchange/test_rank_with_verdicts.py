from itertools import product

import pytest

from exchange.rank.ranking import rank_file
from exchange.readers import ReadError
from palate import rank_command
from scenes.needs import public_data
from tests.exchange.test_rank import write

CONTEST = ("model_a", "model_b", "winner")


def better(number):
    return "model_a" if number % 2 else "model_b"


def text(number):
    return f"Question {number}?"


@pytest.fixture
def votes(tmp_path):
    """People agree with `better` on the first 20 prompts."""
    rows = [(voter, number, text(number), "A", "B", better(number)) for voter, number in product("uvw", range(20))]
    return write(tmp_path / "votes.csv", rows, ("voter", "prompt_id", "prompt", *CONTEST))


def verdicts_by(tmp_path, **names):
    rows = [(*(name(number) for name in names.values()), "a", "b", better(number)) for number in range(2, 24)]
    return write(tmp_path / "verdicts.csv", rows, (*names, *CONTEST))


@pytest.mark.parametrize("names", [{"prompt_id": str}, {"prompt": lambda number: text(number).upper() + "\n"}])
def test_verdicts_predict_votes_on_new_prompts_however_each_file_names_them(votes, tmp_path, names):
    rows = [(21, text(21), "A", "B"), (22, text(22), "A", "B")]
    unseen = write(tmp_path / "next.csv", rows, ("prompt_id", "prompt", *CONTEST[:2]))
    result = rank_file(votes, predict=unseen, verdicts=verdicts_by(tmp_path, **names))
    assert result["predictions"][0] > 0.7 > 0.3 > result["predictions"][1]
    assert (result["head_start"]["verdicts"], result["head_start"]["votes_covered"]) == (22, 54)
    alone = rank_file(votes)
    assert alone["head_start"] is None
    assert result["team"]["bradley_terry"] == alone["team"]["bradley_terry"]


def test_the_command_says_how_many_votes_are_covered(votes, tmp_path, capsys):
    rank_command.main([str(votes), "--verdicts", str(verdicts_by(tmp_path, prompt_id=str))])
    assert "cover 54 of 60 votes" in capsys.readouterr().err


def test_the_text_decides_where_two_files_number_their_prompts_differently(votes, tmp_path):
    result = rank_file(votes, verdicts=verdicts_by(tmp_path, prompt_id=lambda number: number - 1, prompt=text))
    assert result["head_start"]["weight"]["low"] > 0
    assert "matched by text" in result["warnings"][0]


@pytest.mark.parametrize(("columns", "cells"), [(("prompt_id", "turn"), (7, 2)), (("prompt_id",), ("7-2",))])
def test_a_verdict_covers_its_own_turn_alone(tmp_path, columns, cells):
    rows = [(7, turn, "A", "B", "tie") for turn in (1, 2, 2)]
    by_column = write(tmp_path / "turns.csv", rows, ("prompt_id", "turn", *CONTEST))
    second_turn = write(tmp_path / "second.csv", [(*cells, "A", "B", "model_a")], (*columns, *CONTEST))
    assert rank_file(by_column, verdicts=second_turn)["head_start"]["votes_covered"] == 2
    assert rank_file(second_turn, verdicts=by_column)["head_start"]["votes_covered"] == 1


def test_verdicts_on_other_prompts_bring_a_warning(votes, tmp_path):
    result = rank_file(votes, verdicts=verdicts_by(tmp_path, prompt_id=lambda number: f"q{number}"))
    assert "no verdict is on the answers of any vote" in result["warnings"][0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("gpt-4", "X", "Y", "tie")], "none of the models"),
        ([("U", "A", "B", "tie")], "also vote in votes.csv"),
        ([("gpt-4", "A", "B", "")], "holds no verdicts"),
    ],
)
def test_a_file_that_cannot_help_is_refused(votes, tmp_path, rows, cause):
    with pytest.raises(ReadError, match=cause):
        rank_file(votes, verdicts=write(tmp_path / "verdicts.csv", rows))


def test_unnamed_votes_cannot_judge_themselves(tmp_path):
    path = verdicts_by(tmp_path, prompt_id=str)
    with pytest.raises(ReadError, match="cannot be both"):
        rank_file(path, verdicts=path)


def test_gpt_4_covers_mt_bench_and_earns_a_weight():
    result = rank_file(public_data("mtbench/votes.jsonl.gz"), verdicts=public_data("mtbench/gpt4_pair.jsonl"))
    assert result["head_start"]["votes_covered"] == result["team"]["votes"]
    assert result["head_start"]["weight"]["low"] > 0
    assert not result["warnings"]
