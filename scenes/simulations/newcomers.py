"""People who are ranked before they vote."""

import numpy as np

from rankings.stats.newcomers import NewcomerPredictor, OwnPrompts, cross_validate
from rankings.stats.pooling import fit_pooled
from rankings.stats.results import team_result
from scenes.simulations.teams import Team, by_model, ratings

VOTERS, NEWCOMERS, PROMPTS = 60, 40, 40


def errors(teams: int, *, topic: float, style: float = 0.0) -> tuple[float, float, float]:
    """Newcomers' mean absolute error in points under the team's ranking, the prediction, and the true effects."""
    found = []
    for seed in range(teams):
        team = Team.draw(seed, people=VOTERS + NEWCOMERS, personal=0.3, topics=4, topic=topic)
        writing = team.random.normal(size=(VOTERS + NEWCOMERS, 8))
        by_style = writing[:, :1] * team.random.normal(0, style, 8)  # Only the first habit of writing matters.
        ideal = ratings(team.taste.mean(axis=0) + team.mix @ team.topic_effect + by_style)
        team.taste += by_style
        table = team.random_votes(PROMPTS)
        own = {
            voter: OwnPrompts(
                [table.topics[at] for at in table.topic[rows]],
                (habit + team.random.normal(size=(PROMPTS, 8))).tolist(),
            )
            for voter, rows, habit in zip(table.voters, table.rows_by_voter(), writing, strict=True)
        }
        fit = fit_pooled(table.select(table.voter < VOTERS))
        trust, predictor = cross_validate(fit, own), NewcomerPredictor(fit, own)
        predicted = np.array([by_model(predictor.ranking(own[voter], trust)) for voter in table.voters[VOTERS:]])
        guesses = (by_model(team_result(fit).ranking), predicted, ideal[VOTERS:])
        found.append([np.abs(guess - team.truth[VOTERS:]).mean() for guess in guesses])
    by_team, by_prediction, by_truth = np.mean(found, axis=0).tolist()
    return by_team, by_prediction, by_truth
