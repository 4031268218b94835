"""The API's routes for a person's own tasks."""

from typing import Any
from uuid import UUID

from ninja import Field, Router, Schema, Status

from accounts.access import Request
from studies.access import get_study_to_vote
from studies.files.bodies import json_or_form, read_body
from studies.files.receiving import received_files
from studies.schemas import NO_NUL
from voting.api.ballots import BallotOut, battle_out
from voting.tasks import battles
from voting.tasks.battles import get_battle
from voting.tasks.messages import clean_message
from voting.tasks.privacy import erase_task, share_task
from voting.voters import voter_for

router = Router(tags=["Own tasks"])


class MessageIn(Schema):
    prompt: str = Field(pattern=NO_NUL)


class TaskIn(MessageIn):
    key: str = Field("", max_length=200, description="The same key with the same prompt starts only one battle.")
    system: str = Field("", pattern=NO_NUL, description="A system prompt for both models.")
    tools: Any = Field(None, description="A list of function definitions, or its JSON text. Palate runs none.")


class FollowUpIn(MessageIn):
    key: str = Field("", max_length=200, description="The same key with the same prompt is sent only once.")


class TaskOut(Schema):
    id: UUID


@router.post(
    "/studies/{slug}/tasks",
    response=TaskOut,
    summary="Start a battle on your own task",
    openapi_extra=json_or_form(TaskIn),
)
def start_own_task(request: Request, slug: str) -> TaskOut:
    """With files, it answers once they have been read. 422 if one cannot be, and then nothing is sent or kept."""
    voter = voter_for(request.user, get_study_to_vote(request.user, slug))
    body, uploads = read_body(request, TaskIn)
    with received_files(uploads, study=voter.study, by=request.user) as files:
        message = clean_message(body.prompt, files=files, system=body.system, tools=body.tools)
        return TaskOut(id=battles.start_task(voter, message, key=body.key).pk)


@router.post(
    "/ballots/{uuid:ballot_id}/follow-up",
    response=BallotOut,
    summary="Send the same two another message",
    openapi_extra=json_or_form(FollowUpIn),
)
def follow_up(request: Request, ballot_id: UUID) -> BallotOut:
    battle = get_battle(request.user, ballot_id)
    body, uploads = read_body(request, FollowUpIn)
    with received_files(uploads, study=battle.ballot.voter.study, by=request.user) as files:
        battles.follow_up(battle, clean_message(body.prompt, files=files), key=body.key)
    return battle_out(get_battle(request.user, ballot_id))


@router.post("/ballots/{uuid:ballot_id}/stop", response=BallotOut, summary="Stop the answers being written")
def stop_task(request: Request, ballot_id: UUID) -> BallotOut:
    battles.stop(get_battle(request.user, ballot_id))
    return battle_out(get_battle(request.user, ballot_id))


@router.post("/ballots/{uuid:ballot_id}/retry", response=BallotOut, summary="Ask again after a failure or a stop")
def retry_task(request: Request, ballot_id: UUID) -> BallotOut:
    battles.retry(get_battle(request.user, ballot_id))
    return battle_out(get_battle(request.user, ballot_id))


@router.post("/ballots/{uuid:ballot_id}/rematch", response=TaskOut, summary="Put the task to two more models")
def rematch(request: Request, ballot_id: UUID) -> TaskOut:
    return TaskOut(id=battles.rematch(get_battle(request.user, ballot_id)).pk)


@router.post("/ballots/{uuid:ballot_id}/share", response={204: None}, summary="Share the task with the study")
def share_own_task(request: Request, ballot_id: UUID) -> Status:
    share_task(get_battle(request.user, ballot_id))
    return Status(204, None)


@router.delete("/ballots/{uuid:ballot_id}/task", response={204: None}, summary="Delete the task, and keep its vote")
def delete_own_task(request: Request, ballot_id: UUID) -> Status:
    erase_task(get_battle(request.user, ballot_id).ballot.prompt, by=request.user)
    return Status(204, None)
