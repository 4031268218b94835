"""Finding a person's voter in a study, and how far they have come."""

from dataclasses import dataclass

from accounts.models import Person
from studies.models import Study
from voting import queries
from voting.models import Voter


def voter_for(person: Person, study: Study) -> Voter:
    voter, _ = Voter.objects.get_or_create(study=study, person=person, defaults={"kind": Voter.Kind.MEMBER})
    voter.study = study
    voter.person = person
    return voter


def lock(voter: Voter) -> None:
    """Make this voter's other requests (a double click, a second tab) wait until the transaction ends."""
    voter.votes_cast = queries.lock_and_count_votes(voter)


@dataclass(frozen=True)
class Progress:
    votes: int
    target: int

    @property
    def reached(self) -> bool:
        return self.votes >= self.target


def progress_of(voter: Voter) -> Progress:
    return Progress(voter.votes_cast, voter.study.target_votes)
