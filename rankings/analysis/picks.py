"""What each person picked and why, counted plainly."""

from rankings.analysis.evidence import Evidence, Findings
from rankings.picks import count_with_reasons
from rankings.stats.taste import Picks


def find_picks(evidence: Evidence) -> Findings[None, Picks]:
    counted = count_with_reasons(evidence.votes.table, evidence.study.votes.ranked())
    return Findings(people={voter: counted[voter] for voter in evidence.voted})
