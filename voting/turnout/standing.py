"""Who still has votes to cast."""

from dataclasses import dataclass

from django.db.models import Count
from django.db.models.functions import Coalesce

from accounts.models import Person
from studies.access import people_in
from studies.models import Study
from voting.rounds import votes_owed
from voting.voters import Progress


@dataclass(frozen=True)
class Turnout:
    study: Study
    people: list[Person]
    votes: dict[int, int]  # By person id.
    owed_in_round: dict[int, int]  # The same.

    def progress_of(self, person: Person) -> Progress:
        return Progress(self.votes.get(person.pk, 0), self.study.target_votes)

    def is_behind(self, person: Person) -> bool:
        return person.pk in self.owed_in_round or not self.progress_of(person).reached

    @property
    def behind(self) -> list[Person]:
        return [person for person in self.people if self.is_behind(person)]

    @property
    def to_mail(self) -> list[Person]:
        return [person for person in self.behind if person.wants_mail]

    @property
    def reached(self) -> int:
        return sum(self.progress_of(person).reached for person in self.people)

    @property
    def never_joined(self) -> int:
        return sum(person.last_login is None for person in self.people)


def turnout_of(study: Study) -> Turnout:
    """An imported voter's votes count for the person they are linked to."""
    person = Coalesce("voter__linked_to__person", "voter__person")
    votes = dict(study.votes.ranked().values_list(person).annotate(Count("pk")))
    return Turnout(study, list(people_in(study)), votes, votes_owed(study))
