"""Finding the decision, which the analysis job does."""

from collections import Counter

import numpy as np

from plans.decision.running_costs import failure_rates, mean_costs, mean_latencies, rate
from plans.parts import Given, Interval, Loss, ModelFinding, PersonDecision, SetFinding, TeamDecision
from rankings.analysis.evidence import Evidence, Findings
from rankings.stats.decision import Decision, ForEveryone, ModelSet, decide
from rankings.stats.pooling import PooledFit
from rankings.stats.ranking import rank_one
from studies.models import Study


def find_decision(evidence: Evidence) -> Findings[TeamDecision, PersonDecision]:
    fit = evidence.fit
    in_play = {str(pk) for pk in evidence.study.contestants.in_play().values_list("pk", flat=True)}
    decision = decide(fit, models=in_play)
    if not decision:
        return Findings()
    votes_each = fit.votes_by_voter[fit.votes_by_voter > 0]
    team = TeamDecision(
        outcome=decision.outcome,
        recommended=decision.recommended,
        people=decision.people,
        votes=len(fit.table),
        median_votes=float(np.median(votes_each)),
        models=_models(evidence.study, fit, decision.for_everyone),
        sets=[_summarise_set(each) for each in decision.sets],
    )
    return Findings(team, _people(decision))


def _summarise_set(model_set: ModelSet) -> SetFinding:
    takers = Counter(given.model for given in model_set.people.values())
    return SetFinding(takers.most_common(), model_set.gain, model_set.worthwhile)


def _models(study: Study, fit: PooledFit, options: tuple[ForEveryone, ...]) -> list[ModelFinding]:
    table = fit.table
    entries = {entry.model: entry for entry in rank_one(fit, fit.team(), table.votes_by_model())}
    both_bad = dict(zip(table.models, table.votes_by_model(table.both_bad).tolist(), strict=True))
    failures = failure_rates(study)
    costs = mean_costs(study)
    latencies = mean_latencies(study)
    found = []
    for option in options:
        entry = entries[option.model]
        found.append(
            ModelFinding(
                model=option.model,
                rating=Interval(entry.rating, entry.low, entry.high),
                p_best=option.p_best,
                behind_best=option.behind_best,
                at_most_behind=option.at_most_behind,
                loss=option.loss,
                prefer_another=option.prefer_another,
                losers=len(option.losers),
                both_bad=rate(both_bad[option.model], entry.votes),
                failures=failures.get(option.model),
                cost=costs.get(option.model),
                latency=latencies.get(option.model),
            )
        )
    return found


def _people(decision: Decision) -> dict[str, PersonDecision]:
    people = {voter: PersonDecision(given=[], losses={}) for voter in decision.sets[0].people}
    for model_set in decision.sets:
        for voter, assignment in model_set.people.items():
            people[voter].given.append(Given(assignment.model, assignment.chance))
    for option in decision.for_everyone:
        for loser in option.losers:
            points = loser.loss
            loss = Loss(loser.better, round(points.value), round(points.low), round(points.high))
            people[loser.voter].losses[option.model] = loss
    return people
