"""The API's routes for studies and their models."""

from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import StrictBool, StrictFloat, StrictInt

from accounts.access import Request, require_admin
from accounts.groups import group_key, groups_by_key
from accounts.models import Person
from studies import lifecycle, personal_reports
from studies.access import get_study, get_study_to_manage, studies_visible
from studies.changing import change_settings
from studies.contestants import set_retired
from studies.deadlines import DeadlineField
from studies.head_start import head_start_name
from studies.live.endpoints import add_live_model
from studies.models import Contestant, Study
from studies.reasons import labels_in
from studies.schemas import NO_NUL, Pages, without_defaults
from studies.totals import study_totals

router = Router(tags=["Studies"])

_DRAFT = "Only admins see a draft."
_DEADLINE = "ISO 8601, or null. Without an offset it is in PALATE_TIME_ZONE, and a date alone means 23:59 that day."


class StudyIn(Schema):
    name: str = Field(min_length=1, max_length=200, pattern=r"^[^\x00]*[^\x00\s][^\x00]*$")
    slug: str | None = Field(None, max_length=60, pattern=r"^[-a-zA-Z0-9_]+$", description="Default: from the name.")
    description: str = Field("", max_length=2000, pattern=NO_NUL)
    target_votes: int = Field(20, ge=1, le=10_000)
    reveal: Study.Reveal = Study.Reveal.AT_CLOSE
    hide_results: bool = False
    personal_reports: Study.PersonalReports = Study.PersonalReports.MANAGERS
    is_draft: StrictBool = Field(False, description=_DRAFT)
    deadline: str | None = Field(None, max_length=40, description=_DEADLINE)
    groups: list[str] = Field([], max_length=500, description="Names. With neither groups nor people, all take part.")
    people: list[str] = Field([], max_length=5000, description="Email addresses.")

    # A misspelt "people" would otherwise open the study to everyone.
    model_config = {"extra": "forbid", "str_strip_whitespace": True}


class StudyChanges(Schema):
    """Only the fields that are sent change. The limits are those of the study's settings page."""

    name: str = ""
    description: str = ""
    target_votes: StrictInt = 20
    reveal: Study.Reveal = Study.Reveal.AT_CLOSE
    hide_results: bool = False
    personal_reports: Study.PersonalReports = Study.PersonalReports.MANAGERS
    is_draft: StrictBool = Field(False, description=f"{_DRAFT} True is refused once others have taken part.")
    deadline: str | None = Field(None, max_length=40, description=_DEADLINE)
    everyone: bool = Field(True, description="True opens it to everyone. Naming groups or people limits it.")
    groups: list[str] = Field([], max_length=500, description="Names. They replace the study's groups.")
    people: list[str] = Field([], max_length=5000, description="Email addresses. They replace the study's people.")
    spend_cap: StrictFloat | None = Field(None, description="US dollars, or null for no cap.")
    daily_limit: StrictInt = Field(100, description="Own-task messages for each person in a day.")
    head_start: str | None = Field(None, max_length=200, pattern=NO_NUL, description="A judge's name, or null.")
    reasons: list[str] = Field([], max_length=500, description="What voters can tick. Empty for the usual ones.")

    model_config = {"extra": "forbid", "json_schema_extra": without_defaults}


class StudyOut(Schema):
    slug: str
    name: str
    description: str
    is_open: bool
    is_draft: bool
    deadline: datetime | None
    target_votes: int
    reveal: Study.Reveal
    hide_results: bool
    personal_reports: Study.PersonalReports
    everyone: bool
    created_at: datetime
    closed_at: datetime | None
    who_sees: str = Field(description="What to tell a person before their first vote.")
    reasons: list[str] = Field(description="What a voter can tick. Send any of them with a vote.")

    @staticmethod
    def resolve_reasons(study: Study) -> list[str]:
        return labels_in(study)

    @staticmethod
    def resolve_who_sees(study: Study) -> str:
        return personal_reports.who_sees(study)


class Counts(Schema):
    prompts: int
    answers: int
    models: int
    votes: int


class StudyWithTotals(StudyOut):
    totals: Counts
    head_start: str | None = Field(None, description="The judge whose verdicts give the rankings a head start.")

    @staticmethod
    def resolve_totals(study: Study) -> dict[str, int]:
        return study_totals(study)

    @staticmethod
    def resolve_head_start(study: Study) -> str | None:
        return head_start_name(study)


class StudySettings(StudyWithTotals):
    groups: list[str]
    people: list[str]
    spend_cap: float | None
    daily_limit: int

    @staticmethod
    def resolve_groups(study: Study) -> list[str]:
        return [] if study.everyone else [group.name for group in study.groups.all()]

    @staticmethod
    def resolve_people(study: Study) -> list[str]:
        return [] if study.everyone else [person.email for person in study.people.all()]


