"""The analysis job's parts behind the team's reports. Only workers import this."""

import numpy as np
from scipy.special import expit

from rankings.analysis.evidence import Evidence, Findings
from rankings.stats import conduct
from rankings.stats.agreement import Comparisons
from rankings.stats.differing import LEVEL, p_values
from rankings.stats.ranking import Z95
from rankings.stats.scale import BASE_RATING, POINTS_PER_LOGIT
from rankings.stats.table import Bools, VoteTable

LEAST_DEPARTURE = 20 / POINTS_PER_LOGIT  # Many votes make even a trifle clear.
MONTHS_OFFERED = 24
LEAST_SHARED = 10  # Couples of votes on the same two answers, before agreement is worth stating.


def head_to_head(evidence: Evidence) -> Findings:
    """For "a-b", a's wins, b's wins, ties and "both bad". Members get their own, to be taken out while blind."""
    table = evidence.fit.table
    own = zip(table.voters, table.rows_by_voter(), strict=True)
    people = {voter: _tallies(table.select(rows)) for voter, rows in own if len(rows)}
    team = {"pairs": _tallies(table), "voters": list(people)}
    return Findings(team, {voter: people[voter] for voter in people.keys() & evidence.votes.members})


def heat_map(evidence: Evidence) -> Findings:
    """Each voter's `ratings` of `models`, and a mark for each: clearly above the team, below it, unseen, or none."""
    fit, people = evidence.fit, {}
    rated = np.flatnonzero(fit.rated & (fit.group == 0))
    if not rated.size:
        return Findings()
    team = fit.team().mean[rated]
    for source, wanted in fit.sources(evidence.voted):
        differs, rows = p_values(source) < LEVEL, source.table.rows_by_voter()
        for voters, beliefs in source.people(wanted):
            for voter, mean, covariance in zip(voters, *beliefs, strict=True):
                # Excluded voters' ratings may be centred on more models than the team's are.
                own = mean[rated] - mean[rated].mean() + team.mean()
                margin = np.maximum(Z95 * np.sqrt(covariance.diagonal()[rated].clip(0)), LEAST_DEPARTURE)
                clear = differs[voter] & (np.abs(own - team) > margin)
                unseen = source.table.votes_by_model(rows[voter])[rated] == 0
                people[source.table.voters[voter]] = {
                    "votes": len(rows[voter]),
                    "differs": bool(differs[voter]),
                    "ratings": _points(own),
                    "marks": "".join(np.select([unseen, ~clear, own > team], ["?", "=", "+"], "-")),
                }
    return Findings({"models": [fit.table.models[model] for model in rated], "team": _points(team), "people": people})


def participation(evidence: Evidence) -> Findings:
    table, counted = evidence.votes.table, evidence.fit.table
    votes = evidence.study.votes.ranked()

    def among(**conditions: object) -> Bools:
        return np.isin(evidence.votes.ids, list(votes.filter(**conditions).values_list("pk", flat=True)))

    timed, fast = among(seconds__isnull=False), among(seconds__lt=conduct.FAST_SECONDS)
    ratings = evidence.fit.team().mean if len(counted) else np.zeros(len(table.models))
    one_sided = conduct.one_sided(table, expit(ratings[table.a] - ratings[table.b]))
    hasty = conduct.hasty(table, timed, fast)
    people = {
        table.voters[voter]: {
            "votes": len(rows),
            "left": int((table.score[rows] == 1).sum()),
            "right": int((table.score[rows] == 0).sum()),
            "timed": int(timed[rows].sum()),
            "fast": int(fast[rows].sum()),
            "one_sided": bool(one_sided[voter]),
            "hasty": bool(hasty[voter]),
        }
        for voter, rows in enumerate(table.rows_by_voter())
        if len(rows)
    }
    agreement = Comparisons(counted).among_themselves().decided
    by_topic = np.bincount(counted.topic[counted.topic >= 0], minlength=len(table.topics))
    team = {
        "people": people,
        "models": dict(zip(table.models, counted.votes_by_model().tolist(), strict=True)),
        "topics": dict(zip(table.topics, by_topic.tolist(), strict=True)),
        "months": [f"{month:%Y-%m}" for month in votes.datetimes("cast_at", "month", "DESC")[:MONTHS_OFFERED]],
        "agreement": agreement if agreement and agreement.pairs >= LEAST_SHARED else None,
    }
    return Findings(team)


def _tallies(table: VoteTable) -> dict[str, list[int]]:
    """Models are in order of id, so the lower id comes first."""
    size, first_won = len(table.models), (table.score == 1) == (table.a < table.b)
    outcome = np.select([table.both_bad, table.score == 0.5, first_won], [3, 2, 0], 1)
    pairs, at = np.unique(np.minimum(table.a, table.b) * size + np.maximum(table.a, table.b), return_inverse=True)
    counts = np.bincount(4 * at + outcome, minlength=4 * len(pairs)).reshape(-1, 4).tolist()
    names = (f"{table.models[pair // size]}-{table.models[pair % size]}" for pair in pairs.tolist())
    return dict(zip(names, counts, strict=True))


def _points(logits: np.ndarray) -> list[int]:
    return (BASE_RATING + POINTS_PER_LOGIT * logits).round().astype(int).tolist()
