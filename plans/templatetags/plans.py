from uuid import UUID

from django import template
from django.db.models import Q

from accounts.models import Person
from plans.adoption.in_force import AdoptedSeat, plan_in_force
from plans.decision.wording import count_points, signed
from plans.drawing.plan import Seat, SeatBasis
from plans.drawing.roster import count_unlinked
from plans.instructions.advice import Advice, Outcome, advise, outcomes_of
from plans.instructions.models import Trial
from plans.money.pricing import terms_of, write_money
from plans.wording import count_people
from rankings.boards import Results
from rankings.stats import scale
from studies.access import people_in
from studies.models import Study
from voting.models import Ballot, Voter
from voting.withholding import withholds_reports

register = template.Library()
register.filter(count_points)
register.filter(signed)
register.filter(count_people)
register.simple_tag(terms_of)
register.simple_tag(count_unlinked)


@register.filter
def money(amount: float | None, currency: str) -> str:
    return "Unknown" if amount is None else write_money(amount, currency)


@register.filter
def saving(amount: float | None, currency: str) -> str:
    if amount is not None and amount < 0:
        return f"\N{MINUS SIGN}{write_money(-amount, currency)}"
    return money(amount, currency)


@register.filter
def wins_in_100(points: float) -> int:
    return round(scale.wins_in_100(points))


@register.filter
def why_this_model(seat: Seat, study: Study) -> str:
    """Where reports are withheld, a voter may be among those who follow."""
    if seat.basis is SeatBasis.EXCEPTION:
        return "An exception, by their own votes"
    if seat.basis is SeatBasis.VOTES:
        return "Has voted, and is no exception"
    if withholds_reports(study):
        return "Follows their group" if seat.basis is SeatBasis.GROUP else "Follows the team"
    return "No votes: follows their group" if seat.basis is SeatBasis.GROUP else "No votes: follows the team"


@register.simple_tag
def adopted_seat(study: Study, person: Person) -> AdoptedSeat | None:
    in_force = plan_in_force(study)
    if not in_force or not people_in(study).filter(pk=person.pk).exists():
        return None
    voter_id = study.voters.filter(person=person).values_list("pk", flat=True).first()
    return in_force.seat_of_person(person, voter_id)


@register.simple_tag
def advice_for(results: Results, voter: Voter) -> Advice:
    return advise(results, [voter.pk])[voter.pk]


@register.simple_tag
def trial_of(ballot_id: UUID) -> Trial | None:
    ballot = Ballot.objects.filter(pk=ballot_id)
    has_side = Q(variant__in=ballot.values("left__contestant")) | Q(variant__in=ballot.values("right__contestant"))
    return Trial.objects.filter(has_side).select_related("voter__study").first()


@register.simple_tag
def trial_outcome(trial: Trial | None) -> Outcome | None:
    outcomes = outcomes_of(trial.voter.study, [trial]) if trial else []
    return next(iter(outcomes), None)
