"""Which studies a person may name as `model`, and which models then answer them."""

from collections import Counter

from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import Person
from plans.adoption.in_force import PlanInForce, plan_in_force
from plans.models import Adoption
from studies.access import studies_joined
from studies.live.versions import version_made_since
from studies.models import Contestant, Study


def studies_offered(person: Person | None) -> list[Study]:
    """Those that could answer now. With no person, all that a shared chat server may offer to somebody."""
    studies = studies_joined(person) if person else Study.objects.filter(is_draft=False)
    adopted = studies.filter(Exists(Adoption.objects.filter(study=OuterRef("pk"))))
    return [study for study in adopted if _live_models(study.adoptions.all()[0])]


def models_for(person: Person, study: Study) -> list[Contestant] | None:
    """None if no plan has been adopted."""
    in_force = plan_in_force(study)
    return Routes(in_force).models_for(person) if in_force else None


class Routes:
    """An adopted plan's live models, read once for everybody."""

    def __init__(self, in_force: PlanInForce) -> None:
        self._in_force = in_force
        self._live = _live_models(in_force.adoption)
        self._voter_of = dict(in_force.study.voters.exclude(person=None).values_list("person", "pk"))

    def models_for(self, person: Person) -> list[Contestant]:
        """In the order in which to try them: their own, their group's, the team's, then the plan's others."""
        seat = self._in_force.seat_of_person(person, self._voter_of.get(person.pk))
        groups = self._in_force.for_group(seat.colleague.group_id)
        teams = self._in_force.for_group(None)
        nearest = [model.pk for model in (seat.model, groups.model, teams.model) if model]
        in_order = [self._live[pk] for pk in (*nearest, *self._live) if pk in self._live]
        return list(dict.fromkeys(in_order))


def _live_models(adoption: Adoption) -> dict[int, Contestant]:
    """By the id of the adopted model that each stands for, the one with the most seatings first."""
    seated = [seating.model_id for seating in adoption.seatings.only("adoption", "model").order_by("pk")]
    ids = [pk for pk, _ in Counter(seated).most_common() if pk]
    adopted = _with_endpoints().in_bulk(ids)
    present = {pk: _as_it_is_now(adopted[pk]) for pk in ids if pk in adopted}
    return {pk: model for pk, model in present.items() if model and model.endpoint}


def _as_it_is_now(model: Contestant) -> Contestant | None:
    """An edit retires a model for the votes' sake, which must not cut off the people who use it."""
    if model.retired_at:
        newer = version_made_since(model, 0)
        return _as_it_is_now(_with_endpoints().get(pk=newer.pk)) if newer else None
    if model.moves_to_id:  # A closed study keeps the old address on record.
        model.endpoint = model.moves_to
    return model


def _with_endpoints() -> QuerySet[Contestant]:
    return Contestant.objects.select_related("endpoint")
