"""What a voter may see of a battle on their own task, before the vote and after it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from jobs.leases import has_worker
from jobs.models import Job
from jobs.queueing import job_key
from jobs.registry import Queue
from providers.conversations import Message
from studies.live.budget import OverBudget, check_budget
from studies.models import Attachment, Prompt, Reply, Status, Study
from voting.blinding.ballots import Setting, Turn, blind_turns
from voting.jobs import ANSWER_TASK
from voting.lines import OWN_LINES, RUNNING_AT_ONCE
from voting.models import Ballot, Battle

NO_WORKER = (
    "Palate’s background worker is not running, so the models cannot be asked yet. "
    "Your task is saved, and goes on by itself when the worker is back. If this lasts, tell an admin."
)
# One sentence for money, a model and a thread, as the reason could say something of the two models.
WAITING = "Your task is saved, and is waiting for other answers to finish. It goes on by itself."
WAITING_FOR_OWN = (
    f"You have {RUNNING_AT_ONCE} or more earlier tasks under way in this study. "
    "This one is saved, and goes on by itself as they end."
)
FAILED = "The answers could not be written this time. That counts as a loss for neither model."
FAILED_ON_LONG_TASK = f"{FAILED} This task is long, and may be more than the models can read at once."
STOPPED = "You stopped these answers."

USUAL_START = timedelta(seconds=3)
LONG_TASK_CHARACTERS = 15_000  # About what the smallest models in use can take.


@dataclass(frozen=True)
class BlindBattle:
    """Holds no contestant, and nothing that is true of one side only, apart from its text."""

    id: UUID
    setting: Setting
    turns: list[Turn]  # The last may be half written, or unanswered.
    state: str
    ready: bool
    unanswered: Turn | None
    message: str


@dataclass(frozen=True)
class RevealedReply:
    message: Message
    reasoning: str
    latency_ms: int | None
    cost: float | None
    truncated: bool


@dataclass(frozen=True)
class RevealedTurn:
    prompt: str
    files: Sequence[Attachment]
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
        left, right = (Message.from_text("assistant", draft) for draft in (battle.left_draft, battle.right_draft))
        turns.append(Turn(prompt.turns[ballot.turns], prompt.files_of(ballot.turns + 1), left, right))
        if battle.is_writing:
            message = _delay(battle)
        else:
            unanswered = turns[-1]
            message = STOPPED if battle.state == Battle.State.STOPPED else _failure(prompt, ballot.voter.study)
    ready = ballot.turns > 0 and not battle.is_writing and ballot.state != Ballot.State.WITHDRAWN
    return BlindBattle(ballot.id, Setting.of(prompt), turns, battle.state, ready, unanswered, message)


def _delay(battle: Battle) -> str:
    """Why the models have not been asked yet, if they have not."""
    if not has_worker(Queue.LIVE):
        return NO_WORKER
    if battle.waits_in:
        return WAITING_FOR_OWN if battle.waits_in.startswith(OWN_LINES) else WAITING
    if battle.left_draft or timezone.now() < battle.asked_at + USUAL_START:
        return ""
    jobs = Job.objects.filter(key=job_key(ANSWER_TASK, battle.pk))
    return "" if jobs.filter(state=Job.State.RUNNING).exists() else WAITING


def _failure(prompt: Prompt, study: Study) -> str:
    """By the cap and the task's length alone, since a model's own limit could say which it is."""
    try:
        check_budget(study)
    except OverBudget as refusal:
        return f"{FAILED} {refusal}"
    is_long = prompt.conversation(len(prompt.turns)).characters > LONG_TASK_CHARACTERS
    return FAILED_ON_LONG_TASK if is_long else FAILED


def revealed_turns(battle: Battle) -> list[RevealedTurn]:
    """The answers unmasked, with their reasoning, time and cost. Empty until the vote."""
    ballot = battle.ballot
    if ballot.state != Ballot.State.VOTED:
        return []
    left = map(_revealed, Reply.objects.filter(answer=ballot.left_id))
    right = map(_revealed, Reply.objects.filter(answer=ballot.right_id))
    files = map(ballot.prompt.files_of, range(1, ballot.turns + 1))
    return list(map(RevealedTurn, ballot.prompt.turns[: ballot.turns], files, left, right))


def _revealed(reply: Reply) -> RevealedReply:
    is_truncated = reply.status == Status.TRUNCATED
    return RevealedReply(reply.message, reply.reasoning, reply.latency_ms, reply.cost, is_truncated)
