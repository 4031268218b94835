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
    still_included = Voter.objects.filter(pk=voter.pk, excluded_at=None)
    if still_included.update(excluded_at=timezone.now(), excluded_reason=reason):
        _announce("voter excluded", voter, by)


@transaction.atomic
def include_voter(voter: Voter, *, by: Person) -> None:
    still_excluded = Voter.objects.filter(pk=voter.pk).exclude(excluded_at=None)
    if still_excluded.update(excluded_at=None, excluded_reason=""):
        _announce("voter included", voter, by)


def left_out(results: Results, viewer: Viewer) -> Context:
    """For reports/team/left_out.html. Everyone learns how many are excluded; only their managers learn who and why."""
    named = [(viewer.name(pk), reason) for pk, reason in results.excluded.items() if viewer.sees_why_excluded(pk)]
    return {"count": len(results.excluded), "named": named}


def _announce(action: str, voter: Voter, by: Person) -> None:
    audit.record(action, by=by, person=voter.person, detail=f"voter {voter.pk} of {voter.study.slug}")
    mark_changed(voter.study_id)
