"""The job that has two live models answer a person's own task, in step."""

import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from uuid import UUID

from django.db import InterfaceError, OperationalError, connection, transaction
from django.utils import timezone

from jobs.connections import recycle_connection, release_connection
from jobs.leases import Run
from studies.answering.planning import FAILURES
from studies.answering.writing import write_answer
from studies.live.budget import OverBudget, has_room
from studies.models import Answer, Status
from voting.blinding.ballots import asked_so_far, names_to_mask, read_exchanges
from voting.blinding.pacing import TICK_SECONDS, Pacer
from voting.jobs import move_lines
from voting.models import Ballot, Battle
from voting.tasks.admission import Admission, MustWait
from voting.tasks.battles import drop_replies, unseen_contestants
from voting.tasks.familiar import prefer_unfamiliar
from voting.tasks.resting import prefer_working

MAX_STAND_INS = 4


def answer_task(run: Run, ballot_id: str) -> None:
    writing = Battle.objects.select_related("ballot__prompt").filter(state=Battle.State.WRITING)
    battle = writing.filter(pk=UUID(ballot_id)).first()
    if not battle:
        return
    try:
        _Match(run, battle).play()
    except (InterfaceError, OperationalError):
        raise  # The job runs again.
    except Exception:
        writing.filter(pk=battle.pk, round=battle.round).update(
            state=Battle.State.FAILED, left_draft="", right_draft=""
        )
        _make_way(battle)
        raise


def _make_way(ended: Battle) -> None:
    move_lines(ended.waits_in, of_voter=ended.ballot.voter_id)


class _Side:
    """One model writing one turn, in a thread of its own."""

    def __init__(
        self,
        answer: Answer,
        turns: int,
        pool: ThreadPoolExecutor,
        should_stop: Callable[[], bool],
        on_end: Callable[[], None],
    ) -> None:
        self.text = ""
        self._on_end = on_end
        contestant = answer.contestant
        self.contestant_id = contestant.pk
        # Until a model has finished once, what it streams may turn out to be reasoning.
        self.may_stream = contestant.unopened_reasoning or contestant.calls.filter(status=Status.COMPLETE).exists()
        self.outcome: Future[bool] = pool.submit(self._write, answer, turns, should_stop)

    @property
    def has_failed(self) -> bool:
        return self.outcome.done() and not self.outcome.result()

    @property
    def has_answered(self) -> bool:
        return self.outcome.done() and self.outcome.result()

    @property
    def visible_text(self) -> str:
        return self.text if self.may_stream or self.has_answered else ""

    def _write(self, answer: Answer, turns: int, should_stop: Callable[[], bool]) -> bool:
        try:
            if answer.contestant.retired_at or not answer.prompt.suits(answer.contestant):
                return False
            # The match has reserved for both sides at once, as one answer alone is of no use.
            write_answer(answer, turns=turns, should_stop=should_stop, on_text=self._hear, is_budget_checked=True)
            if not Answer.objects.filter(pk=answer.pk, usable_turns__gte=turns).exists():
                return False
            self.text = answer.replies.values_list("text", flat=True).get(turn=turns)
            return True
        finally:
            try:
                self._on_end()
            finally:
                release_connection()

    def _hear(self, text: str) -> None:
        self.text = text


