"""Whether a battle's calls may start now. One that may not waits in a line, and holds no thread meanwhile."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F, Q

from studies.live.ceilings import ceiling_of, most_tokens
from studies.live.reservations import NoRoom, is_capped, release, reserve
from studies.models import Answer, Reservation
from voting.jobs import move_lines, move_model_lines
from voting.lines import RUNNING_AT_ONCE, model_line, money_line, own_line
from voting.models import Battle
from voting.tasks.places import Callee, places


class MustWait(Exception):
    def __init__(self, line: str) -> None:
        self.line = line


@dataclass(frozen=True, eq=False)
class Ticket:
    """What one call holds until it is on record."""

    callee: Callee
    reservation: Reservation | None


class Admission:
    """What one run of a battle's job holds: a place among the threads, and money."""

    def __init__(self, battle: Battle) -> None:
        self._battle = battle
        self._study_id = battle.ballot.prompt.study_id
        self._voter_id = battle.ballot.voter_id
        self._tickets: list[Ticket] = []
        self._was_admitted = False

    def admit(self, answers: Sequence[Answer], *, turn: int) -> list[Ticket]:
        """For all of these or none, as one answer alone is of no use. Raises MustWait or OverBudget."""
        callees = [_callee(answer, turn) for answer in answers]
        for endpoint_id in sorted({callee.endpoint_id for callee in callees if callee.endpoint_id}):
            self._check_own_turn(endpoint_id)
        if crowded := places.take(self, callees):
            raise MustWait(model_line(*crowded))
        try:
            reservations = self._reserve(answers, turn)
        except BaseException:
            for callee in callees:
                places.end_call(self, callee)
            raise
        tickets = list(map(Ticket, callees, reservations))
        self._tickets += tickets
        self._was_admitted = True
        return tickets

    def hand_back(self, ticket: Ticket) -> None:
        self._tickets.remove(ticket)
        places.end_call(self, ticket.callee)
        release(ticket.reservation)
        move_lines(model_line(*ticket.callee), of_voter=self._voter_id)

    def close(self) -> None:
        """Call it when no call is under way any more."""
        places.leave(self)
        release(*(ticket.reservation for ticket in self._tickets))
        if self._was_admitted:  # Else those that wait would keep waking each other.
            move_model_lines()

    def _check_own_turn(self, endpoint_id: int) -> None:
        """A person's battles call an endpoint in the order in which they were asked for. Raises MustWait.

        One that another endpoint holds up does not count, or a silent provider would delay tasks sent elsewhere.
        """
        battle = self._battle
        line = own_line(self._voter_id, endpoint_id)
        writing = Battle.objects.filter(state=Battle.State.WRITING, ballot__voter=self._voter_id)
        is_earlier = Q(asked_at__lt=battle.asked_at) | Q(asked_at=battle.asked_at, pk__lt=battle.pk)
        needs_it = _lacks_reply("left", endpoint_id) | _lacks_reply("right", endpoint_id)
        ahead = writing.filter(is_earlier, needs_it, waits_in__in=["", line, money_line(self._study_id)])
        if ahead.count() >= RUNNING_AT_ONCE:
            raise MustWait(line)

    def _reserve(self, answers: Sequence[Answer], turn: int) -> list[Reservation | None]:
        if not is_capped(self._study_id):
            return [None] * len(answers)
        amounts = [_ceiling(answer, turn) for answer in answers]
        own = [ticket.reservation for ticket in self._tickets.copy()]
        try:
            return reserve(self._study_id, amounts, is_watched=True, own=own)
        except NoRoom:
            raise MustWait(money_line(self._study_id)) from None


def _lacks_reply(side: str, endpoint_id: int) -> Q:
    answer = f"ballot__{side}"
    return Q(**{f"{answer}__contestant__endpoint": endpoint_id, f"{answer}__usable_turns__lte": F("ballot__turns")})


def _needs_call(answer: Answer, turn: int) -> bool:
    contestant = answer.contestant
    return answer.usable_turns < turn and bool(contestant.endpoint_id) and not contestant.retired_at


def _callee(answer: Answer, turn: int) -> Callee:
    """A side that has its reply, or whose model is retired, does not wait for that model."""
    contestant = answer.contestant
    return Callee(contestant.endpoint_id, contestant.model_id) if _needs_call(answer, turn) else Callee(None, "")


def _ceiling(answer: Answer, turn: int) -> float:
    if not _needs_call(answer, turn):
        return 0.0
    contestant = answer.contestant
    prompt = answer.prompt
    replies = [reply.message for reply in answer.replies.all()[: turn - 1]]
    pictures = sum(file.is_picture for file in prompt.attachments)
    tokens = most_tokens(prompt.conversation(turn, replies), pictures=pictures)
    return ceiling_of(
        contestant.live_model, study_id=prompt.study_id, contestant_id=contestant.pk, prompt_tokens=tokens
    )
