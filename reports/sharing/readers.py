"""What one reader may see of a frozen report.

The policy is that of voting.visibility. It differs in one way: a record's figures are never worked out again for a
reader. A section that would unblind them is withheld whole.
"""

from collections.abc import Iterable
from functools import cached_property

from accounts.models import Person
from rankings.models import FrozenReport
from studies.models import Study
from voting.models import Choice, Voter
from voting.visibility import Viewer


class RecordViewer(Viewer):
    """A record lists the voters of its day, so one who has been linked to a member since keeps their own name."""

    def __init__(self, study: Study, reader: Person, record: FrozenReport) -> None:
        super().__init__(study, reader)
        self.record = record

    @cached_property
    def is_blind(self) -> bool:
        """Later votes are not in the record. An undone one may be, and its pair is dealt again on the same sides."""
        if not (self.study.is_open and self.own):
            return False
        earlier = self.own.votes.filter(cast_at__lte=self.record.frozen_at).exclude(choice=Choice.SKIP)
        return earlier.filter(ballot__isnull=False, ballot__revealed_at=None).exists()

    def name(self, voter_id: int | str) -> str:
        alias = self._aliases.get(int(voter_id))
        return str(alias) if alias else super().name(voter_id)

    def group_name(self, voter_id: int | str) -> str:
        return "" if int(voter_id) in self._aliases else super().group_name(voter_id)

    def strangers_among(self, voter_ids: Iterable[int | str]) -> list[int | str]:
        """Several of the record's voters may have turned out to be one person, and then count once."""
        by_owner: dict[int, int | str] = {}
        for voter_id in super().strangers_among(voter_ids):
            owner = self.voters.get(int(voter_id))
            by_owner.setdefault(owner.pk if owner else int(voter_id), voter_id)
        return list(by_owner.values())

    @cached_property
    def _aliases(self) -> dict[int, Voter]:
        return self.study.voters.exclude(linked_to=None).in_bulk()
