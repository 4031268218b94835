"""The API's routes for rounds."""

from datetime import datetime

from django.core.exceptions import ValidationError
from ninja import Field, Query, Router, Schema, Status

from accounts.access import Request
from plans.adoption.present import present_models
from plans.rounds import running
from plans.rounds.models import Verdict
from plans.rounds.outcomes import Outcome, get_round, get_study_for_rounds
from plans.rounds.previews import preview_round, study_obstacle
from plans.rounds.starting import start_round
from studies.access import get_study_to_manage
from studies.models import Contestant, Study, name_key
from studies.schemas import NO_NUL
from voting.models import Round

router = Router(tags=["Plans"])


class ChallengeIn(Schema):
    model: str = Field(min_length=1, max_length=200, pattern=NO_NUL, description="The name of a model of the study.")


class ResumeIn(Schema):
    skip: bool = Field(False, description="Go on with what there is, instead of trying the step again.")


class EstimateOut(Schema):
    people_asked: int
    prompts: int
    calls: int
    cost: float | None = Field(description="US dollars, for the calls that have prices. Null is unknown, not free.")
    obstacle: str | None = Field(description="Why the round cannot start.")


class GroupVerdictOut(Schema):
    name: str | None = Field(description="Null for people in no group.")
    people: int
    present_model: str
    verdict: Verdict.Call
    basis: Verdict.Basis
    preferred: int | None = Field(description="Times in 100 that the challenger is preferred to the present model.")
    sure: int | None = Field(
        description="In percent. For `stay`, that the present model is good enough; else that the challenger is better."
    )


class RoundOut(Schema):
    id: int
    model: str
    state: Round.State
    problem: str | None = Field(description="Why it waits for an admin to resume or cancel it.")
    started_at: datetime
    ended_at: datetime | None
    people_asked: int
    people_done: int
    votes: int
    groups: list[GroupVerdictOut] = Field(description="Empty until the state is `ended`.")


def _round_out(request: Request, round_: Round) -> RoundOut:
    outcome = Outcome(round_)
    groups = [
        GroupVerdictOut(
            name=each.group or None,
            people=each.people,
            present_model=each.present,
            verdict=each.call,
            basis=each.basis,
            preferred=each.preferred,
            sure=each.sure,
        )
        for each in outcome.verdicts
    ]
    problem = outcome.problem if request.user.is_admin else "It waits for an admin."  # It may quote a provider.
    return RoundOut(
        id=round_.pk,
        model=round_.challenger.name,
        state=Round.State(round_.state),
        problem=problem if round_.problem else None,
        started_at=round_.started_at,
        ended_at=round_.ended_at,
        people_asked=outcome.turnout.asked,
        people_done=outcome.turnout.done,
        votes=outcome.turnout.votes,
        groups=groups,
    )


def _find_challenger(study: Study, name: str) -> Contestant:
    challenger = study.contestants.shared().filter(key=name_key(name)).first()
    if not challenger:
        raise ValidationError(f"This study has no model {name!r}. Add it first.")
    if challenger.retired_at:
        raise ValidationError(f"{challenger} is retired. Bring it back first.")
    return challenger


@router.get("/studies/{slug}/challenge/estimate", response=EstimateOut, summary="What a challenge would ask and cost")
def estimate_challenge(
    request: Request, slug: str, model: str = Query("", max_length=200, pattern=NO_NUL)
) -> EstimateOut:
    study = get_study_to_manage(request.user, slug)
    preview = preview_round(_find_challenger(study, model), present_models(study))
    return EstimateOut(
        people_asked=preview.people_asked,
        prompts=preview.prompts,
        calls=preview.calls,
        cost=preview.cost if preview.calls else 0,
        obstacle=study_obstacle(study) or preview.obstacle or None,
    )


@router.post("/studies/{slug}/challenge", response={201: RoundOut}, summary="Challenge with a new model")
def start_challenge(request: Request, slug: str, body: ChallengeIn) -> Status:
    """Safe to repeat while its round is under way. 409 gives the reason if it cannot start."""
    challenger = _find_challenger(get_study_to_manage(request.user, slug), body.model)
    return Status(201, _round_out(request, start_round(challenger, by=request.user)))


@router.get("/studies/{slug}/rounds", response=list[RoundOut], summary="A study's rounds, the latest first")
def list_rounds(request: Request, slug: str) -> list[RoundOut]:
    rounds = get_study_for_rounds(request.user, slug).rounds.select_related("challenger")
    return [_round_out(request, round_) for round_ in rounds]


@router.get("/studies/{slug}/rounds/{int:pk}", response=RoundOut, summary="How a round stands, and its verdicts")
def read_round(request: Request, slug: str, pk: int) -> RoundOut:
    return _round_out(request, get_round(get_study_for_rounds(request.user, slug), pk))


@router.post("/studies/{slug}/rounds/{int:pk}/resume", response=RoundOut, summary="Go on after a problem")
def resume_round(request: Request, slug: str, pk: int, body: ResumeIn | None = None) -> RoundOut:
    round_ = get_round(get_study_to_manage(request.user, slug), pk)
    running.resume_round(round_, skip=bool(body and body.skip))
    return _round_out(request, round_)


@router.post("/studies/{slug}/rounds/{int:pk}/end", response=RoundOut, summary="End a round early")
def end_round(request: Request, slug: str, pk: int) -> RoundOut:
    """Its verdicts follow in a moment."""
    round_ = get_round(get_study_to_manage(request.user, slug), pk)
    running.end_round(round_, by=request.user)
    return _round_out(request, round_)


@router.post("/studies/{slug}/rounds/{int:pk}/cancel", response=RoundOut, summary="Cancel a round")
def cancel_round(request: Request, slug: str, pk: int) -> RoundOut:
    round_ = get_round(get_study_to_manage(request.user, slug), pk)
    running.cancel_round(round_, by=request.user)
    return _round_out(request, round_)
