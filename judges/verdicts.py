"""A study's judges and their verdicts, which both win rates and trust start from."""

from django.db.models import QuerySet

from studies.models import Study
from voting.models import Vote, Voter

OVERALL = "overall"  # How the empty dimension is asked for and named.


def verdicts(study: Study) -> QuerySet[Vote]:
    return study.votes.counted().filter(source=Vote.Source.JUDGE, voter__in=judges_of(study))


def judges_of(study: Study) -> QuerySet[Voter]:
    return study.voters.filter(kind=Voter.Kind.JUDGE).order_by("pk")
