"""How well the judge that gives a head start predicts people, and what the team's ranking is without it."""

from dataclasses import replace

from rankings.analysis.evidence import Evidence, Findings
from rankings.parts import JudgesHelp
from rankings.stats.pooling import fit_pooled
from rankings.stats.ranking import rank_one
from rankings.stats.results import head_start_result
from studies.head_start import head_start_name


def find_head_start(evidence: Evidence) -> Findings[JudgesHelp, None]:
    judge = head_start_name(evidence.study)
    found = head_start_result(evidence.fit)
    if judge is None or not found:
        return Findings()
    table = replace(evidence.fit.table, head_start=None)
    alone = fit_pooled(table)
    return Findings(JudgesHelp(judge, found, rank_one(alone, alone.team(), table.votes_by_model())))
