"""Rankings on one topic, for the team and for each person."""

from collections.abc import Collection

import numpy as np

from rankings.stats.figures import Ranking
from rankings.stats.pooling import PooledFit
from rankings.stats.posterior import Belief
from rankings.stats.ranking import rank_all
from rankings.stats.table import Floats, Ints
from rankings.stats.verdict import is_split

LEADERS_KEPT = 3  # Of a person's ranking on each topic.


def team_by_topic(fit: PooledFit) -> dict[str, Ranking]:
    """Empty unless the votes fall into more than one topic."""
    if not fit.topics.names:
        return {}
    return _rank_topics(fit, fit.team(), fit.topics.team_mix, np.arange(len(fit.table)), 0)


def people_by_topic(
    fit: PooledFit, voters: Collection[str] | None = None, *, least_votes: int = 0
) -> dict[str, dict[str, Ranking]]:
    """Each voter's ranking on every topic in which they have cast at least `least_votes` votes."""
    result: dict[str, dict[str, Ranking]] = {}
    for source, wanted in fit.sources(voters):
        names = source.table.voters
        rows = source.table.rows_by_voter()
        result |= {names[voter]: {} for voter in np.flatnonzero(wanted)}
        if not source.topics.names:
            continue
        has_enough = source.votes_by_voter >= least_votes
        for batch, beliefs in source.people(wanted & has_enough):
            for voter, mean, covariance in zip(batch, *beliefs, strict=True):
                mix = source.topics.mix[voter]
                result[names[voter]] = _rank_topics(source, Belief(mean, covariance), mix, rows[voter], least_votes)
    return result


def leaders_of(ranking: Ranking) -> Ranking:
    """The first few. If some models never met them, the last place goes to the best of those, which shows it."""
    leaders = ranking[:LEADERS_KEPT]
    if is_split(ranking) and not is_split(leaders):
        stranger = next(entry for entry in ranking if entry.group != leaders[0].group)
        return (*leaders[:-1], stranger)
    return leaders


def _rank_topics(fit: PooledFit, overall: Belief, mix: Floats, rows: Ints, least_votes: int) -> dict[str, Ranking]:
    topics = fit.topics
    topic = fit.fitting.effects["topics"].block[rows]
    votes_by_topic = np.bincount(topic[topic >= 0], minlength=len(topics.names))
    shown = np.flatnonzero(votes_by_topic >= least_votes)
    if not shown.size:
        return {}
    shift = np.eye(len(mix))[shown] - mix
    doubt = (shift**2 @ topics.variance)[:, :, None] * np.eye(len(overall.mean))
    beliefs = Belief(overall.mean + shift @ topics.effect, overall.covariance + doubt)
    votes = np.array([fit.table.votes_by_model(rows[topic == each]) for each in shown])
    names = [topics.names[each] for each in shown]
    return dict(zip(names, rank_all(fit, beliefs, votes), strict=True))
