"""Leaving a voter out of the team's result, and taking them back. No vote is touched."""

from django.db import transaction
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from rankings.boards import Context, Results
from studies.revisions import mark_changed
from voting.models import Voter
from voting.visibility import Viewer


@transaction.atomic
def exclude_voter(voter: Voter, *, reason: str, by: Person) -> None:
    if Voter.objects.filter(pk=voter.pk, excluded_at=None).update(excluded_at=timezone.now(), excluded_reason=reason):
        _announce("voter excluded", voter, by)


@transaction.atomic
def include_voter(voter: Voter, *, by: Person) -> None:
    if Voter.objects.filter(pk=voter.pk).exclude(excluded_at=None).update(excluded_at=None, excluded_reason=""):
        _announce("voter included", voter, by)


def left_out(results: Results, viewer: Viewer) -> Context:
    """For reports/team/left_out.html. Everyone learns how many are excluded; only their managers learn who and why."""
    named = [pk for pk in results.excluded if viewer.reader.reads_reports and viewer.reads(pk)]
    return {"count": len(results.excluded), "named": [(viewer.name(pk), results.excluded[pk]) for pk in named]}


def _announce(action: str, voter: Voter, by: Person) -> None:
    audit.record(action, by=by, person=voter.person, detail=f"voter {voter.pk} of {voter.study.slug}")
    mark_changed(voter.study_id)
