"""The API's ballot and vote routes."""

from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from ninja import Field, Router, Schema, Status

from accounts.access import Request
from providers.conversations import Conversation
from studies.access import get_study_to_vote
from studies.files.api import FileOut
from studies.reasons import MOST_IN_A_VOTE, sort_given
from studies.schemas import NO_NUL
from voting.ballots.casting import MAX_COMMENT, cast_vote, get_ballot, undo_vote
from voting.ballots.dealing import deal_ballot
from voting.ballots.explanations import explanation_of
from voting.blinding.ballots import BlindBallot, Turn, blind, reveal
from voting.blinding.battles import blind_battle, revealed_turns
from voting.models import Ballot, Battle, Choice, Reason
from voting.tasks.battles import get_battle
from voting.tasks.familiar import may_be_familiar
from voting.topics import api as topics
from voting.topics.stopping import stoppable_topic
from voting.voters import voter_for

router = Router(tags=["Voting"])
router.add_router("", topics.router)


class ToolCallOut(Schema):
    name: str
    arguments: str = Field(description="JSON, unless the model wrote something else.")
    result: str | None = Field(description="Null unless an imported trace holds it.")


class ToolCallsOut(Schema):
    left: list[ToolCallOut]
    right: list[ToolCallOut]


class TurnOut(Schema):
    prompt: str
    left: str
    right: str
    files: list[FileOut] = Field([], description="Those that came with the prompt.")
    tool_calls: ToolCallsOut | None = Field(None, description="Null if there is none. Each text spells its own out.")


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
    may_be_familiar: bool = Field(False, description="You have read the answer of one of the two models elsewhere.")


class BallotOut(TurnOut):
    id: UUID
    context: list[dict[str, str]] = Field(description="Fixed messages before the first turn.")
    tools: list[dict[str, Any]] = Field([], description="The definitions that both models were given.")
    reference: str = Field("", description="A good answer, which neither model saw.")
    topic: str | None = Field(None, description="The one that not-my-field would stop. Null if there is none.")
    earlier: list[TurnOut]
    ready: bool
    models: ModelsOut | None = Field(description="Null until the reveal.")
    task: TaskStateOut | None = Field(None, description="Null unless the ballot is on your own task.")


class VoteIn(Schema):
    choice: Choice
    reasons: list[str | Reason] = Field([], max_length=MOST_IN_A_VOTE, description="The study's, or the usual ones.")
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
    *earlier, last = turns or [Turn()]
    replies = [
        RepliesOut(left=ReplyOut.model_validate(turn.left), right=ReplyOut.model_validate(turn.right))
        for turn in revealed_turns(battle)
    ]
    unanswered = seen.unanswered.prompt if seen.unanswered else None
    task = TaskStateOut(
        status=Battle.State(seen.state),
        message=seen.message,
        unanswered=unanswered,
        replies=replies or None,
        may_be_familiar=seen.ready and may_be_familiar(battle.ballot),
    )
    out = _ballot_out(battle.ballot, BlindBallot(seen.id, seen.setting, earlier, last, seen.ready))
    return out.model_copy(update={"task": task})


def _ballot_out(ballot: Ballot, seen: BlindBallot) -> BallotOut:
    return BallotOut(
        id=seen.id,
        **dict(_turn_out(seen.last)),
        context=Conversation(tuple(seen.setting.context)).in_words(),
        tools=[dict(tool) for tool in seen.setting.tools],
        reference=seen.setting.reference,
        topic=stoppable_topic(ballot) or None,
        earlier=[_turn_out(turn) for turn in seen.earlier],
        ready=seen.ready,
        models=_models(ballot),
        task=None,
    )


def _turn_out(turn: Turn) -> TurnOut:
    calls = None
    if turn.left.tool_calls or turn.right.tool_calls:
        calls = ToolCallsOut.model_validate({"left": turn.left.tool_calls, "right": turn.right.tool_calls})
    return TurnOut(
        prompt=turn.prompt,
        left=turn.left.spelled_out,
        right=turn.right.spelled_out,
        files=[FileOut.model_validate(file) for file in turn.files],
        tool_calls=calls,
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
    reasons, unknown = sort_given(ballot.voter.study, body.reasons)
    # A vote that is sent again may have a reason which has left the list since.
    if unknown and not set(unknown) <= set(explanation_of(ballot).reasons):
        raise ValidationError(f"reasons: {unknown[0][:100]!r} is not among the study's `reasons`.")
    cast_vote(ballot, body.choice.value, reasons=reasons, comment=body.comment)
    return VoteOut(id=ballot.pk, choice=body.choice, models=_models(ballot))


@router.post("/ballots/{uuid:ballot_id}/undo", response={204: None}, summary="Undo your last vote")
def undo_ballot(request: Request, ballot_id: UUID) -> Status:
    """Its pair becomes your next ballot, under a new id. 409 once its models have been revealed."""
    undo_vote(get_ballot(request.user, ballot_id))
    return Status(204, None)
