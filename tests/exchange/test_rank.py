import csv
import io
import json

import numpy as np
import pytest

from exchange.rank import tables as rank_input
from exchange.rank.ranking import rank_file, run
from exchange.readers import ReadError
from palate import rank_command
from scenes.needs import public_data
from scenes.simulations.teams import Team

COLUMNS = ("voter", "model_a", "model_b", "winner")
SUBJECTS = ("python function bug stack trace", "polite refund email customer order")


def write(path, rows, header=COLUMNS):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def votes(tmp_path):
    rows = [(voter, "A", "B", "model_a") for voter in "uvw" for _ in range(6)]
    rows += [(voter, "B", "A", "model_b") for voter in "uvw" for _ in range(6)]
    return write(tmp_path / "votes.csv", [*rows, ("u", "B", "C", "both_bad")])


def test_a_guessed_encoding_is_named_and_can_be_overridden(tmp_path, capsys):
    path = tmp_path / "votes.csv"
    path.write_bytes("voter,model_a,model_b,winner\nBüro München,A,B,tie\n".encode("mac-roman"))
    rank_command.main([str(path), "--json"])
    warning = capsys.readouterr().err
    assert "not Unicode" in warning
    assert "--encoding" in warning
    rank_command.main([str(path), "--json", "--encoding", "mac-roman"])
    printed = capsys.readouterr()
    assert list(json.loads(printed.out)["people"]) == ["Büro München"]
    assert not printed.err
    assert rank_file(path, encoding="mac-roman") == json.loads(printed.out)


def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr("sys.stdout", terminal)
    rank_command.main([str(write(tmp_path / "votes.csv", [("u", "Modèle", "B", "tie")]))])
    assert rb"Mod\xe8le" in terminal.buffer.getvalue()


def test_json_has_the_published_shape(votes):
    result = json.loads(run(votes, as_json=True))
    assert result == rank_file(votes)
    assert result["team"]["votes"] == 37
    assert result["team"]["ranking"][0]["model"] == "A"
    assert result["team"]["both_bad"]["C"] == 1
    assert "predictions" not in result
    for part in (result["team"], *result["people"].values()):
        assert {"model", "rating", "low", "high", "p_best", "votes"} <= part["ranking"][0].keys()
        for ratings in (part["elo"].values(), part["bradley_terry"].values(), [e["rating"] for e in part["ranking"]]):
            assert np.mean(list(ratings)) == pytest.approx(1000, abs=0.01)
    assert result["people"]["v"]["elo"].keys() == {"A", "B"}
    assert result["people"]["v"]["differs"] is False


def test_every_row_is_predicted_whatever_is_unknown(votes, tmp_path):
    rows = [("u", "A", "B"), ("new", "B", "A"), ("u", "X", "Y"), ("", "A", "X")]
    predictions = rank_file(votes, predict=write(tmp_path / "next.csv", rows, COLUMNS[:3]))["predictions"]
    assert predictions[0] > 0.8
    assert predictions[1] < 0.2
    assert predictions[2] == pytest.approx(0.5, abs=0.05)
    assert 0.5 < predictions[3] < predictions[0]


def test_a_file_without_voters_ranks_the_team_alone(tmp_path):
    result = rank_file(write(tmp_path / "votes.csv", [("A", "B", "model_b")] * 30, COLUMNS[1:]))
    assert result["people"] == {}
    assert result["team"]["ranking"][0]["model"] == "B"


def test_the_table_opens_with_a_sentence_and_keeps_names_harmless(tmp_path):
    text = run(write(tmp_path / "votes.csv", [("u", "A\x1b[2J", "B", "tie")]))
    assert "That is too early to tell." in text.splitlines()[0]
    assert "\x1b" not in text


def test_the_table_says_when_models_never_met(tmp_path):
    text = run(write(tmp_path / "votes.csv", [("u", "A", "B", "model_a"), ("u", "C", "D", "model_a")]))
    assert "not comparable" in text


@pytest.mark.parametrize("k", [0, -4, float("nan")])
def test_an_impossible_elo_k_is_refused(votes, k):
    with pytest.raises(ReadError, match="Elo's K"):
        run(votes, elo_k=k)


@pytest.mark.parametrize(("limit", "message"), [("MOST_MODELS", "3 models"), ("MOST_RATINGS", "voter column")])
def test_a_file_past_a_limit_is_refused(votes, monkeypatch, limit, message):
    monkeypatch.setattr(rank_input, limit, 2)
    with pytest.raises(ReadError, match=message):
        run(votes)


def test_topics_are_discovered_from_prompts_and_predict_a_newcomer(tmp_path):
    team = Team.draw(0, people=12, models=2, team=0, personal=0, topics=2)
    team.topic_effect = np.array([[1.0, -1.0], [-1.0, 1.0]])
    table = team.random_votes(30)
    rows = [
        (table.voters[who], "AB"[a], "AB"[b], "model_a" if score else "model_b", f"{SUBJECTS[topic]} {row % 97}")
        for row, (who, a, b, score, topic) in enumerate(
            zip(table.voter, table.a, table.b, table.score, table.topic, strict=True)
        )
    ]
    unseen = [(voter, "A", "B", f"{SUBJECTS[at]} today {n}") for at, voter in enumerate("xy") for n in range(5)]
    result = rank_file(
        write(tmp_path / "votes.csv", rows, (*COLUMNS, "prompt")),
        predict=write(tmp_path / "next.csv", unseen, (*COLUMNS[:3], "prompt")),
    )
    assert result["predictions"][0] > 0.7 > 0.3 > result["predictions"][-1]
    assert [ranking[0]["model"] for ranking in result["newcomers"]["predicted_rankings"].values()] == ["A", "B"]


def test_mt_bench_is_led_by_gpt_4_and_its_divergence_is_near_noise():
    result = rank_file(public_data("mtbench/votes.jsonl.gz"))
    assert result["team"]["ranking"][0]["model"] == "gpt-4"
    assert len(result["team"]["topics"]) == 8
    assert result["team"]["taste"]["length"]["low"] > 0
    correlations = result["divergence"]["bradley_terry"]
    assert correlations["observed"]["mean"] == pytest.approx(correlations["noise"]["mean"], abs=0.06)
