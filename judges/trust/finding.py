"""A part of the analysis: each judge's own board, and how its verdicts compare with people's votes."""

from judges.parts import JudgeFinding, PersonTrust, TeamTrust
from judges.verdicts import OVERALL, verdicts
from rankings.analysis.evidence import Evidence, Findings
from rankings.loading import tabulate_verdicts
from rankings.stats.agreement import Comparisons
from rankings.stats.leanings import first_wins, longer_wins
from rankings.stats.pooling import fit_pooled
from rankings.stats.results import people_results
from rankings.vote_rows import read_rows


def judges(evidence: Evidence) -> Findings[TeamTrust, PersonTrust]:
    asked = sorted(verdicts(evidence.study).values_list("voter", "dimension").distinct())
    if not asked:
        return Findings()
    everyone = evidence.votes.table
    team = Comparisons(evidence.fit.table)
    with_others = team.by_voter(everyone, included=evidence.voted - evidence.votes.excluded)
    people = {voter: PersonTrust(with_others.get(voter), judges={}) for voter in evidence.voted}
    found: dict[str, dict[str, JudgeFinding]] = {}
    for judge, dimension in asked:
        rows = read_rows(verdicts(evidence.study).filter(voter=judge, dimension=dimension))
        table = tabulate_verdicts(rows, everyone.models)
        if not len(table):
            continue
        name = dimension or OVERALL
        judged = Comparisons(table)
        on_the_same_answers = team.table.select(judged.places(team.table) >= 0)
        found.setdefault(str(judge), {})[name] = JudgeFinding(
            board=people_results(fit_pooled(table))[table.voters[0]],
            agreement=team.agreement(table),
            first=first_wins(table),
            longer=longer_wins(table),
            longer_by_people=longer_wins(on_the_same_answers),
        )
        for voter, agreement in judged.by_voter(everyone).items():
            people[voter].judges.setdefault(str(judge), {})[name] = agreement
    return Findings(TeamTrust(team.among_themselves(), found), people)
