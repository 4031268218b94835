"""The API's routes for a person's connection and use, and for an admin's limits."""

from dataclasses import asdict
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404
from ninja import Field, Router, Schema
from ninja.pagination import paginate
from pydantic import StrictBool, StrictFloat, StrictInt

from accounts.access import Request, require_admin
from accounts.models import Person
from gateway.address import base_url
from gateway.allowances import allowance_of
from gateway.connection import instructions_switch, month_of
from gateway.kept.forgetting import set_keeping, start_keeping
from gateway.limits import LimitsForm, everyones_allowance, find_person, limits_set_for, own_limits, set_limits
from gateway.preferences import preferences_of, set_preferences
from gateway.readiness import Lack, list_lacks
from gateway.usage import Use, use_by_model, use_by_person
from studies.access import get_study_to_vote
from studies.models import Study
from studies.schemas import Pages, without_defaults

router = Router(tags=["Gateway"])


class ConnectionOut(Schema):
    base_url: str | None = Field(description="Null until a gateway has been set up.")
    model: str = Field(description="What a client sends as `model`.")
    missing: list[Lack] = Field(description="What keeps your requests from being answered. Empty if nothing does.")
    uses_instructions: bool
    has_instructions: bool = Field(description="Whether you have saved any. A draft is never sent.")
    keeps_requests: bool


class PreferencesIn(Schema):
    """Only the fields that are sent change."""

    uses_instructions: StrictBool = False
    keeps_requests: StrictBool = Field(default=False, description="Switching it off deletes those that were kept.")

    model_config = {"extra": "forbid", "json_schema_extra": without_defaults}


class LimitsFields(Schema):
    """Null leaves the usual limit, and 0 blocks. In a PATCH, only the fields that are sent change."""

    monthly_dollars: StrictFloat | None = None
    monthly_tokens: StrictInt | None = None
    requests_a_minute: StrictInt | None = None

    model_config = {"extra": "forbid", "json_schema_extra": without_defaults}


class AllowanceOut(Schema):
    monthly_dollars: float
    monthly_tokens: int
    requests_a_minute: int


class LimitsOut(Schema):
    monthly_dollars: float | None
    monthly_tokens: int | None
    requests_a_minute: int | None
    allowance: AllowanceOut = Field(description="What holds, with the usual limit in place of each null.")


class EveryonesLimitsOut(LimitsOut):
    people: list[str] = Field(description="The addresses of those who have limits of their own.")


class UseOut(Schema):
    requests: int
    failures: int = Field(description="Calls that a model failed before its first byte. Another may have answered.")
    input_tokens: int
    output_tokens: int
    estimated: int = Field(description="Requests whose tokens the provider did not count.")
    cost: float | None = Field(description="In US dollars, of the requests with a price. Null if none had one.")
    unpriced: int = Field(description="Requests whose cost is unknown.")
    mean_wait_seconds: float | None = Field(description="Until the first byte.")


class OwnUseOut(UseOut):
    allowance: AllowanceOut
    renews_on: date


class PersonUseOut(UseOut):
    email: str


class ModelUseOut(UseOut):
    study: str | None
    model: str | None = Field(description="Null for the sum of removed models and those with too few users to show.")


@router.get("/studies/{slug}/gateway", response=ConnectionOut, url_name="connection", summary="Your connection")
def read_connection(request: Request, slug: str) -> ConnectionOut:
    return _connection_out(request.user, get_study_to_vote(request.user, slug))


@router.patch("/studies/{slug}/gateway", response=ConnectionOut, url_name="connection", summary="Change your switches")
def change_preferences(request: Request, slug: str, body: PreferencesIn) -> ConnectionOut:
    study = get_study_to_vote(request.user, slug)
    if body.keeps_requests:
        start_keeping(request.user.pk, study)
    elif "keeps_requests" in body.model_fields_set:
        set_keeping(request.user.pk, study.pk, is_on=False)
    if "uses_instructions" in body.model_fields_set:
        set_preferences(request.user.pk, study.pk, uses_instructions=body.uses_instructions)
    return _connection_out(request.user, study)


@router.get("/gateway/use", response=OwnUseOut, summary="Your use this month")
def read_own_use(request: Request) -> dict[str, Any]:
    month = month_of(request.user)
    return _use_out(month.use) | {"allowance": asdict(month.allowance), "renews_on": month.renews_on}


@router.get("/gateway/use/people", response=list[PersonUseOut], summary="This month's use by person")
@paginate(Pages)
def list_use_by_person(request: Request) -> list[dict[str, Any]]:
    """For admins."""
    require_admin(request.user)
    return [_use_out(use) | {"email": person.email} for person, use in use_by_person()]


@router.get("/gateway/use/models", response=list[ModelUseOut], summary="This month's use by model")
@paginate(Pages)
def list_use_by_model(request: Request) -> list[dict[str, Any]]:
    """For admins."""
    require_admin(request.user)
    items = []
    for model, use in use_by_model():
        names = {"study": model.study.slug, "model": model.name} if model else {"study": None, "model": None}
        items.append(_use_out(use) | names)
    return items


@router.get("/gateway/limits", response=EveryonesLimitsOut, url_name="everyones_limits", summary="Everyone's limits")
def read_everyones_limits(request: Request) -> dict[str, Any]:
    """For admins."""
    require_admin(request.user)
    people = list(own_limits().values_list("person__email", flat=True))
    return limits_set_for(None) | {"allowance": asdict(everyones_allowance()), "people": people}


@router.patch("/gateway/limits", response=EveryonesLimitsOut, url_name="everyones_limits", summary="Change them")
def change_everyones_limits(request: Request, body: LimitsFields) -> dict[str, Any]:
    require_admin(request.user)
    _change_limits(None, body, by=request.user)
    return read_everyones_limits(request)


@router.get("/gateway/limits/{path:email}", response=LimitsOut, url_name="persons_limits", summary="A person's limits")
def read_persons_limits(request: Request, email: str) -> dict[str, Any]:
    """For admins."""
    person = _get_person(request, email)
    return limits_set_for(person) | {"allowance": asdict(allowance_of(person.pk))}


@router.patch("/gateway/limits/{path:email}", response=LimitsOut, url_name="persons_limits", summary="Change them")
def change_persons_limits(request: Request, email: str, body: LimitsFields) -> dict[str, Any]:
    _change_limits(_get_person(request, email), body, by=request.user)
    return read_persons_limits(request, email)


def _connection_out(person: Person, study: Study) -> ConnectionOut:
    switch = instructions_switch(person, study)
    return ConnectionOut(
        base_url=base_url(),
        model=study.slug,
        missing=list_lacks(person, study),
        uses_instructions=switch.is_on,
        has_instructions=switch.has_text,
        keeps_requests=preferences_of(person.pk, study.pk).keeps_requests,
    )


def _use_out(use: Use) -> dict[str, Any]:
    return asdict(use) | {"cost": use.dollars, "mean_wait_seconds": use.mean_wait_seconds}


def _get_person(request: Request, email: str) -> Person:
    require_admin(request.user)
    person = find_person(email)
    if not person:
        raise Http404("Nobody here has this address.")
    return person


def _change_limits(person: Person | None, body: LimitsFields, *, by: Person) -> None:
    form = LimitsForm(limits_set_for(person) | body.model_dump(exclude_unset=True))
    if not form.is_valid():
        raise ValidationError([f"{name}: {errors[0]}" for name, errors in form.errors.items()])
    set_limits(person, form.values, by=by)
