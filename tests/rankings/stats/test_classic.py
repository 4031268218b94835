import csv
import math

import numpy as np
import pytest
from hypothesis import given, settings

from rankings.stats.classic import classic, classic_by_voter, elo_history
from scenes.needs import public_data
from tests.rankings.stats.tables import any_votes, public_votes, table_of


def test_llmfao_matches_the_published_scores():
    with public_data("llmfao/published-scores.csv").open(encoding="utf-8") as file:
        published = list(csv.DictReader(file))
    result = classic(public_votes("llmfao"), elo_k=4)
    points = np.array([400 * math.log10(float(row["bradley_terry"])) for row in published])

    assert len(published) == len(result.elo) == 59
    assert not result.regularised
    for row, expected in zip(published, 1000 + points - points.mean(), strict=True):
        assert result.bradley_terry[row["model"]] == pytest.approx(expected, abs=0.5)
        assert result.elo[row["model"]] == pytest.approx(float(row["elo"]), abs=0.01)


def test_with_no_votes_every_model_is_unrated():
    table = table_of([], models=["A", "B"], voters=["u"])
    result = classic_by_voter(table)["u"]
    assert (result.votes, result.elo, result.bradley_terry, result.groups) == (0, {}, {}, ())
    assert result.unrated == ("A", "B")
    assert elo_history(table).ratings == {}


def test_one_vote_gives_a_regularised_fit_and_leaves_an_unplayed_model_unrated():
    result = classic(table_of([("u", "A", "B", "model_b")], models=["C"]))
    assert result.elo == {"B": 1016, "A": 984}
    assert list(result.bradley_terry) == ["B", "A"]
    assert result.regularised
    assert result.unrated == ("C",)


def test_ties_and_both_bad_are_half_a_win():
    result = classic(table_of([("u", "A", "B", "tie"), ("u", "B", "C", "both_bad")]))
    assert result.bradley_terry == pytest.approx({"A": 1000, "B": 1000, "C": 1000})
    assert not result.regularised


def test_groups_that_never_met_are_rated_apart():
    first = [("u", "A", "B", "model_a")] * 3 + [("u", "A", "B", "model_b")]
    result = classic(table_of([*first, ("u", "C", "D", "tie"), ("u", "D", "E", "tie")]))
    assert result.groups == (("C", "D", "E"), ("A", "B"))
    assert result.bradley_terry["A"] - result.bradley_terry["B"] == pytest.approx(400 * math.log10(3))


def test_a_long_chain_of_undefeated_models_keeps_its_order():
    votes = [("u", f"m{step:03}", f"m{step + 1:03}", "model_a") for step in range(100)] * 50
    ratings = classic(table_of(votes)).bradley_terry
    assert ratings["m000"] > ratings["m050"] > ratings["m100"]


def test_each_person_is_rated_on_their_own_votes():
    people = classic_by_voter(table_of([("u", "A", "B", "model_a"), ("v", "A", "B", "model_b")]))
    assert [next(iter(result.elo)) for result in people.values()] == ["A", "B"]


def test_elo_history_runs_from_the_start_to_the_final_ratings():
    table = table_of([("u", "A", "B", "model_a"), ("u", "C", "A", "model_a")] * 50)
    history = elo_history(table, points=4)
    assert history.after == (0, 25, 50, 75, 100)
    assert {ratings[0] for ratings in history.ratings.values()} == {1000}
    assert {model: ratings[-1] for model, ratings in history.ratings.items()} == classic(table).elo


@pytest.mark.parametrize(
    ("vote", "message"), [(("u", "A", "A", "tie"), "with itself"), (("u", "A", "B", "draw"), "Unknown winner 'draw'")]
)
def test_an_impossible_vote_is_refused(vote, message):
    with pytest.raises(ValueError, match=message):
        table_of([vote])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(any_votes.filter(bool))
def test_any_votes_give_finite_ratings_with_a_mean_of_1000(votes):
    result = classic(table_of(votes))
    for ratings in (result.elo, result.bradley_terry):
        assert np.mean(list(ratings.values())) == pytest.approx(1000)