class _Match:
    """One run of the job. Every write is conditional on `row`, so a stop or a newer message wins any race."""

    def __init__(self, run: Run, battle: Battle) -> None:
        self.run = run
        self.battle = battle
        self.ballot = battle.ballot
        self.prompt = battle.ballot.prompt
        self.row = Battle.objects.filter(pk=battle.pk, round=battle.round, state=Battle.State.WRITING)
        self.drafts = (battle.left_draft, battle.right_draft)
        self.over = threading.Event()
        self.failed = self._failed_before_waiting() if battle.waits_in else []
        self.admission = Admission(battle)

    def play(self) -> None:
        _stop_waiting_for_the_disk()
        if self.battle.is_reworded:
            self._drop_stale_replies()
        try:
            self._play_turns()
        except MustWait as waiting:
            self._join_line(waiting.line)
        else:
            _make_way(self.battle)
        finally:
            self.admission.close()

    def _play_turns(self) -> None:
        with ThreadPoolExecutor(2) as pool:
            try:
                with suppress(OverBudget):
                    while self.ballot.turns < len(self.prompt.turns) and self._play_turn(pool):
                        self._release_turn()
                if not self.run.should_stop():  # Else it was stopped, or another worker has it.
                    self.row.update(state=Battle.State.FAILED, left_draft="", right_draft="")
            finally:
                self.over.set()
                recycle_connection()

    def _failed_before_waiting(self) -> list[int]:
        replaced = self.prompt.answers.exclude(pk__in=[self.ballot.left_id, self.ballot.right_id])
        return list(replaced.filter(status__in=FAILURES).values_list("contestant", flat=True))

    def _join_line(self, line: str) -> None:
        """Or, with no name, leave the line. Either way, the next in the old one gets its chance."""
        old_line = self.battle.waits_in
        if line != old_line:
            self.battle.waits_in = line
            self.row.update(waits_in=line)
            # The new one too, as room may have been made just before this one joined.
            move_lines(old_line, line, of_voter=self.ballot.voter_id)

    def _start_sides(self, answer_ids: list[int], pool: ThreadPoolExecutor) -> list[_Side]:
        """Raises MustWait or OverBudget."""
        answers = [Answer.objects.select_related("contestant__endpoint").get(pk=pk) for pk in answer_ids]
        for answer in answers:
            answer.prompt = self.prompt  # As this round read it, so that both sides get the same.
        turn = self.ballot.turns + 1
        tickets = self.admission.admit(answers, turn=turn)
        self._join_line("")
        return [
            _Side(answer, turn, pool, self._should_stop, partial(self.admission.hand_back, ticket))
            for answer, ticket in zip(answers, tickets, strict=True)
        ]

    def _start_stand_in(self, stand_in: Answer, others: list[_Side], pool: ThreadPoolExecutor) -> _Side:
        try:
            return self._start_sides([stand_in.pk], pool)[0]
        except MustWait:
            recycle_connection()
            wait([side.outcome for side in others])  # A reply that is being paid for is kept.
            raise

    def _should_stop(self) -> bool:
        return self.over.is_set() or self.run.should_stop() or self.battle.is_overdue

    @transaction.atomic
    def _drop_stale_replies(self) -> None:
        if self.row.update(is_reworded=False):
            for answer in self.prompt.answers.all():
                drop_replies(answer, after=self.ballot.turns)

    def _play_turn(self, pool: ThreadPoolExecutor) -> bool:
        """True once both have answered the next turn and it may be shown."""
        ballot = self.ballot
        if self._should_stop():
            return False
        left, right = self._start_sides([ballot.left_id, ballot.right_id], pool)
        sides = {"left": left, "right": right}
        pacer = Pacer(
            names=names_to_mask(self.prompt),
            prompt=asked_so_far(self.prompt, ballot.turns + 1),
            earlier=read_exchanges(ballot),
        )
        while not self._should_stop():
            failed = [name for name, side in sides.items() if side.has_failed]
            for name in failed:
                stand_in = self._seat_stand_in(name, sides[name])
                if not stand_in:
                    return False
                sides[name] = self._start_stand_in(stand_in, list(sides.values()), pool)
            left, right = sides.values()
            if left.has_answered and right.has_answered:
                if time.monotonic() >= pacer.release_at(left.text, right.text):
                    return True
            elif pacer.is_due(time.monotonic()):
                self._show(pacer.frame(left.visible_text, right.visible_text, now=time.monotonic()))
            recycle_connection()
            writing = [side.outcome for side in (left, right) if not side.outcome.done()]
            if writing:
                wait(writing, TICK_SECONDS)
            elif any(self.drafts):
                time.sleep(TICK_SECONDS / 3)
        return False

    def _show(self, drafts: tuple[str, str]) -> None:
        if drafts != self.drafts:
            self.drafts = drafts
            if not self.row.update(left_draft=drafts[0], right_draft=drafts[1]):
                self.over.set()

    @transaction.atomic
    def _seat_stand_in(self, name: str, failed: _Side) -> Answer | None:
        """Give a side to another contestant, if the voter has seen no full turn of this one."""
        self.failed.append(failed.contestant_id)
        if self.ballot.turns or self.ballot.kind != Ballot.Kind.OWN_TASK or len(self.failed) > MAX_STAND_INS:
            return None
        candidates = [pk for pk in unseen_contestants(self.prompt) if pk not in self.failed]
        if not candidates or not has_room(self.prompt.study):
            return None
        if not self.row.update(left_draft="", right_draft=""):
            return None
        self.drafts = ("", "")
        candidates = prefer_unfamiliar(self.prompt, candidates, needed=1)
        candidates = prefer_working(self.prompt.study_id, candidates, needed=1)
        answer, _ = self.prompt.answers.get_or_create(contestant_id=random.choice(candidates))
        setattr(self.ballot, name, answer)
        self.ballot.save(update_fields=[name])
        return answer

    @transaction.atomic
    def _release_turn(self) -> None:
        self.ballot.turns += 1
        self.drafts = ("", "")
        self.battle.asked_at = timezone.now()
        state = Battle.State.READY if self.ballot.turns == len(self.prompt.turns) else Battle.State.WRITING
        if self.row.update(state=state, asked_at=self.battle.asked_at, left_draft="", right_draft=""):
            self.ballot.save(update_fields=["turns"])
        else:
            self.over.set()


def _stop_waiting_for_the_disk() -> None:
    """Syncing every draft would hold SQLite's one write lock for most of the time in which 40 battles run.

    A power cut may then undo this connection's last writes, and the job runs again. Replies use other connections.
    """
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA synchronous=NORMAL")
