"""Whom a plan covers: everyone who is asked to vote, and the voters from files who are linked to nobody."""

from dataclasses import dataclass

from django.db.models import Q

from accounts.models import Person
from studies.access import people_in
from studies.models import Study
from voting.membership import Membership
from voting.models import Voter
from voting.visibility import natural_order


@dataclass(frozen=True)
class Colleague:
    name: str
    person: Person | None  # None for a voter from a file.
    voter_id: int | None  # None if they have never opened the study.
    group_id: int | None

    @property
    def email(self) -> str | None:
        """A file often names its voters by their addresses."""
        if self.person:
            return self.person.email
        return self.name if "@" in self.name else None

    @property
    def key(self) -> tuple[int | None, int | None]:
        """The `person_id` and `voter_id` of a seating for them."""
        return (self.person.pk, None) if self.person else (None, self.voter_id)


def list_colleagues(study: Study, membership: Membership) -> list[Colleague]:
    """By name. Nobody counts twice: a voter whom a file names by the address of an account is taken to be its owner."""
    voter_of = dict(study.voters.exclude(person=None).values_list("person", "pk"))
    colleagues = [_member(person, voter_of.get(person.pk), membership) for person in people_in(study)]
    addresses = _addresses()
    for pk, name in _from_files(study):
        if name.lower() not in addresses:
            colleagues.append(Colleague(name, None, pk, membership.of_voter(pk)))
    return sorted(colleagues, key=lambda colleague: natural_order(colleague.name))


def count_unlinked(study: Study) -> int:
    """The voters from files who have an account's address, and so no seat, while their votes are not its owner's."""
    names = [name.lower() for _, name in _from_files(study) if "@" in name]
    addresses = _addresses() if names else set()
    return sum(name in addresses for name in names)


def _addresses() -> set[str]:
    return set(Person.objects.values_list("email", flat=True))


def _from_files(study: Study) -> list[tuple[int, str]]:
    # An undone import may leave voters behind, who have no ranking.
    has_voted = Q(kind=Voter.Kind.IMPORTED, standing__isnull=False)
    voters = study.voters.filter(has_voted | Q(kind=Voter.Kind.SIMULATED))
    return list(voters.filter(linked_to=None).exclude(name="").values_list("pk", "name"))


def _member(person: Person, voter_id: int | None, membership: Membership) -> Colleague:
    return Colleague(str(person), person, voter_id, membership.of_person(person))
