"""The decision as a part of the analysis job. What concerns one person is stored with them, never with the team."""

from collections import Counter

import numpy as np

from plans.decision.running_costs import failure_rates, rate, reply_averages
from rankings.analysis.evidence import Evidence, Findings
from rankings.boards import Json
from rankings.stats.decision import Decision, ForEveryone, decide
from rankings.stats.plain import to_plain
from rankings.stats.pooling import PooledFit
from rankings.stats.ranking import rank_one
from studies.models import Study


def find_decision(evidence: Evidence) -> Findings:
    study, fit = evidence.study, evidence.fit
    in_play = {str(pk) for pk in study.contestants.in_play().values_list("pk", flat=True)}
    if not (decision := decide(fit, models=in_play)):
        return Findings()
    team = {
        "outcome": decision.outcome,
        "recommended": decision.recommended,
        "people": decision.people,
        "votes": len(fit.table),
        "median_votes": float(np.median(fit.votes_by_voter[fit.votes_by_voter > 0])),
        "models": _models(study, fit, decision.for_everyone),
        "sets": [
            {
                "takers": Counter(given.model for given in each.people.values()).most_common(),
                "gain": to_plain(each.gain),
                "worthwhile": each.worthwhile,
            }
            for each in decision.sets
        ],
    }
    return Findings(team, _people(decision))


def _models(study: Study, fit: PooledFit, options: tuple[ForEveryone, ...]) -> list[Json]:
    table, votes = fit.table, fit.table.votes_by_model()
    entries = {entry.model: entry for entry in rank_one(fit, fit.team(), votes)}
    both_bad = dict(zip(table.models, table.votes_by_model(table.both_bad).tolist(), strict=True))
    averages, failures = reply_averages(study), failure_rates(study)
    return [
        {
            "model": option.model,
            "rating": {"value": entry.rating, "low": entry.low, "high": entry.high},
            "p_best": option.p_best,
            "behind_best": to_plain(option.behind_best),
            "at_most_behind": option.at_most_behind,
            "loss": to_plain(option.loss),
            "prefer_another": option.prefer_another,
            "losers": len(option.losers),
            "both_bad": rate(both_bad[option.model], entry.votes),
            "failures": failures.get(option.model),
            **{name: by_model.get(option.model) for name, by_model in averages.items()},
        }
        for option, entry in ((option, entries[option.model]) for option in options)
    ]


def _people(decision: Decision) -> dict[str, Json]:
    """`given` has a model and a chance for each set. `losses` has, by model, a better one and the loss's estimate."""
    people: dict[str, Json] = {
        voter: {
            "given": [[each.people[voter].model, each.people[voter].chance] for each in decision.sets],
            "losses": {},
        }
        for voter in decision.sets[0].people
    }
    for option in decision.for_everyone:
        for loser in option.losers:
            points = map(round, (loser.loss.value, loser.loss.low, loser.loss.high))
            people[loser.voter]["losses"][option.model] = [loser.better, *points]
    return people
