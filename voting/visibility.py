"""A study's voters as one reader may know them."""

import re
from collections.abc import Iterable
from functools import cached_property

from django.db.models import Q, QuerySet

from accounts.access import readable_groups
from accounts.models import Person
from studies.models import Study
from voting.models import Ballot, Vote, Voter


class Viewer:
    """Stored results name people by voter id alone. Names and permissions are today's."""

    def __init__(self, study: Study, reader: Person) -> None:
        self.study, self.reader = study, reader
        self.groups = readable_groups(reader)

    @cached_property
    def voters(self) -> dict[int, Voter]:
        """By id, the voter whom its votes count for: itself, or the member to whom it is linked."""
        voters = self.study.voters.exclude(kind=Voter.Kind.JUDGE).select_related("person__group").in_bulk()
        return {pk: voters[voter.linked_to_id or pk] for pk, voter in voters.items()}

    @cached_property
    def own(self) -> Voter | None:
        return self.study.voters.filter(person=self.reader).first()

    @cached_property
    def is_blind(self) -> bool:
        """Whether the reader has voted on pairs whose models they may not know yet."""
        if not (self.study.is_open and self.own):
            return False
        return self.own.ballots.filter(state=Ballot.State.VOTED, revealed_at=None).exists()

    @property
    def blind_voter_id(self) -> int | None:
        return self.own.pk if self.own and self.is_blind else None

    def reads_person(self, person: Person | None) -> bool:
        return self.groups is None or (person is not None and (person == self.reader or person.group_id in self.groups))

    def reads(self, voter_id: int | str) -> bool:
        if self.groups is None:
            return True
        voter = self.voters.get(int(voter_id))
        return voter is not None and self.reads_person(voter.person)

    @property
    def readable(self) -> list[int] | None:
        """The ids of the voters whose reports the reader may open; None stands for everyone."""
        return None if self.groups is None else [pk for pk in self.voters if self.reads(pk)]

    def strangers(self, voter_ids: Iterable[str]) -> list[str]:
        """Those whose reports the reader may not open."""
        return [voter_id for voter_id in voter_ids if not self.reads(voter_id)]

    def shows_one_colleague(self, voter_ids: Iterable[str]) -> bool:
        """Whether counts of these voters' votes, less those that the reader may read, would be one person's."""
        return len(self.strangers(voter_ids)) == 1

    def countable_votes(self) -> QuerySet[Vote]:
        """The team's, but for the reader's own while blind: a count that rose would say what their last ballot held."""
        votes = team_votes(self.study)
        if own := self.blind_voter_id:
            return votes.exclude(voter__in=self.study.voters.filter(Q(pk=own) | Q(linked_to=own)))
        return votes

    def name(self, voter_id: int | str) -> str:
        return str(self.voters.get(int(voter_id), "Removed voter"))

    def group_name(self, voter_id: int | str) -> str:
        voter = self.voters.get(int(voter_id))
        return str(voter.person.group or "") if voter and voter.person else ""


def team_votes(study: Study) -> QuerySet[Vote]:
    """The votes that count for the team."""
    counting = study.voters.filter(
        Q(linked_to=None, excluded_at=None) | Q(linked_to__isnull=False, linked_to__excluded_at=None)
    )
    return study.votes.ranked().filter(voter__in=counting)


def natural_order(name: str) -> str:
    """Imported voters are often numbered, and 2 belongs before 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.casefold())
