"""Recording a plan, with the admin's own changes to it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256

from django.db import transaction

from accounts import audit
from accounts.models import Person
from jobs.refusals import Refusal
from plans.drawing.plan import Plan, SeatBasis
from plans.drawing.roster import Colleague
from plans.models import Adoption, Seating
from studies.locks import take_study
from studies.models import Contestant

MOST_OVERRIDES = 200  # For single people.


@dataclass(frozen=True)
class Overrides:
    groups: Mapping[int | None, Contestant] = field(default_factory=dict)  # By id. None stands for everyone else.
    people: Mapping[Colleague, Contestant] = field(default_factory=dict)
    keeps_exceptions: bool = True


def fingerprint(plan: Plan) -> str:
    """Changes with the models to get or a group's model, so that nobody adopts what they have not seen."""
    models = sorted(model.pk for model, _ in plan.takers)
    groups = [(group.id, group.model.pk) for group in plan.groups]
    return sha256(repr((models, groups)).encode()).hexdigest()[:16]


@transaction.atomic
def adopt_plan(plan: Plan, overrides: Overrides, *, by: Person) -> Adoption:
    """Adopting what is in force already changes nothing."""
    study = plan.study
    take_study(study)
    seatings = [*_for_groups(plan, overrides), *_for_people(plan, overrides)]
    wanted = {seating.model_id for seating in seatings if seating.model_id}
    if study.contestants.in_play().filter(pk__in=wanted).count() < len(wanted):
        raise Refusal("One of the plan's models has just been retired or removed. Look at the plan again.")
    latest = study.adoptions.first()
    if latest and _contents(latest.seatings.all()) == _contents(seatings):
        return latest
    adoption = Adoption.objects.create(study=study, adopted_by=by, votes=plan.votes)
    for seating in seatings:
        seating.adoption = adoption
    Seating.objects.bulk_create(seatings)
    audit.record("plan adopted", by=by, detail=f"plan {adoption.pk} of {study.slug}")
    return adoption


def _for_groups(plan: Plan, overrides: Overrides) -> Iterator[Seating]:
    """Always with one for everyone else, which those who join later and have no group of the plan's follow."""
    advice = {None: plan.teams_model} | {group.id: group.model for group in plan.groups}
    given = {None: _for_newcomers(plan, overrides), **overrides.groups}
    for group_id, advised in advice.items():
        model = given.get(group_id, advised)
        yield Seating(group_number=group_id, model=model, advised=advised, is_override=model != advised)


def _for_newcomers(plan: Plan, overrides: Overrides) -> Contestant:
    """The team's model, unless the admin has taken it from every group: then nobody would have bought it."""
    people: Counter[Contestant] = Counter()
    for group in plan.groups:
        people[overrides.groups.get(group.id, group.model)] += group.people
    return plan.teams_model if plan.teams_model in people else people.most_common(1)[0][0]


def _for_people(plan: Plan, overrides: Overrides) -> Iterator[Seating]:
    """An exception that the admin drops is recorded without a model, so that it does not come back as news."""
    for seat in plan.seats:
        person_id, voter_id = seat.colleague.key
        seating = Seating(person_id=person_id, voter_id=voter_id, advised=seat.model)
        if seat.colleague in overrides.people:
            seating.model = overrides.people[seat.colleague]
            seating.is_override = True
            yield seating
        elif seat.basis is SeatBasis.EXCEPTION:
            seating.model = seat.model if overrides.keeps_exceptions else None
            yield seating


def _contents(seatings: Iterable[Seating]) -> set[tuple[int | None, ...]]:
    return {
        (each.group_number, each.person_id, each.voter_id, each.model_id, each.advised_id, each.is_override)
        for each in seatings
    }
