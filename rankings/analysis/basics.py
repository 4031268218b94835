"""Rankings on each topic, divergence from the team, and Elo over time."""

from dataclasses import replace

from scipy.special import bdtrc

from rankings.analysis.evidence import Evidence, Findings
from rankings.parts import Differing, OnTopic, Spreads, TeamDivergence
from rankings.stats.by_topic import leaders_of, people_by_topic, team_by_topic
from rankings.stats.classic import elo_history
from rankings.stats.differing import LEAST_VOTES, LEVEL, p_values
from rankings.stats.divergence import divergence
from rankings.stats.figures import EloHistory, Ranking

LINES = 6  # More cannot be told apart in a chart.


def by_topic(evidence: Evidence) -> Findings[dict[str, OnTopic], dict[str, OnTopic]]:
    people = {}
    for voter, rankings in people_by_topic(evidence.fit, evidence.voted, least_votes=1).items():
        people[voter] = {topic: _on_topic(ranking, only_leaders=True) for topic, ranking in rankings.items()}
    team = {topic: _on_topic(ranking) for topic, ranking in team_by_topic(evidence.fit).items()}
    return Findings(team, people)


def agreement(evidence: Evidence) -> Findings[TeamDivergence, dict[str, float]]:
    """Each person's own correlations are stored with them, and only the spread of these with the team."""
    found = divergence(evidence.fit.table)
    spreads = {}
    people: dict[str, dict[str, float]] = {}
    for method, correlations in [("elo", found.elo), ("bradley_terry", found.bradley_terry)]:
        if not correlations:
            continue
        spreads[method] = Spreads(correlations.observed, correlations.noise)
        for voter, correlation in correlations.by_voter.items():
            people.setdefault(voter, {})[method] = correlation
    team = TeamDivergence(found.people, spreads.get("elo"), spreads.get("bradley_terry"))
    return Findings(team, people)


def differing(evidence: Evidence) -> Findings[Differing, None]:
    people = int((evidence.fit.votes_by_voter >= LEAST_VOTES).sum())
    differ = int((p_values(evidence.fit) < LEVEL).sum())
    beyond_chance = bool(differ and bdtrc(differ - 1, people, LEVEL) < 0.05)
    return Findings(Differing(people, differ, by_chance=people * LEVEL, beyond_chance=beyond_chance))


def elo_over_time(evidence: Evidence) -> Findings[None, EloHistory]:
    """Each person's lines, in whole points, for the models that end highest."""
    table = evidence.votes.table
    people = {}
    for voter, rows in zip(table.voters, table.rows_by_voter(), strict=True):
        if len(rows) > 1:
            history = elo_history(table, rows, points=40)
            highest_first = sorted(history.ratings.items(), key=lambda item: -item[1][-1])
            ratings: dict[str, tuple[float, ...]] = {}
            for model, line in highest_first[:LINES]:
                ratings[model] = tuple(map(round, line))
            people[voter] = replace(history, ratings=ratings)
    return Findings(people=people)


def _on_topic(ranking: Ranking, *, only_leaders: bool = False) -> OnTopic:
    votes = sum(entry.votes for entry in ranking) // 2  # Each vote involves two models.
    return OnTopic(votes, leaders_of(ranking) if only_leaders else ranking)
