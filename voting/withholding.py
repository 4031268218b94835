"""Whose votes and results a study shows to nobody but themselves."""

from studies.models import Study

GROUP_FLOOR = 5  # The voters that a group needs to be shown, where reports are not open to managers.


def withholds_reports(study: Study) -> bool:
    return study.personal_reports != Study.PersonalReports.MANAGERS


def withheld_voters(study: Study) -> set[int]:
    """Their ids. A judge is nobody's colleague, so is never among them."""
    if not withholds_reports(study):
        return set()
    voters = study.voters.exclude(kind="judge")
    if study.personal_reports == Study.PersonalReports.OPT_IN:
        voters = voters.exclude(shares_report=True).exclude(linked_to__shares_report=True)
    return set(voters.values_list("pk", flat=True))
