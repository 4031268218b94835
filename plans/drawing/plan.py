"""The plan: a model for everyone in a study. It is the same for every reader, who may see less of it."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cached_property
from math import nan

import numpy as np

from accounts.groups import group_key
from plans.drawing.roster import Colleague, list_colleagues
from plans.money.pricing import Price, price_of, terms_of
from plans.money.volume import volume_of
from plans.parts import DECISION, PLAN_BASIS, PlanBasis, Usage
from rankings.boards import Results
from rankings.stats.allocations import Allocation, Allocator, Unit
from rankings.stats.decision import LEAST_VOTES
from rankings.stats.planning import Choices, choose
from rankings.stats.tastes import Gain, Taste, Tastes
from rankings.stats.verdict import is_split
from rankings.wording import still_in_use
from studies.models import Contestant
from voting.membership import Membership
from voting.withholding import is_under_floor, withheld_voters


class NoPlan(Enum):
    NO_VOTES = auto()  # No model in use has been compared with another.
    PENDING = auto()  # There are votes, and no analysis yet or only an earlier release's.
    SPLIT = auto()  # Some models in use never met the rest.
    ALL_BAD = auto()
    NOBODY = auto()  # Nobody takes part.


class SeatBasis(StrEnum):
    """Why someone gets their model. A withheld person has one of the last two, like a non-voter."""

    EXCEPTION = "exception"  # Their votes clearly favour it over their group's.
    VOTES = "votes"  # It is their group's, and they have voted without clearly favouring another of the plan's.
    GROUP = "group"
    TEAM = "team"  # They have no group, or it has no ranking of its own.


@dataclass(frozen=True)
class GroupPlan:
    id: int | None  # None for those in no group.
    name: str
    people: int
    model: Contestant
    taste: Taste
    follows_team: bool


@dataclass(frozen=True)
class Seat:
    colleague: Colleague
    model: Contestant
    basis: SeatBasis
    gain: float  # Points over their group's model.


def draw_plan(results: Results) -> "Plan | NoPlan":
    if not results.has_part(PLAN_BASIS) and results.team().votes:
        return NoPlan.PENDING
    basis = results.team_part(PLAN_BASIS)
    if not basis or not basis.tastes:
        return NoPlan.NO_VOTES
    in_use = still_in_use(results.team().ranking)
    if is_split(in_use):
        return NoPlan.SPLIT
    if results.is_all_bad:
        return NoPlan.ALL_BAD
    plan = Plan(results, basis, basis.tastes)
    if not plan.offered:
        return NoPlan.NO_VOTES
    return plan if plan.colleagues else NoPlan.NOBODY


class Plan:
    """Models are numbered as in the stored tastes. Prices, people and retirements are today's."""

    def __init__(self, results: Results, basis: PlanBasis, tastes: Tastes) -> None:
        self.results = results
        self.study = results.study
        self.votes = basis.votes
        self.tastes = tastes
        self.terms = terms_of(self.study)
        self.volume = volume_of(self.study, self.terms)
        self.membership = Membership(self.study)
        self.colleagues = list_colleagues(self.study, self.membership)
        self.contestants = {str(each.pk): each for each in self.study.contestants.shared().select_related("endpoint")}
        self._usage = basis.usage
        self._number_of = {model: number for number, model in enumerate(tastes.models)}
        in_play = [each for each in self.contestants.values() if not each.retired_at]
        self.offered = sorted(number for each in in_play if (number := self.number(each)) is not None)
        self.left_out = [each for each in in_play if self.number(each) is None]

    def model(self, number: int) -> Contestant:
        return self.contestants[self.tastes.models[number]]

    def number(self, model: Contestant | None) -> int | None:
        """None if it has not been compared with the rest."""
        return self._number_of.get(str(model.pk)) if model else None

    def price(self, model: Contestant) -> Price:
        return price_of(model, self._usage.get(str(model.pk), Usage()), self.terms, self.volume)

    @cached_property
    def is_early(self) -> bool:
        """Whether it is only a guess. Groups that clearly differ settle a plan, however unsure the team's leader is."""
        decision = self.results.team_part(DECISION)
        has_no_leader = decision is not None and decision.outcome == "too_few_votes"
        return self.votes < LEAST_VOTES or (has_no_leader and self.choices.on_preference.size == 1)

    @cached_property
    def choices(self) -> Choices:
        return choose(self.allocator, self.offered, self.terms.budget)

    @property
    def takers(self) -> list[tuple[Contestant, int]]:
        return self.takers_of(self.choices.recommended)

    def takers_of(self, allocation: Allocation) -> list[tuple[Contestant, int]]:
        """Each model and how many people get it, most first."""
        most_first = np.argsort(-allocation.seats, kind="stable")[: allocation.size]
        return [(self.model(number), int(allocation.seats[number])) for number in most_first]

    @property
    def monthly_cost(self) -> float | None:
        return self.cost_of(self.takers)

    def cost_of(self, takers: list[tuple[Contestant, int]]) -> float | None:
        """For a month. None if any price is unknown."""
        total = 0.0
        for model, people in takers:
            for_each = self.price(model).monthly
            if for_each is None:
                return None
            total += for_each * people
        return round(total, 2)

    @property
    def pays_by_the_token(self) -> bool:
        prices = [self.price(self.model(number)) for number in self.offered]
        return any(price.monthly is not None and not price.is_per_seat for price in prices)

    @property
    def todays_model(self) -> Contestant | None:
        return self.contestants.get(str(self.terms.todays_model_id))

    @cached_property
    def todays_cost(self) -> float | None:
        if self.terms.todays_cost is not None or not self.todays_model:
            return self.terms.todays_cost
        return self.cost_of([(self.todays_model, len(self.colleagues))])

    @property
    def teams_model(self) -> Contestant:
        """For whoever has no group with a ranking: the team's choice among the plan's models."""
        recommended = self.choices.recommended
        if None in self._units:
            return self.model(recommended.by_unit[self._unit_number(None)])
        return self.model(min(recommended.by_unit))

    @cached_property
    def groups(self) -> list[GroupPlan]:
        """By name, with those in no group last."""
        headcount = Counter(colleague.group_id for colleague in self.colleagues)
        groups = []
        for pk, people in headcount.items():
            at = self._unit_number(pk)
            unit = self.allocator.units[at]
            model = self.model(self.choices.recommended.by_unit[at])
            name = self.membership.name(pk)
            groups.append(GroupPlan(pk, name, people, model, unit.taste, not unit.is_group))
        return sorted(groups, key=lambda group: (group.id is None, group_key(group.name)))

    @cached_property
    def seats(self) -> list[Seat]:
        recommended = self.choices.recommended
        row_of = {voter: row for row, voter in enumerate(self.allocator.voters)}
        seats = []
        for colleague in self.colleagues:
            at = self._unit_number(colleague.group_id)
            row = row_of.get(str(colleague.voter_id))
            if row is not None and recommended.voter_gains[row]:
                model = self.model(recommended.by_voter[row])
                seats.append(Seat(colleague, model, SeatBasis.EXCEPTION, float(recommended.voter_gains[row])))
            else:
                seats.append(Seat(colleague, self.model(recommended.by_unit[at]), self._basis(colleague), 0))
        return seats

    def gains_of(self, colleague: Colleague) -> list[Gain]:
        return self._own_gains.get(colleague.voter_id or 0, [])

    @cached_property
    def allocator(self) -> Allocator:
        prices = np.full(len(self.tastes.models), nan)
        for number in self.offered:
            monthly = self.price(self.model(number)).monthly
            prices[number] = nan if monthly is None else monthly
        return Allocator(self.tastes.models, list(self._units.values()), prices)

    def _basis(self, colleague: Colleague) -> SeatBasis:
        if colleague.voter_id in self._own_gains:
            return SeatBasis.VOTES
        return SeatBasis.GROUP if colleague.group_id in self._ranked_groups else SeatBasis.TEAM

    def _unit_number(self, group_id: int | None) -> int:
        return self._unit_numbers[group_id if group_id in self._ranked_groups else None]

    @cached_property
    def _unit_numbers(self) -> dict[int | None, int]:
        return {group_id: number for number, group_id in enumerate(self._units)}

    @cached_property
    def _units(self) -> dict[int | None, Unit]:
        """By group id. None stands for all who follow the team."""
        members: dict[int | None, list[Colleague]] = {}
        for colleague in self.colleagues:
            is_ranked = colleague.group_id in self._ranked_groups
            members.setdefault(colleague.group_id if is_ranked else None, []).append(colleague)
        units = {}
        for pk, colleagues in members.items():
            gains = {str(each.voter_id): self.gains_of(each) for each in colleagues if each.voter_id}
            taste = self.tastes.team if pk is None else self._ranked_groups[pk]
            units[pk] = Unit(len(colleagues), taste, is_group=pk is not None, gains=gains)
        return units

    @cached_property
    def _ranked_groups(self) -> dict[int, Taste]:
        fitted = self.tastes.groups
        return {int(pk): taste for pk, taste in fitted.items() if not is_under_floor(self.study, taste.voters)}

    @cached_property
    def _own_gains(self) -> dict[int, list[Gain]]:
        """By voter id, of those who have voted and whose results may shape their seat."""
        left_aside = withheld_voters(self.study) | self.results.excluded.keys()
        found = self.results.people_part(PLAN_BASIS)
        return {pk: own.gains for pk, own in found.items() if pk not in left_aside}
