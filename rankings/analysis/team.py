"""The analysis job's parts behind the team's reports. Only workers import this."""

import numpy as np
from scipy.special import expit

from rankings.analysis.evidence import Evidence, Findings
from rankings.parts import Conduct, HeadToHead, HeatMap, PairTally, Participation, PersonRatings
from rankings.stats import conduct
from rankings.stats.agreement import Comparisons
from rankings.stats.differing import LEVEL, p_values
from rankings.stats.ranking import Z95
from rankings.stats.scale import BASE_RATING, POINTS_PER_LOGIT
from rankings.stats.table import Bools, VoteTable

LEAST_DEPARTURE = 20 / POINTS_PER_LOGIT  # Many votes make even a trifle clear.
MONTHS_OFFERED = 24
LEAST_SHARED = 10  # Couples of votes on the same two answers, before agreement is worth stating.


def head_to_head(evidence: Evidence) -> Findings[HeadToHead, dict[str, PairTally]]:
    """Members get their own tallies, to be taken out while they are blind."""
    table = evidence.fit.table
    voters = []
    people = {}
    for voter, rows in zip(table.voters, table.rows_by_voter(), strict=True):
        if len(rows):
            voters.append(voter)
            if voter in evidence.votes.members:
                people[voter] = _tallies(table.select(rows))
    return Findings(HeadToHead(_tallies(table), voters), people)


def heat_map(evidence: Evidence) -> Findings[HeatMap, None]:
    fit = evidence.fit
    rated = np.flatnonzero(fit.rated & (fit.model_group == 0))
    if not rated.size:
        return Findings()
    team = fit.team().mean[rated]
    people = {}
    for source, wanted in fit.sources(evidence.voted):
        differs = p_values(source) < LEVEL
        rows = source.table.rows_by_voter()
        for voters, beliefs in source.people(wanted):
            for voter, mean, covariance in zip(voters, *beliefs, strict=True):
                # Excluded voters' ratings may be centred on more models than the team's are.
                own = mean[rated] - mean[rated].mean() + team.mean()
                error = np.sqrt(covariance.diagonal()[rated].clip(0))
                margin = np.maximum(Z95 * error, LEAST_DEPARTURE)
                clear = differs[voter] & (np.abs(own - team) > margin)
                unseen = source.table.votes_by_model(rows[voter])[rated] == 0
                marks = np.select([unseen, ~clear, own > team], ["?", "=", "+"], "-")
                people[source.table.voters[voter]] = PersonRatings(
                    votes=len(rows[voter]), differs=bool(differs[voter]), ratings=_points(own), marks="".join(marks)
                )
    models = [fit.table.models[model] for model in rated]
    return Findings(HeatMap(models, _points(team), people))


def participation(evidence: Evidence) -> Findings[Participation, None]:
    counted = evidence.fit.table
    by_model = counted.votes_by_model()
    by_topic = np.bincount(counted.topic[counted.topic >= 0], minlength=len(counted.topics))
    months = evidence.study.votes.ranked().datetimes("cast_at", "month", "DESC")[:MONTHS_OFFERED]
    agreement = Comparisons(counted).among_themselves().decided
    team = Participation(
        people=_conduct_by_voter(evidence),
        models=dict(zip(counted.models, by_model.tolist(), strict=True)),
        topics=dict(zip(counted.topics, by_topic.tolist(), strict=True)),
        months=[f"{month:%Y-%m}" for month in months],
        agreement=agreement if agreement and agreement.pairs >= LEAST_SHARED else None,
    )
    return Findings(team)


def _conduct_by_voter(evidence: Evidence) -> dict[str, Conduct]:
    table = evidence.votes.table

    def among(**conditions: object) -> Bools:
        ids = evidence.study.votes.ranked().filter(**conditions).values_list("pk", flat=True)
        return np.isin(evidence.votes.ids, list(ids))

    timed = among(seconds__isnull=False)
    fast = among(seconds__lt=conduct.FAST_SECONDS)
    ratings = evidence.fit.team().mean if len(evidence.fit.table) else np.zeros(len(table.models))
    chance_of_left = expit(ratings[table.a] - ratings[table.b])
    one_sided = conduct.one_sided(table, chance_of_left)
    hasty = conduct.hasty(table, timed, fast)
    people = {}
    for voter, rows in enumerate(table.rows_by_voter()):
        if len(rows):
            people[table.voters[voter]] = Conduct(
                votes=len(rows),
                left=int((table.score[rows] == 1).sum()),
                right=int((table.score[rows] == 0).sum()),
                timed=int(timed[rows].sum()),
                fast=int(fast[rows].sum()),
                one_sided=bool(one_sided[voter]),
                hasty=bool(hasty[voter]),
            )
    return people


def _tallies(table: VoteTable) -> dict[str, PairTally]:
    """Models are in order of id, so the lower id comes first."""
    size = len(table.models)
    pair_of_vote = np.minimum(table.a, table.b) * size + np.maximum(table.a, table.b)
    pairs, pair_at = np.unique(pair_of_vote, return_inverse=True)
    first_won = (table.score == 1) == (table.a < table.b)
    field_at = np.select([table.both_bad, table.score == 0.5, first_won], [3, 2, 0], 1)  # Within a PairTally.
    counts = np.bincount(4 * pair_at + field_at, minlength=4 * len(pairs)).reshape(-1, 4)
    tallies = {}
    for pair, tally in zip(pairs.tolist(), counts.tolist(), strict=True):
        first, second = divmod(pair, size)
        tallies[f"{table.models[first]}-{table.models[second]}"] = PairTally(*tally)
    return tallies


def _points(logits: np.ndarray) -> list[int]:
    return (BASE_RATING + POINTS_PER_LOGIT * logits).round().astype(int).tolist()
