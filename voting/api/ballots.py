"""The API's ballot and vote routes."""

from uuid import UUID

from ninja import Field, Router, Schema, Status

from accounts.access import Request
from studies.access import get_study_to_vote
from studies.schemas import NO_NUL
from voting.ballots.casting import MAX_COMMENT, cast_vote, get_ballot, undo_vote
from voting.ballots.dealing import deal_ballot
from voting.blinding.ballots import BlindBallot, Turn, blind, reveal
from voting.blinding.battles import blind_battle, revealed_turns
from voting.models import Ballot, Battle, Choice, Reason
from voting.tasks.battles import get_battle
from voting.voters import voter_for

router = Router(tags=["Voting"])


class TurnOut(Schema):
    prompt: str
    left: str
    right: str


class ModelsOut(Schema):
    left: str
    right: str


class ReplyOut(Schema):
    latency_ms: int | None
    cost: float | None = Field(description="US dollars. Null is unknown, not free.")
    reasoning: str
    truncated: bool


class RepliesOut(Schema):
    left: ReplyOut
    right: ReplyOut


class TaskStateOut(Schema):
    status: Battle.State
    message: str = Field(description="What to tell the person while they wait, or after a failure.")
    unanswered: str | None = Field(description="The message that failed or was stopped.")
    replies: list[RepliesOut] | None = Field(description="An item for each turn. Null until the vote.")


class BallotOut(TurnOut):
    id: UUID
    context: list[dict[str, str]] = Field(description="Fixed messages before the first turn.")
    earlier: list[TurnOut]
    ready: bool
    models: ModelsOut | None = Field(description="Null until the reveal.")
    task: TaskStateOut | None = Field(None, description="Null unless the ballot is on your own task.")


class VoteIn(Schema):
    choice: Choice
    reasons: list[Reason] = Field([], max_length=len(Reason))
    comment: str = Field("", max_length=MAX_COMMENT, pattern=NO_NUL)


class VoteOut(Schema):
    id: UUID
    choice: Choice
    models: ModelsOut | None = Field(description="Null until the reveal.")


def _models(ballot: Ballot) -> ModelsOut | None:
    shown = reveal(ballot)
    return ModelsOut(left=shown.left.name, right=shown.right.name) if shown else None


def battle_out(battle: Battle) -> BallotOut:
    seen = blind_battle(battle)
    # After a failed follow-up, the last turn is the one that a vote would be about.
    turns = seen.turns[:-1] if seen.unanswered and seen.ready else seen.turns
    *earlier, last = turns or [Turn("", "", "")]
    replies = [
        RepliesOut(left=ReplyOut.model_validate(turn.left), right=ReplyOut.model_validate(turn.right))
        for turn in revealed_turns(battle)
    ]
    task = TaskStateOut(
        status=Battle.State(seen.state), message=seen.message, unanswered=seen.unanswered, replies=replies or None
    )
    out = _ballot_out(battle.ballot, BlindBallot(seen.id, seen.context, earlier, last, seen.ready))
    return out.model_copy(update={"task": task})


def _ballot_out(ballot: Ballot, seen: BlindBallot) -> BallotOut:
    return BallotOut(
        id=seen.id,
        **vars(seen.last),
        context=seen.context,
        earlier=[TurnOut(**vars(turn)) for turn in seen.earlier],
        ready=seen.ready,
        models=_models(ballot),
        task=None,
    )


@router.post("/studies/{slug}/ballots", response={200: BallotOut, 204: None}, summary="Your next ballot")
def next_ballot(request: Request, slug: str) -> Status:
    """The same ballot until you vote on it; 204 when none is left."""
    ballot = deal_ballot(voter_for(request.user, get_study_to_vote(request.user, slug)))
    return Status(200, _ballot_out(ballot, blind(ballot))) if ballot else Status(204, None)


@router.get("/ballots/{uuid:ballot_id}", response=BallotOut, summary="A ballot as it stands")
def read_ballot(request: Request, ballot_id: UUID) -> BallotOut:
    ballot = get_ballot(request.user, ballot_id)
    if ballot.kind == Ballot.Kind.PROMPT_SET:
        return _ballot_out(ballot, blind(ballot))
    return battle_out(get_battle(request.user, ballot_id))


@router.post("/ballots/{uuid:ballot_id}/vote", response=VoteOut, summary="Vote")
def vote_on_ballot(request: Request, ballot_id: UUID, body: VoteIn) -> VoteOut:
    """Safe to repeat. Another choice on the same ballot gets 409."""
    ballot = get_ballot(request.user, ballot_id)
    reasons = [reason.value for reason in body.reasons]
    cast_vote(ballot, body.choice.value, reasons=reasons, comment=body.comment)
    return VoteOut(id=ballot.pk, choice=body.choice, models=_models(ballot))


@router.post("/ballots/{uuid:ballot_id}/undo", response={204: None}, summary="Undo your last vote")
def undo_ballot(request: Request, ballot_id: UUID) -> Status:
    """Its pair becomes your next ballot, under a new id. 409 once its models have been revealed."""
    undo_vote(get_ballot(request.user, ballot_id))
    return Status(204, None)
