"""What a voter may see of a ballot. Pages and the API get these objects, never the rows behind them."""

from dataclasses import dataclass
from itertools import chain
from uuid import UUID

from studies.models import USABLE_STATUSES, Answer, Contestant, Prompt
from voting import queries
from voting.blinding.masking import Exchange, Mask
from voting.models import Ballot
from voting.visibility import is_revealed


@dataclass(frozen=True)
class Turn:
    prompt: str
    left: str
    right: str


@dataclass(frozen=True)
class BlindBallot:
    """Holds no contestant, and no id that leads to one."""

    id: UUID
    context: list[dict[str, str]]
    earlier: list[Turn]
    last: Turn
    ready: bool


@dataclass(frozen=True)
class Reveal:
    left: Contestant
    right: Contestant


def blind(ballot: Ballot) -> BlindBallot:
    turns = blind_turns(ballot)
    *earlier, last = turns or [Turn("", "", "")]
    return BlindBallot(ballot.id, ballot.prompt.context, earlier, last, ready=bool(turns))


def blind_turns(ballot: Ballot, *, since: int = 0) -> list[Turn]:
    """The ballot's turns after the first `since`, with names masked."""
    prompt = ballot.prompt
    questions = prompt.turns[since : ballot.turns]
    if not questions:
        return []
    masked = Mask(names_to_mask(prompt)).follow(read_exchanges(ballot))
    return [Turn(question, *answers) for question, answers in zip(questions, masked[since:], strict=False)]


def read_exchanges(ballot: Ballot) -> list[Exchange]:
    """The ballot's finished turns, not yet masked."""
    rows = queries.read_replies(ballot)
    texts = {(answer, turn): text for answer, turn, status, text in rows if status in USABLE_STATUSES}
    exchanges = []
    for number in range(1, ballot.turns + 1):
        left = texts.get((ballot.left_id, number), "")
        right = texts.get((ballot.right_id, number), "")
        exchanges.append(Exchange(asked_so_far(ballot.prompt, number), (left, right)))
    return exchanges


def names_to_mask(prompt: Prompt) -> list[str]:
    names = chain.from_iterable(queries.read_contestant_names(prompt.study_id))
    return [name for name in names if name]


def asked_so_far(prompt: Prompt, turns: int) -> str:
    return "\n".join(prompt.conversation(turns).texts)


def reveal(ballot: Ballot) -> Reveal | None:
    """Who wrote each side, once the voter may know."""
    if not is_revealed(ballot, ballot.voter.study):
        return None
    answers = Answer.objects.select_related("contestant").in_bulk([ballot.left_id, ballot.right_id])
    if len(answers) < 2:
        raise Answer.DoesNotExist  # Deleted since the ballot was read.
    return Reveal(answers[ballot.left_id].contestant, answers[ballot.right_id].contestant)
