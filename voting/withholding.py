"""Whose votes and results a study shows to nobody but themselves."""

from studies.models import Study
from voting.models import Voter

GROUP_FLOOR = 5  # The voters that a group needs to be shown, where reports are not open to managers.
TEAM_KEPT_BACK = "This study keeps personal results private, so the team’s ranking needs a second voter."


def withholds_reports(study: Study) -> bool:
    return study.personal_reports != Study.PersonalReports.MANAGERS


def withheld_voters(study: Study) -> set[int]:
    """Their ids. A judge is nobody's colleague, so is never among them."""
    if not withholds_reports(study):
        return set()
    voters = study.voters.exclude(kind=Voter.Kind.JUDGE)
    if study.personal_reports == Study.PersonalReports.OPT_IN:
        voters = voters.exclude(shares_report=True).exclude(linked_to__shares_report=True)
    return set(voters.values_list("pk", flat=True))


def is_under_floor(study: Study, voters: int) -> bool:
    """Whether a figure about this many voters is kept from everyone."""
    return withholds_reports(study) and voters < GROUP_FLOOR


def keeps_team_back(study: Study, voters: int) -> bool:
    """Whether a result of the team's, from this many voters, is kept from everyone because it is one person's."""
    if voters != 1 or not withholds_reports(study):
        return False
    # The votes of a file that names nobody are stored under one voter, who stands for any number of people.
    unnamed = study.voters.filter(kind=Voter.Kind.IMPORTED, name="", excluded_at=None, votes__isnull=False)
    return not unnamed.exists()
