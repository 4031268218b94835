import json

import numpy as np
import pytest

from rankings.stats import families
from rankings.stats.by_topic import people_by_topic, team_by_topic
from rankings.stats.pooling import fit_pooled
from rankings.stats.prediction import predict
from rankings.stats.results import people_results, team_result
from scenes.simulations import honesty
from scenes.simulations.teams import Team, by_model
from tests.rankings.stats.tables import table_of

LENGTHS = {"terse": 100, "medium": 400, "wordy": 1600}


def prefers(voter, winner, loser, times):
    return [(voter, winner, loser, "model_a"), (voter, loser, winner, "model_b")] * (times // 2)


def by_length(voter, pick, count=24):
    random, votes = np.random.default_rng(len(voter)), []
    for prompt in range(count):
        a, b = random.choice(list(LENGTHS), 2, replace=False).tolist()
        left, right = (int(LENGTHS[model] * random.lognormal(0, 0.8)) for model in (a, b))
        winner = "model_a" if pick(left, right) == left else "model_b"
        votes.append((voter, a, b, winner, f"{voter} {prompt}", None, (left, 0, 0, 0, 0), (right, 0, 0, 0, 0)))
    return votes


def test_intervals_cover_the_truth_when_prompts_are_shared():
    personal, team = honesty.coverage(12, prompts=15, luck=0.6)
    assert 0.88 < personal < 0.98
    assert team > 0.86


def test_few_people_with_identical_tastes_are_said_to_differ():
    assert honesty.false_alarms(12) <= 0.05


def test_a_lone_dissenter_is_found_and_served():
    assert min(honesty.dissenter(12, personal=0)) >= 0.75


def test_the_team_gives_each_person_one_voice():
    votes = prefers("loud", "A", "B", 1000) + [vote for voter in "uvwx" for vote in prefers(voter, "B", "A", 20)]
    assert team_result(fit_pooled(table_of(votes))).ranking[0].model == "B"


def test_opposite_tastes_for_length_are_told_apart_and_controlled_for():
    people = people_results(fit_pooled(table_of(by_length("brief", min) + by_length("thorough", max))))
    brief, thorough = people["brief"], people["thorough"]
    assert (brief.ranking[0].model, thorough.ranking[0].model) == ("terse", "wordy")
    assert brief.taste["length"].high < 0 < thorough.taste["length"].low
    assert brief.differs
    assert list(brief.taste) == ["length"]
    assert np.ptp(by_model(brief.style_controlled)) < np.ptp(by_model(brief.ranking)) / 2


def test_a_lean_to_the_left_is_reported_and_kept_out_of_the_ranking():
    votes = [("u", "A", "B", "model_a")] * 30 + [("u", "B", "A", "model_a")] * 6
    person = people_results(fit_pooled(table_of(votes)))["u"]
    assert person.side_bias.low > 0
    assert person.ranking[0].low < 1000


def test_an_excluded_voter_changes_nothing_for_others_and_is_still_ranked():
    kept = prefers("u", "A", "B", 10) + prefers("v", "A", "B", 10)
    fit = fit_pooled(table_of(kept + prefers("spam", "B", "A", 40)), excluded={"spam"})
    alone = team_result(fit_pooled(table_of(kept)))
    assert (team_result(fit).votes, team_result(fit).ranking) == (20, alone.ranking)
    spam = people_results(fit)["spam"]
    assert (spam.excluded, spam.votes, spam.ranking[0].model) == (True, 40, "B")


def test_someone_without_votes_starts_from_the_team_with_wider_intervals():
    fit = fit_pooled(table_of(prefers("u", "A", "B", 10) + prefers("v", "A", "B", 10), voters=["idle"]))
    idle, team = people_results(fit, ["idle"])["idle"].ranking[0], team_result(fit).ranking[0]
    assert (idle.model, idle.votes) == ("A", 0)
    assert idle.high - idle.low > team.high - team.low


def test_unplayed_models_and_groups_that_never_met_are_marked():
    team = team_result(fit_pooled(table_of(prefers("u", "A", "B", 2) + prefers("u", "C", "D", 2), models=["new"])))
    assert (team.unrated, team.groups) == (("new",), (("A", "B"), ("C", "D")))
    assert {entry.model: entry.group for entry in team.ranking} == {"A": 0, "B": 0, "C": 1, "D": 1}


def test_each_topic_has_its_own_best_model():
    team = Team.draw(1, people=12, models=3, team=0, personal=0.1, topics=3)
    team.topic_effect = 1.5 * np.eye(3)
    table = team.random_votes(60)
    fit = fit_pooled(table)
    for rankings in (team_by_topic(fit), people_by_topic(fit)[table.voters[0]]):
        assert tuple(ranking[0].model for ranking in rankings.values()) == table.models


def test_a_warm_start_saves_passes_and_changes_no_result():
    table = Team.draw(2, topics=3, topic=0.3, prompts=20, luck=0.5).random_votes(40)
    saved = json.loads(json.dumps(fit_pooled(table.select(np.arange(len(table) - 1))).warm_start()))
    cold, warm = fit_pooled(table), fit_pooled(table, warm_start=saved)
    assert warm.fitting.passes < cold.fitting.passes
    assert warm.draws(2) == pytest.approx(cold.draws(2), abs=3)


def test_a_warm_start_from_other_people_and_models_does_no_harm():
    saved = fit_pooled(table_of(prefers("u", "B", "A", 30) + prefers("gone", "B", "Z", 4))).warm_start()
    table = table_of(prefers("u", "A", "B", 10) + prefers("v", "C", "A", 6))
    assert fit_pooled(table, warm_start=saved).draws(2) == pytest.approx(fit_pooled(table).draws(2), abs=3)


def test_draws_agree_with_the_intervals():
    table = Team.draw(3, people=6, topics=2, topic=0.3, prompts=5, luck=0.5).random_votes(6)
    fit = fit_pooled(table)
    draws = fit.draws(6000)
    rankings = [person.ranking for person in people_results(fit).values()]
    for ranking, own in zip(rankings, draws.swapaxes(0, 1), strict=True):
        assert own.mean(axis=0) == pytest.approx(by_model(ranking), abs=6)
        assert 3.92 * own.std(axis=0) == pytest.approx(by_model(ranking, "high") - by_model(ranking, "low"), rel=0.05)


def test_how_blocks_are_chunked_changes_no_result(monkeypatch):
    table = Team.draw(4, models=20, topics=2, topic=0.3, prompts=60, luck=0.5).random_votes(8)
    whole = fit_pooled(table)
    monkeypatch.setattr(families, "CHUNK_CELLS", 600)
    monkeypatch.setattr(families, "DENSE_KEYS", 0)
    split = fit_pooled(table)
    assert predict(split, table) == pytest.approx(predict(whole, table), abs=1e-6)
    assert split.team().covariance == pytest.approx(whole.team().covariance, abs=1e-6)


def test_a_row_without_texts_is_predicted_from_the_answers_seen_before():
    votes = by_length("brief", min)
    fit = fit_pooled(table_of(votes))
    assert predict(fit, table_of([vote[:6] for vote in votes])) == pytest.approx(predict(fit, table_of(votes)))
