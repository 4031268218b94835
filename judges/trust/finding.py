"""A part of the analysis: each judge's own board, and how its verdicts compare with people's votes."""

from dataclasses import replace
from typing import Any

import numpy as np

from judges.verdicts import OVERALL, verdicts
from rankings.analysis.evidence import Evidence, Findings
from rankings.stats.agreement import Comparisons
from rankings.stats.leanings import first_wins, longer_wins
from rankings.stats.pooling import fit_pooled
from rankings.stats.results import people_results
from rankings.stats.table import VoteTable
from rankings.vote_rows import OUTCOMES, VoteRows, positions, read_rows, turn_keys
from voting.models import Choice


def judges(evidence: Evidence) -> Findings:
    """For the team and for each person: agreement with `people`, and by judge's id and dimension under `judges`."""
    asked = sorted(verdicts(evidence.study).values_list("voter", "dimension").distinct())
    if not asked:
        return Findings()
    everyone, team = evidence.votes.table, Comparisons(evidence.fit.table)
    with_others = team.by_voter(everyone, included=evidence.voted - evidence.votes.excluded)
    people: dict[str, Any] = {voter: {"people": with_others.get(voter), "judges": {}} for voter in evidence.voted}
    found: dict[str, Any] = {}
    for judge, dimension in asked:
        table = _table(read_rows(verdicts(evidence.study).filter(voter=judge, dimension=dimension)), everyone.models)
        if not len(table):
            continue
        name, judged = dimension or OVERALL, Comparisons(table)
        found.setdefault(str(judge), {})[name] = {
            "board": people_results(fit_pooled(table))[table.voters[0]],
            "agreement": team.agreement(table),
            "first": first_wins(table),
            "longer": longer_wins(table),
            "longer_by_people": longer_wins(team.table.select(judged.places(team.table) >= 0)),
        }
        for voter, agreement in judged.by_voter(everyone).items():
            people[voter]["judges"].setdefault(str(judge), {})[name] = agreement
    return Findings({"people": team.among_themselves(), "judges": found}, people)


def _table(rows: VoteRows, models: tuple[str, ...]) -> VoteTable:
    """One judge's verdicts, with models and prompts named as in people's table."""
    a, b = (positions(np.array(models, np.int64), rows.column(side)) for side in ("left", "right"))
    asked = turn_keys(rows.column("prompt"), rows.column("turns"))
    prompts, outcome = np.unique(asked[rows.column("prompt") > 0]), rows.column("outcome")
    left, right, both_bad = (outcome == OUTCOMES.index(each) for each in (Choice.LEFT, Choice.RIGHT, Choice.BOTH_BAD))
    table = VoteTable(
        models=models,
        voters=("judge",),
        prompts=tuple(prompts.tolist()),
        topics=(),
        voter=np.zeros_like(a),
        a=a,
        b=b,
        score=np.select([left, right], [1.0, 0.0], 0.5),
        both_bad=both_bad,
        prompt=positions(prompts, asked),
        topic=np.full_like(a, -1),
    )
    if not np.isnan(rows.style[:, :, 0]).all():
        table = replace(table, style_a=rows.style[:, 0].astype(float), style_b=rows.style[:, 1].astype(float))
    return table.select((a >= 0) & (b >= 0))
