"""What a voter may see of a battle on their own task, before the vote and after it."""

from dataclasses import dataclass
from uuid import UUID

from jobs.leases import has_worker
from jobs.registry import Queue
from studies.models import Reply, Status
from voting.blinding.ballots import Turn, blind_turns
from voting.models import Ballot, Battle

NO_WORKER = (
    "Palate’s background worker is not running, so the models cannot be asked yet. "
    "Your task is saved, and goes on by itself when the worker is back. If this lasts, tell an admin."
)
FAILED = "The answers could not be written this time. That counts as a loss for neither model."
STOPPED = "You stopped these answers."


@dataclass(frozen=True)
class BlindBattle:
    """Holds no contestant, and nothing that is true of one side only, apart from its text."""

    id: UUID
    context: list[dict[str, str]]
    turns: list[Turn]  # The last may be half written, or unanswered.
    state: str
    ready: bool
    unanswered: str | None
    message: str


@dataclass(frozen=True)
class RevealedReply:
    text: str
    reasoning: str
    latency_ms: int | None
    cost: float | None
    truncated: bool


@dataclass(frozen=True)
class RevealedTurn:
    prompt: str
    left: RevealedReply
    right: RevealedReply


def blind_battle(battle: Battle, *, since: int = 0) -> BlindBattle:
    """`since` leaves out the turns that the page already has."""
    ballot = battle.ballot
    prompt = ballot.prompt
    turns = blind_turns(ballot, since=since)
    unanswered = None
    message = ""
    if ballot.state == Ballot.State.OPEN and ballot.turns < len(prompt.turns):
        question = prompt.turns[ballot.turns]
        turns.append(Turn(question, battle.left_draft, battle.right_draft))
        if battle.is_writing:
            message = "" if has_worker(Queue.LIVE) else NO_WORKER
        else:
            unanswered = question
            message = STOPPED if battle.state == Battle.State.STOPPED else FAILED
    ready = ballot.turns > 0 and not battle.is_writing and ballot.state != Ballot.State.WITHDRAWN
    return BlindBattle(ballot.id, prompt.context, turns, battle.state, ready, unanswered, message)


def revealed_turns(battle: Battle) -> list[RevealedTurn]:
    """The answers unmasked, with their reasoning, time and cost. Empty until the vote."""
    ballot = battle.ballot
    if ballot.state != Ballot.State.VOTED:
        return []
    left = map(_revealed, Reply.objects.filter(answer=ballot.left_id))
    right = map(_revealed, Reply.objects.filter(answer=ballot.right_id))
    return list(map(RevealedTurn, ballot.prompt.turns[: ballot.turns], left, right))


def _revealed(reply: Reply) -> RevealedReply:
    return RevealedReply(reply.text, reply.reasoning, reply.latency_ms, reply.cost, reply.status == Status.TRUNCATED)
