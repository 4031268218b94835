import json

import numpy as np
import pytest
from hypothesis import example, given, settings

from rankings.stats.by_topic import people_by_topic, team_by_topic
from rankings.stats.fitting import Fitting
from rankings.stats.newton import Objective, Point
from rankings.stats.pairing import pair_priorities, votes_needed
from rankings.stats.plain import to_json
from rankings.stats.pooling import fit_pooled
from rankings.stats.prediction import predict
from rankings.stats.results import people_results, team_result
from tests.rankings.stats.tables import any_votes, table_of

quick = settings(derandomize=True, max_examples=40, deadline=None)


def rankings_of(fit):
    team = team_result(fit)
    found = {"team": team.ranking, "controlled": team.style_controlled or (), **team_by_topic(fit)}
    for voter, person in people_results(fit).items():
        found |= {voter: person.ranking, (voter, "controlled"): person.style_controlled or ()}
    for voter, topics in people_by_topic(fit).items():
        found |= {(voter, topic): ranking for topic, ranking in topics.items()}
    return found


@quick
@given(any_votes)
@example([])
@example([("u", "A", "B", "model_a")] * 500)
@example([("u", "A", "B", "tie")] * 50 + [("v", "C", "D", "both_bad")])
@example([(f"visitor {number}", "A", "B", "model_b") for number in range(50)])
def test_any_votes_give_finite_results_inside_their_own_intervals(votes):
    table = table_of(votes, models=["unplayed", "A"], voters=["idle"])
    fit = fit_pooled(table)
    for ranking in filter(None, rankings_of(fit).values()):
        assert np.mean([entry.rating for entry in ranking]) == pytest.approx(1000, abs=0.01)
        assert sum(entry.p_best for entry in ranking) == pytest.approx(1, abs=1e-4)
        for place, entry in enumerate(ranking, 1):
            assert entry.low < entry.rating < entry.high
            assert entry.rank_low <= place <= entry.rank_high
            assert entry.model != "unplayed"
    priorities = pair_priorities(fit)
    for weights in (priorities.newcomer, *priorities.by_voter.values()):
        assert min(weights) > 0
        assert sum(weights) == pytest.approx(1)
    assert ((predict(fit, table) > 0) & (predict(fit, table) < 1)).all()
    assert np.isfinite(fit.draws(3)).all()
    assert json.loads(to_json([team_result(fit), people_results(fit), votes_needed(fit), fit.warm_start()]))


@quick
@given(any_votes)
def test_renaming_models_and_reordering_votes_change_nothing(votes):
    renamed = dict(zip("ABCDE", "ZYXWV", strict=True))
    other = [(voter, renamed[a], renamed[b], *rest) for voter, a, b, *rest in reversed(votes)]
    before, after = (rankings_of(fit_pooled(table_of(each))) for each in (votes, other))
    assert before.keys() == after.keys()
    for key, ranking in before.items():
        entries = {entry.model: entry for entry in after[key]}
        tied = len({entry.rating for entry in ranking}) < len(ranking)
        for entry in ranking:
            twin = entries[renamed[entry.model]]
            assert (twin.rating, twin.low, twin.high) == pytest.approx((entry.rating, entry.low, entry.high), abs=0.02)
            assert twin.p_best == pytest.approx(entry.p_best, abs=0.04 if tied else 0.001)


@settings(quick, max_examples=15)
@given(any_votes.filter(bool))
def test_the_gradient_and_hessian_match_finite_differences(votes):
    fitting = Fitting(table_of(votes))
    problem, random = fitting.problem, np.random.default_rng(0)
    terms, direction = random.normal(0, 0.3, (2, problem.parts[-1].stop))
    objective = Objective(problem, Point(problem, terms), random.uniform(0.1, 1, len(terms)), 0.8)
    here, ahead, behind = (Point(problem, terms + step * direction) for step in (0, 1e-5, -1e-5))

    slope = (objective.value(ahead) - objective.value(behind)) / 2e-5
    assert objective.gradient(here) @ direction == pytest.approx(slope, rel=1e-5, abs=1e-6)
    bend = (objective.gradient(ahead) - objective.gradient(behind)) / 2e-5
    assert objective.curve(direction) == pytest.approx(bend, rel=1e-5, abs=1e-6)
