"""Rankings on each topic, divergence from the team, and Elo over time."""

from dataclasses import replace

from scipy.special import bdtrc

from rankings.analysis.evidence import Evidence, Findings
from rankings.stats.by_topic import people_by_topic, team_by_topic
from rankings.stats.classic import elo_history
from rankings.stats.differing import LEAST_VOTES, LEVEL, p_values
from rankings.stats.divergence import divergence
from rankings.stats.plain import to_plain

LEADERS_KEPT = 3  # Of a person's ranking on each topic.
LINES = 6  # More cannot be told apart in a chart.
METHODS = ("elo", "bradley_terry")


def by_topic(evidence: Evidence) -> Findings:
    """For each topic's id, `votes` and a `ranking`."""
    people = {
        voter: {
            topic: {"votes": sum(entry.votes for entry in ranking) // 2, "ranking": ranking[:LEADERS_KEPT]}
            for topic, ranking in rankings.items()
        }
        for voter, rankings in people_by_topic(evidence.fit, evidence.voted, least_votes=1).items()
    }
    team = {
        topic: {"votes": sum(entry.votes for entry in ranking) // 2, "ranking": ranking}
        for topic, ranking in team_by_topic(evidence.fit).items()
    }
    return Findings(team, people)


def agreement(evidence: Evidence) -> Findings:
    """For the team, the spread of correlations and of noise; for a person, their own correlation by each method."""
    team = to_plain(divergence(evidence.fit.table))
    people: dict[str, dict[str, float]] = {}
    for method in METHODS:
        for voter, correlation in (team[method].pop("by_voter") if team[method] else {}).items():
            people.setdefault(voter, {})[method] = correlation
    return Findings(team, people)


def differing(evidence: Evidence) -> Findings:
    """Of the `people` with enough votes to tell, how many `differ` from the team, and how many would `by_chance`."""
    people = int((evidence.fit.votes_by_voter >= LEAST_VOTES).sum())
    differ = int((p_values(evidence.fit) < LEVEL).sum())
    beyond_chance = bool(differ and bdtrc(differ - 1, people, LEVEL) < 0.05)
    return Findings({"people": people, "differ": differ, "by_chance": people * LEVEL, "beyond_chance": beyond_chance})


def elo_over_time(evidence: Evidence) -> Findings:
    """Each person's `after` (counts of votes) and `ratings`, for the models that end highest."""
    table, people = evidence.votes.table, {}
    for voter, rows in zip(table.voters, table.rows_by_voter(), strict=True):
        if len(rows) > 1:
            history = elo_history(table, rows, points=40)
            leaders = sorted(history.ratings.items(), key=lambda item: -item[1][-1])[:LINES]
            people[voter] = replace(history, ratings={model: tuple(map(round, line)) for model, line in leaders})
    return Findings(people=people)
