"""The API's routes for a person's own tasks."""

from uuid import UUID

from ninja import Field, Router, Schema, Status

from accounts.access import Request
from studies.access import get_study_to_vote
from studies.schemas import NO_NUL
from voting.api.ballots import BallotOut, battle_out
from voting.tasks import battles
from voting.tasks.battles import get_battle
from voting.tasks.privacy import erase_task, share_task
from voting.voters import voter_for

router = Router(tags=["Own tasks"])


class MessageIn(Schema):
    prompt: str = Field(pattern=NO_NUL)


class TaskIn(MessageIn):
    key: str = Field("", max_length=200, description="The same key with the same prompt starts only one battle.")


class FollowUpIn(MessageIn):
    key: str = Field("", max_length=200, description="The same key with the same prompt is sent only once.")


class TaskOut(Schema):
    id: UUID


@router.post("/studies/{slug}/tasks", response=TaskOut, summary="Start a battle on your own task")
def start_own_task(request: Request, slug: str, body: TaskIn) -> TaskOut:
    voter = voter_for(request.user, get_study_to_vote(request.user, slug))
    return TaskOut(id=battles.start_task(voter, body.prompt, key=body.key).pk)


@router.post("/ballots/{uuid:ballot_id}/follow-up", response=BallotOut, summary="Send the same two another message")
def follow_up(request: Request, ballot_id: UUID, body: FollowUpIn) -> BallotOut:
    battles.follow_up(get_battle(request.user, ballot_id), body.prompt, key=body.key)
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
