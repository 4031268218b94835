"""Who has which model under the plan in force. Someone who joins or changes group later follows their group."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from accounts.models import Person
from plans.drawing.roster import Colleague, list_colleagues
from plans.models import Adoption, Seating
from studies.models import Contestant, Study
from voting.membership import Membership
from voting.withholding import withheld_voters


class SeatReason(StrEnum):
    OVERRIDE = "override"  # An admin chose it for them.
    EXCEPTION = "exception"
    GROUP = "group"
    TEAM = "team"


@dataclass(frozen=True)
class AdoptedSeat:
    colleague: Colleague
    model: Contestant | None  # None if it has been removed with its import.
    reason: SeatReason


def plan_in_force(study: Study) -> "PlanInForce | None":
    adoption = study.adoptions.select_related("adopted_by").first()
    return PlanInForce(study, adoption) if adoption else None


class PlanInForce:
    def __init__(self, study: Study, adoption: Adoption) -> None:
        self.study = study
        self.adoption = adoption
        self.membership = Membership(study)
        self._by_group: dict[int | None, Seating] = {}
        self._by_colleague: dict[tuple[int | None, int | None], Seating] = {}
        for seating in adoption.seatings.select_related("model", "voter__linked_to").order_by("pk"):
            if seating.person_id or seating.voter_id:
                self._by_colleague[seating.person_id, seating.voter_id] = seating
            else:
                self._by_group[seating.group_number] = seating
            # An imported voter who has been linked since brings their model to an account without one of its own.
            if seating.voter and seating.voter.linked_to:
                self._by_colleague.setdefault((seating.voter.linked_to.person_id, None), seating)

    def for_group(self, group_id: int | None) -> Seating:
        return self._by_group.get(group_id) or self._by_group[None]

    def for_colleague(self, colleague: Colleague) -> Seating | None:
        """Their own, if they have one. An exception tells how they voted, so it ends when their report is withheld."""
        seating = self._by_colleague.get(colleague.key)
        if seating and not seating.is_override and colleague.voter_id in self._withheld:
            return None
        return seating

    def seat_of(self, colleague: Colleague) -> AdoptedSeat:
        own = self.for_colleague(colleague)
        if own and own.model:
            return AdoptedSeat(colleague, own.model, SeatReason.OVERRIDE if own.is_override else SeatReason.EXCEPTION)
        shared = self.for_group(colleague.group_id)
        return AdoptedSeat(colleague, shared.model, SeatReason.GROUP if shared.group_number else SeatReason.TEAM)

    def seat_of_person(self, person: Person, voter_id: int | None) -> AdoptedSeat:
        return self.seat_of(Colleague(str(person), person, voter_id, self.membership.of_person(person)))

    @cached_property
    def seats(self) -> list[AdoptedSeat]:
        return [self.seat_of(colleague) for colleague in list_colleagues(self.study, self.membership)]

    @property
    def takers(self) -> list[tuple[Contestant, int]]:
        """Each model and how many people have it, most first."""
        return Counter(seat.model for seat in self.seats if seat.model).most_common()

    @property
    def has_overrides(self) -> bool:
        """Of a group or a person, or a dropped exception."""
        seatings = [*self._by_group.values(), *self._by_colleague.values()]
        return any(seating.is_override or seating.model_id != seating.advised_id for seating in seatings)

    @property
    def drops_exceptions(self) -> bool:
        exceptions = [seating for seating in self._by_colleague.values() if not seating.is_override]
        return any(seating.advised_id and not seating.model_id for seating in exceptions)

    @property
    def has_lost_group(self) -> bool:
        """Whether a group with a model of its own has been deleted, which changes its people's model."""
        teams_model = self.for_group(None).model_id
        apart = {number for number, seating in self._by_group.items() if seating.model_id != teams_model}
        return not apart <= self.membership.names.keys()

    @cached_property
    def _withheld(self) -> set[int]:
        return withheld_voters(self.study)