class ModelIn(Schema):
    name: str = Field(max_length=200, pattern=NO_NUL)
    base_url: str = Field(max_length=500, pattern=NO_NUL)
    model_id: str = Field(max_length=200, pattern=NO_NUL, description="As the server knows it.")
    key: str = Field("", max_length=2000, pattern=NO_NUL, description="Stored encrypted, and never returned.")
    system_prompt: str = Field("", pattern=NO_NUL)
    settings: dict[str, Any] = {}
    extra_body: dict[str, Any] = {}
    input_price: float | None = Field(None, ge=0, allow_inf_nan=False, description="US dollars for a million tokens.")
    output_price: float | None = Field(None, ge=0, allow_inf_nan=False)
    cached_input_price: float | None = Field(None, ge=0, allow_inf_nan=False, description="By default the input price.")
    accepts_images: bool = False


class ModelOut(Schema):
    id: int
    name: str
    is_live: bool
    model_id: str
    accepts_images: bool
    retired_at: datetime | None

    @staticmethod
    def resolve_is_live(contestant: Contestant) -> bool:
        return contestant.endpoint_id is not None


@router.get("/studies", response=list[StudyOut], url_name="studies", summary="Your studies")
@paginate(Pages)
def list_studies(request: Request) -> QuerySet[Study]:
    return studies_visible(request.user).order_by("pk")


@router.post("/studies", response={201: StudyWithTotals}, url_name="studies", summary="Create a study")
def create_study(request: Request, body: StudyIn) -> Status:
    require_admin(request.user)
    people_by_email = {person.email: person for person in Person.objects.all()}
    groups = _find(body.groups, groups_by_key(), "group")
    people = _find(body.people, people_by_email, "person")
    fields = body.model_dump(exclude={"slug", "groups", "people"})
    fields["deadline"] = DeadlineField().clean(body.deadline)
    study = Study(slug=body.slug or "", everyone=not (groups or people), **fields)
    try:
        with transaction.atomic():
            lifecycle.add_study(study, by=request.user)
            study.groups.set(groups)
            study.people.set(people)
    except IntegrityError:
        raise ValidationError(f"There is a study '{study.slug}' already.") from None
    return Status(201, study)


def _find(names: list[str], known: dict[str, Any], what: str) -> list[Any]:
    try:
        return [known[group_key(name)] for name in names]
    except KeyError as error:
        raise ValidationError(f"There is no {what} {error.args[0][:100]!r}.") from None


@router.get("/studies/{slug}", response=StudyWithTotals, summary="A study and its totals")
def read_study(request: Request, slug: str) -> Study:
    return get_study(request.user, slug)


@router.patch("/studies/{slug}", response=StudySettings, url_name="read_study", summary="Change a study's settings")
def change_study(request: Request, slug: str, body: StudyChanges) -> Study:
    study = get_study_to_manage(request.user, slug)
    changes = body.model_dump(exclude_unset=True)
    if "groups" in changes:
        changes["groups"] = _find(body.groups, groups_by_key(), "group")
    if "people" in changes:
        active = {person.email: person for person in Person.objects.filter(is_active=True)}
        changes["people"] = _find(body.people, active, "active person")
    change_settings(study, changes, by=request.user)
    return study


@router.post("/studies/{slug}/close", response=StudyOut, summary="Close a study")
def close_study(request: Request, slug: str) -> Study:
    """Ends the voting, and shows everyone the results and who wrote each answer. Safe to repeat."""
    study = get_study_to_manage(request.user, slug)
    lifecycle.close_study(study, by=request.user)
    return study


@router.post("/studies/{slug}/reopen", response=StudyOut, summary="Reopen a study")
def reopen_study(request: Request, slug: str) -> Study:
    study = get_study_to_manage(request.user, slug)
    lifecycle.reopen_study(study, by=request.user)
    return study


@router.get("/studies/{slug}/models", response=list[ModelOut], url_name="models", summary="A study's models")
@paginate(Pages)
def list_models(request: Request, slug: str) -> QuerySet[Contestant]:
    return get_study_to_manage(request.user, slug).contestants.shared()


@router.post("/studies/{slug}/models", response={201: ModelOut}, url_name="models", summary="Add a live model")
def add_model(request: Request, slug: str, body: ModelIn) -> Status:
    """One behind an OpenAI-compatible URL. No call is made to it yet."""
    study = get_study_to_manage(request.user, slug)
    return Status(201, add_live_model(study, by=request.user, **body.model_dump()))


@router.post("/studies/{slug}/models/{int:id}/retire", response=ModelOut, summary="Retire a model")
def retire_model(request: Request, slug: str, id: int) -> Contestant:
    """It keeps its votes and its place in the rankings, but is no longer dealt."""
    return _retire(request, slug, id, retired=True)


@router.post("/studies/{slug}/models/{int:id}/restore", response=ModelOut, summary="Bring a retired model back")
def restore_model(request: Request, slug: str, id: int) -> Contestant:
    return _retire(request, slug, id, retired=False)


def _retire(request: Request, slug: str, pk: int, *, retired: bool) -> Contestant:
    study = get_study_to_manage(request.user, slug)
    contestant = get_object_or_404(study.contestants.shared(), pk=pk)
    set_retired(contestant, retired, by=request.user)
    return contestant
