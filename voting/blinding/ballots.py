"""What a voter may see of a ballot. Pages and the API get these objects, never the rows behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any
from uuid import UUID

from providers.conversations import Conversation, Message
from studies.models import USABLE_STATUSES, Answer, Attachment, Contestant, Prompt
from voting import queries
from voting.blinding.masking import Exchange, Mask, Question
from voting.blinding.replies import mask_replies, texts_of
from voting.models import Ballot
from voting.visibility import is_revealed

NO_REPLY = Message.from_text("assistant", "")


@dataclass(frozen=True)
class Turn:
    prompt: str = ""
    files: Sequence[Attachment] = ()
    left: Message = NO_REPLY
    right: Message = NO_REPLY

    @property
    def is_answered(self) -> bool:
        return self.left != NO_REPLY or self.right != NO_REPLY


@dataclass(frozen=True)
class Setting:
    """What a prompt has beside its turns."""

    context: Sequence[Message]
    tools: Sequence[Mapping[str, Any]]
    reference: str

    @classmethod
    def of(cls, prompt: Prompt) -> "Setting":
        return cls(prompt.conversation(turns=0).messages, prompt.tools, prompt.reference)


@dataclass(frozen=True)
class BlindBallot:
    """Holds no contestant, and no id that leads to one."""

    id: UUID
    setting: Setting
    earlier: list[Turn]
    last: Turn
    ready: bool


@dataclass(frozen=True)
class Reveal:
    left: Contestant
    right: Contestant


def blind(ballot: Ballot) -> BlindBallot:
    turns = blind_turns(ballot)
    *earlier, last = turns or [Turn()]
    return BlindBallot(ballot.id, Setting.of(ballot.prompt), earlier, last, ready=bool(turns))


def blind_turns(ballot: Ballot, *, since: int = 0) -> list[Turn]:
    """The ballot's turns after the first `since`, with names masked."""
    prompt = ballot.prompt
    questions = prompt.turns[: ballot.turns]
    if not questions[since:]:
        return []
    mask = Mask(names_to_mask(prompt))
    turns = []
    for number, (question, replies) in enumerate(zip(questions, _read_replies(ballot), strict=False), start=1):
        mask.hear(asked_so_far(prompt, number))
        turns.append(Turn(question, prompt.files_of(number), *mask_replies(mask, replies)))
    return turns[since:]


def read_exchanges(ballot: Ballot) -> list[Exchange]:
    """The ballot's finished turns, not yet masked."""
    turns = enumerate(_read_replies(ballot), start=1)
    return [Exchange(asked_so_far(ballot.prompt, number), texts_of(replies)) for number, replies in turns]


def _read_replies(ballot: Ballot) -> list[tuple[Message, Message]]:
    """Left and right, for each finished turn."""
    rows = queries.read_replies(ballot)
    usable = {(answer, turn): reply for answer, turn, status, reply in rows if status in USABLE_STATUSES}
    pairs = []
    for number in range(1, ballot.turns + 1):
        left = usable.get((ballot.left_id, number), NO_REPLY)
        right = usable.get((ballot.right_id, number), NO_REPLY)
        pairs.append((left, right))
    return pairs


def names_to_mask(prompt: Prompt) -> list[str]:
    names = chain.from_iterable(queries.read_contestant_names(prompt.study_id))
    return [name for name in names if name]


def asked_so_far(prompt: Prompt, turns: int) -> Question:
    typed = Conversation.from_stored(prompt.context, prompt.turns[:turns]).texts
    enclosed = Conversation((), prompt.tools).texts
    for file in prompt.attachments:
        if file.turn <= turns and not file.is_picture:
            enclosed += [file.name, file.text]
    return Question("\n".join(typed), enclosed)


def reveal(ballot: Ballot) -> Reveal | None:
    """Who wrote each side, once the voter may know."""
    if not is_revealed(ballot, ballot.voter.study):
        return None
    answers = Answer.objects.select_related("contestant").in_bulk([ballot.left_id, ballot.right_id])
    if len(answers) < 2:
        raise Answer.DoesNotExist  # Deleted since the ballot was read.
    return Reveal(answers[ballot.left_id].contestant, answers[ballot.right_id].contestant)
