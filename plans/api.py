"""The API's routes for the plan, its terms and its adoption."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from ninja import Router

from accounts.access import Request, require_admin
from accounts.groups import group_key
from jobs.refusals import Refusal
from plans import schemas
from plans.access import count_exceptions, get_study_to_plan, lists
from plans.adoption.adopting import Overrides, adopt_plan
from plans.adoption.forms import find_colleague
from plans.adoption.in_force import plan_in_force
from plans.adoption.objections import list_objections
from plans.drawing.options import Option, list_options, price_option
from plans.drawing.plan import GroupPlan, NoPlan, Plan, draw_plan
from plans.drawing.roster import Colleague
from plans.drawing.sentences import WHY_NO_PLAN, write_advice, write_reasons
from plans.money.forms import PricesForm, TermsForm, change_some
from plans.money.pricing import terms_of
from plans.money.volume import volume_of
from plans.parts import PLAN_BASIS
from rankings.boards import Results
from studies.access import get_study_to_manage
from studies.models import Contestant, Study, name_key
from voting.visibility import Viewer

router = Router(tags=["Plans"])


@router.get("/studies/{slug}/plan", response=schemas.PlanOut, summary="Who should get which model")
def read_plan(request: Request, slug: str) -> schemas.PlanOut:
    """For managers and admins."""
    results = Results(get_study_to_plan(request.user, slug))
    return _plan_out(results, draw_plan(results), Viewer(results.study, request.user))


@router.post("/studies/{slug}/plan/adopt", response=schemas.PlanOut, url_name="adopt_plan", summary="Adopt the plan")
def adopt(request: Request, slug: str, body: schemas.AdoptIn | None = None) -> schemas.PlanOut:
    """With an empty body, the recommended one. Safe to repeat."""
    require_admin(request.user)
    results = Results(get_study_to_plan(request.user, slug))
    plan = draw_plan(results)
    if isinstance(plan, NoPlan):
        raise Refusal(WHY_NO_PLAN[plan])
    adopt_plan(plan, _read_overrides(plan, body or schemas.AdoptIn()), by=request.user)
    return _plan_out(results, plan, Viewer(results.study, request.user))


@router.get(
    "/studies/{slug}/plan/terms", response=schemas.TermsFields, url_name="plan_terms", summary="Prices and budget"
)
def read_terms(request: Request, slug: str) -> dict[str, Any]:
    return _terms_out(get_study_to_manage(request.user, slug))


@router.patch("/studies/{slug}/plan/terms", response=schemas.TermsFields, url_name="plan_terms", summary="Change them")
def change_terms(request: Request, slug: str, body: schemas.TermsFields) -> dict[str, Any]:
    """All or nothing."""
    study = get_study_to_manage(request.user, slug)
    changes = body.model_dump(exclude_unset=True)
    prices = changes.pop("prices", {})
    if changes.get("todays_model") is not None:
        changes["todays_model"] = _find_model(study, changes["todays_model"]).pk
    if changes.get("currency", "").upper() not in ("", terms_of(study).currency):
        changes.setdefault("rate", None)  # The stored one is for another currency.
    with transaction.atomic():
        change_some(TermsForm(None, study=study), changes, by=request.user)
        for name, changed in prices.items():
            change_some(PricesForm(instance=_find_model(study, name)), changed, by=request.user)
    return _terms_out(study)


def _terms_out(study: Study) -> dict[str, Any]:
    terms = terms_of(study)
    found = {name: getattr(terms, name) for name in TermsForm.Meta.fields}
    found["todays_model"] = terms.todays_model.name if terms.todays_model else None
    found["prices"] = {
        row.pop("name"): row for row in study.contestants.shared().values("name", *PricesForm.Meta.fields)
    }
    return found


def _find_model(study: Study, name: str) -> Contestant:
    model = study.contestants.shared().filter(key=name_key(name)).first() if "\0" not in name else None
    if not model:
        raise ValidationError(f"This study has no model {name[:100]!r}.")
    return model


def _read_overrides(plan: Plan, body: schemas.AdoptIn) -> Overrides:
    group_ids = {"": None} | {group_key(group.name): group.id for group in plan.groups}
    groups = {}
    for name, model in body.groups.items():
        if group_key(name) not in group_ids:
            raise ValidationError(f"This plan has no group {name[:100]!r}.")
        groups[group_ids[group_key(name)]] = _model_to_give(plan, model)
    people = {find_colleague(plan, who): _model_to_give(plan, model) for who, model in body.people.items()}
    return Overrides(groups, people, keeps_exceptions=body.exceptions)


def _model_to_give(plan: Plan, name: str) -> Contestant:
    model = _find_model(plan.study, name)
    if model.retired_at:
        raise ValidationError(f"{model} is retired. Bring it back first.")
    return model


def _plan_out(results: Results, plan: Plan | NoPlan, viewer: Viewer) -> schemas.PlanOut:
    if isinstance(plan, NoPlan):
        basis = results.team_part(PLAN_BASIS)
        terms = terms_of(results.study)
        return schemas.PlanOut(
            votes=basis.votes if basis else 0,
            summary=WHY_NO_PLAN[plan],
            currency=terms.currency,
            volume=schemas.VolumeOut.from_orm(volume_of(results.study, terms)),
            adopted=_adopted_out(None, viewer),
        )
    exceptions = count_exceptions(plan, viewer)
    seats = [seat for seat in plan.seats if lists(viewer, seat.colleague)]
    return schemas.PlanOut(
        votes=plan.votes,
        summary=write_advice(plan),
        reasons=write_reasons(plan),
        too_early=plan.is_early,
        models=[model.name for model, _ in plan.takers],
        groups=[_group_out(group, exceptions[group.id]) for group in plan.groups],
        people=[
            schemas.SeatOut(**_who(seat.colleague, viewer), model=seat.model.name, basis=seat.basis) for seat in seats
        ],
        monthly_cost=plan.monthly_cost,
        currency=plan.terms.currency,
        volume=schemas.VolumeOut.from_orm(plan.volume),
        options=[_option_out(option) for option in list_options(plan)],
        adopted=_adopted_out(plan, viewer),
    )


def _who(colleague: Colleague, viewer: Viewer) -> dict[str, Any]:
    return {"email": colleague.email, "name": colleague.name, "group": viewer.membership.name(colleague.group_id)}


def _group_out(group: GroupPlan, exceptions: int) -> schemas.GroupOut:
    return schemas.GroupOut(
        name=group.name,
        model=group.model.name,
        people=group.people,
        exceptions=exceptions,
        follows_team=group.follows_team,
    )


def _option_out(option: Option) -> schemas.OptionOut:
    return schemas.OptionOut(
        name=option.name,
        seats={model.name: people for model, people in option.takers},
        monthly_cost=option.cost,
        saving=option.saving,
        preferred=round(option.preferred.value, 1) if option.preferred else None,
        over_budget=option.is_over_budget,
    )


def _adopted_out(plan: Plan | None, viewer: Viewer) -> schemas.AdoptedOut | None:
    in_force = plan_in_force(viewer.study)
    if not in_force:
        return None
    people = []
    for seat in in_force.seats:
        if lists(viewer, seat.colleague):
            model = seat.model.name if seat.model else None
            people.append(schemas.AdoptedSeatOut(**_who(seat.colleague, viewer), model=model, basis=seat.reason))
    priced = price_option(plan, "Adopted", in_force.takers) if plan else None
    return schemas.AdoptedOut(
        adopted_at=in_force.adoption.adopted_at,
        votes=in_force.adoption.votes,
        models=[model.name for model, _ in in_force.takers],
        people=people,
        monthly_cost=priced.cost if priced else None,
        over_budget=bool(priced and priced.is_over_budget),
        objections=list_objections(in_force, plan),
    )
