"""The job that has two live models answer a person's own task, in step."""

import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from uuid import UUID

from django.db import InterfaceError, OperationalError, connection, transaction
from django.utils import timezone

from jobs.connections import recycle_connection, release_connection
from jobs.leases import Run
from studies.answering.writing import write_answer
from studies.live.budget import OverBudget, check_budget
from studies.models import Answer, Status
from voting.blinding.ballots import asked_so_far, names_to_mask, read_exchanges
from voting.blinding.pacing import TICK_SECONDS, Pacer
from voting.models import Ballot, Battle
from voting.tasks.battles import drop_replies, unseen_contestants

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
        raise


class _Side:
    """One model writing one turn, in a thread of its own."""

    def __init__(self, answer_id: int, ballot: Ballot, pool: ThreadPoolExecutor, should_stop: Callable[[], bool]):
        self.text = ""
        answer = Answer.objects.select_related("prompt", "contestant__endpoint").get(pk=answer_id)
        turns = ballot.prompt.turns[: ballot.turns + 1]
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

    def _write(self, answer: Answer, turns: list[str], should_stop: Callable[[], bool]) -> bool:
        try:
            if answer.contestant.retired_at:
                return False
            # The match checks the budget once for both sides, as one answer alone is of no use.
            write_answer(answer, turns=turns, should_stop=should_stop, on_text=self._hear, is_budget_checked=True)
            if not Answer.objects.filter(pk=answer.pk, usable_turns__gte=len(turns)).exists():
                return False
            self.text = answer.replies.values_list("text", flat=True).get(turn=len(turns))
            return True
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
        self.failed: list[int] = []

    def play(self) -> None:
        _stop_waiting_for_the_disk()
        if self.battle.is_reworded:
            self._drop_stale_replies()
        with ThreadPoolExecutor(2) as pool:
            try:
                while self.ballot.turns < len(self.prompt.turns) and self._play_turn(pool):
                    self._release_turn()
                if not self.run.should_stop():  # Else it was stopped, or another worker has it.
                    self.row.update(state=Battle.State.FAILED, left_draft="", right_draft="")
            finally:
                self.over.set()
                recycle_connection()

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
        if self._should_stop() or not self._within_budget():
            return False
        pacer = Pacer(
            names=names_to_mask(self.prompt),
            prompt=asked_so_far(self.prompt, ballot.turns + 1),
            earlier=read_exchanges(ballot),
        )
        sides = {
            "left": _Side(ballot.left_id, ballot, pool, self._should_stop),
            "right": _Side(ballot.right_id, ballot, pool, self._should_stop),
        }
        while not self._should_stop():
            failed = [name for name, side in sides.items() if side.has_failed]
            for name in failed:
                stand_in = self._seat_stand_in(name, sides[name])
                if not stand_in:
                    return False
                sides[name] = _Side(stand_in.pk, ballot, pool, self._should_stop)
            left, right = sides.values()
            if left.has_answered and right.has_answered:
                if time.monotonic() >= pacer.release_at(left.text, right.text):
                    return True
            else:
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

    def _within_budget(self) -> bool:
        try:
            check_budget(self.prompt.study)
        except OverBudget:
            return False
        return True

    @transaction.atomic
    def _seat_stand_in(self, name: str, failed: _Side) -> Answer | None:
        """Give a side to another contestant, if the voter has seen no full turn of this one."""
        self.failed.append(failed.contestant_id)
        if self.ballot.turns or self.ballot.kind != Ballot.Kind.OWN_TASK or len(self.failed) > MAX_STAND_INS:
            return None
        candidates = [pk for pk in unseen_contestants(self.prompt) if pk not in self.failed]
        if not candidates or not self._within_budget():
            return None
        if not self.row.update(left_draft="", right_draft=""):
            return None
        self.drafts = ("", "")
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
