"""Saying that a voter from a file is one of the members."""

from django.db import transaction

from accounts import audit
from accounts.models import Person
from exchange.importing.storing.bundles import lock_imports
from studies.locks import share_study
from studies.revisions import mark_changed
from voting.linked_votes import recount_linked_votes
from voting.membership import fix_groups
from voting.models import Voter
from voting.voters import voter_for


@transaction.atomic
def link_voter(voter: Voter, person: Person | None, *, by: Person) -> None:
    """With no `person`, unlink them. The votes themselves stay put, so nothing is lost either way."""
    lock_imports(voter.study)  # Or votes that are being imported for this voter would not be counted.
    share_study(voter.study_id)
    voter.refresh_from_db(fields=["linked_to"])
    concerned = person or (voter.linked_to.person if voter.linked_to else None)
    linked_to = voter_for(person, voter.study) if person else None
    if linked_to == voter.linked_to:
        return
    voter.linked_to = linked_to
    voter.save(update_fields=["linked_to"])
    if linked_to and linked_to.group_at_close is None:
        fix_groups(voter.study_id, {linked_to.pk})
    audit.record("voter linked" if person else "voter unlinked", by=by, person=concerned, detail=voter.study.slug)
    recount_linked_votes(voter.study)
    mark_changed(voter.study_id)
