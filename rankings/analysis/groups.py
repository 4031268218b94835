"""What each group's votes predict for those of its people who have not voted."""

from rankings.analysis.evidence import Evidence, Findings
from rankings.parts import FittedGroup, Groups
from rankings.stats.results import group_prediction


def find_groups(evidence: Evidence) -> Findings[Groups, bool]:
    """Kept by group, since someone who has never opened the voting page has no voter to keep it under."""
    fit = evidence.fit
    group_of = fit.table.group_of
    starts_from_group = {}
    for voter in evidence.voted:
        source = fit.everyone if fit.everyone and voter in fit.excluded else fit
        if group_of.get(voter) in source.groups:
            starts_from_group[voter] = True
    if not fit.groups:
        return Findings(people=starts_from_group)
    fitted = {group: FittedGroup([], group_prediction(fit, group)) for group in fit.groups}
    votes = {}
    for voter, count in zip(fit.table.voters, fit.votes_by_voter.tolist(), strict=True):
        if count:
            votes[voter] = count
        if count and group_of.get(voter) in fitted:
            fitted[group_of[voter]].voters.append(voter)
    return Findings(Groups(votes, fitted), starts_from_group)
