"""Saying that a voter from a file is one of the members."""

from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Lower

from accounts import audit
from accounts.models import Person
from exchange.importing.storing.bundles import lock_imports
from studies.locks import share_study
from studies.models import Study
from studies.revisions import mark_changed
from voting.linked_votes import recount_linked_votes
from voting.membership import fix_groups
from voting.models import Voter
from voting.voters import voter_for


def named_in_files(study: Study) -> QuerySet[Voter]:
    return study.voters.filter(kind=Voter.Kind.IMPORTED).exclude(name="")


def match_by_address(study: Study) -> dict[Voter, Person]:
    """Imported voters who are not linked, and whose name is a member's address."""
    voters = named_in_files(study).filter(linked_to=None, name__contains="@").order_by(Lower("name"), "pk")
    members = Person.objects.filter(is_active=True, anonymised_at=None)
    by_address = {person.email.lower(): person for person in members}
    return {voter: by_address[voter.name.lower()] for voter in voters if voter.name.lower() in by_address}


def describe_offer(study: Study) -> str:
    """Empty if nobody can be linked by their address."""
    count = len(match_by_address(study))
    if count == 1:
        return "1 imported voter has a member’s address. You can link them on the Voters page of Set up."
    if count:
        return f"{count:,} imported voters have a member’s address. You can link them on the Voters page of Set up."
    return ""


@transaction.atomic
def link_voter(voter: Voter, person: Person | None, *, by: Person) -> None:
    """With no `person`, unlink them. The votes themselves stay put, so nothing is lost either way."""
    _lock(voter.study)
    voter.refresh_from_db(fields=["linked_to"])
    _link(voter.study, {voter: person}, by=by)


@transaction.atomic
def link_by_address(study: Study, voter_ids: Collection[int], *, by: Person) -> int:
    """Those of the voters who still match. Returns how many they are."""
    _lock(study)
    matches = {voter: person for voter, person in match_by_address(study).items() if voter.pk in voter_ids}
    _link(study, matches, by=by)
    return len(matches)


def _lock(study: Study) -> None:
    lock_imports(study)  # Or votes that are being imported for these voters would not be counted.
    share_study(study.pk)


def _link(study: Study, people: Mapping[Voter, Person | None], *, by: Person) -> None:
    changed = [voter for voter, person in people.items() if _set_link(study, voter, person, by=by)]
    if not changed:
        return
    members = [voter.linked_to for voter in changed if voter.linked_to]
    if unfixed := {member.pk for member in members if member.group_at_close is None}:
        fix_groups(study.pk, unfixed)
    recount_linked_votes(study)
    mark_changed(study.pk)


def _set_link(study: Study, voter: Voter, person: Person | None, *, by: Person) -> bool:
    """False if that is how it was."""
    concerned = person or (voter.linked_to.person if voter.linked_to else None)
    linked_to = voter_for(person, study) if person else None
    if linked_to == voter.linked_to:
        return False
    voter.linked_to = linked_to
    voter.save(update_fields=["linked_to"])
    audit.record("voter linked" if person else "voter unlinked", by=by, person=concerned, detail=study.slug)
    return True
