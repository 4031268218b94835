"""Whether intervals cover the truth, and whether the right people are said to differ."""

from dataclasses import replace

import numpy as np

from rankings.stats.figures import Ranking
from rankings.stats.pooling import fit_pooled
from rankings.stats.results import people_results, team_result
from rankings.stats.table import Floats
from scenes.simulations.teams import Team, by_model


def covered(ranking: Ranking, truth: Floats) -> float:
    return float(np.mean((by_model(ranking, "low") <= truth) & (truth <= by_model(ranking, "high"))))


def coverage(teams: int, votes: int = 40, **shape: float) -> tuple[float, float]:
    """Of personal and of team intervals."""
    personal, shared = [], []
    for seed in range(teams):
        team = Team.draw(seed, **shape)
        fit = fit_pooled(team.random_votes(votes))
        people = people_results(fit).values()
        personal += [covered(person.ranking, truth) for person, truth in zip(people, team.truth, strict=True)]
        shared.append(covered(team_result(fit).ranking, team.truth.mean(axis=0)))
    return float(np.mean(personal)), float(np.mean(shared))


def false_alarms(teams: int, votes: int = 40, ties: float = 0.0, **shape: float) -> float:
    verdicts = []
    for seed in range(teams):
        team = Team.draw(seed, personal=0, **shape)
        table = team.random_votes(votes)
        table = replace(table, score=np.where(team.random.random(len(table)) < ties, 0.5, table.score))
        verdicts += [person.differs for person in people_results(fit_pooled(table)).values()]
    return float(np.mean(verdicts))


def dissenter(teams: int, personal: float) -> tuple[float, float, float]:
    """How often one person with reversed taste is found, is given one of their top three, and both."""
    found, served = [], []
    for seed in range(teams):
        team = Team.draw(seed, personal=personal)
        team.taste[0] = -team.taste[1:].mean(axis=0)
        table = team.random_votes(40)
        (person,) = people_results(fit_pooled(table), table.voters[:1]).values()
        found.append(person.differs)
        served.append(by_model(person.ranking).argmax() in np.argsort(-team.truth[0])[:3])
    return float(np.mean(found)), float(np.mean(served)), float(np.mean(np.array(found) & served))
