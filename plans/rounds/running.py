"""A round's steps: answering, judging, voting, deciding. Each change is made with the study locked, and may repeat."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from jobs.models import Job
from jobs.queueing import cancel, cancel_job, enqueue
from jobs.refusals import Refusal
from judges.judging import runs as judging
from judges.judging.planning import plan_verdicts
from plans.rounds.asking import ask_newcomers, close_voting, newcomers, open_voting
from plans.rounds.kinds import DECIDE, MAIL_ASKS
from plans.rounds.preparing import answer_choices, count_pairs, head_start_judge, judging_scope, rivals_of
from studies.answering import runs as answering
from studies.answering.planning import plan_answers
from studies.locks import take_study
from voting.ballots.round_quotas import find_changed_quotas, set_quotas
from voting.models import Round
from voting.rounds import VOTES_A_ROUND, votes_owed

State = Round.State


def advance(round_: Round) -> None:
    """Take every step that is due. The study is locked only if one is, since that holds up its votes."""
    with suppress(Http404):  # The study has just been deleted.
        while _is_due(round_):
            with changing(round_):
                if _is_due(round_):
                    _step(round_)


def revise_quotas(round_: Round) -> None:
    """Topics, groups, prompts and answers may all change while people vote."""
    if not find_changed_quotas(round_, list(round_.matchups.all())):
        return
    with suppress(Http404), changing(round_):
        if round_.state == State.VOTING:
            set_quotas(round_, list(round_.matchups.all()))


def resume_round(round_: Round, *, skip: bool = False) -> None:
    """After a problem: try its step again or, with `skip`, go on with what there is."""
    with changing(round_):
        if not round_.problem:
            return
        if skip and not can_skip(round_):
            raise Refusal("There is too little to go on with. Try again, or cancel the round.")
        round_.problem = ""
        round_.job_id = None
        if skip:
            _finish_step(round_)
    advance(round_)


def can_skip(round_: Round) -> bool:
    return round_.is_preparing and max(count_pairs(round_).values(), default=0) >= VOTES_A_ROUND


def end_round(round_: Round, *, by: Person | None) -> None:
    """Stop asking, and reach the verdicts on the votes so far."""
    with changing(round_):
        if round_.is_preparing:
            raise Refusal("Nobody has been asked to vote yet, so this round can only be cancelled.")
        if round_.state == State.CANCELLED:
            raise Refusal("This round was cancelled.")
        if round_.state == State.VOTING:
            _end_voting(round_)
            audit.record("round ended", by=by, detail=f"{round_.challenger} in {round_.study.slug}")
    advance(round_)


def cancel_round(round_: Round, *, by: Person | None) -> None:
    """There will be no verdicts. Its answers and votes stay in the study."""
    with changing(round_):
        if round_.state == State.ENDED:
            raise Refusal("This round has already ended, and its verdicts stay.")
        if round_.state != State.CANCELLED:
            _cancel(round_)
            audit.record("round cancelled", by=by, detail=f"{round_.challenger} in {round_.study.slug}")


def stop_with_study(round_: Round) -> None:
    """Inside the transaction that closes the study."""
    _stop(round_)
    round_.save()


def awaited_job(round_: Round) -> Job | None:
    """The running job that the round waits for. It may be one that an admin had started before."""
    job = _own_job(round_)
    if job and job.is_active:  # Even if its judge no longer gives the head start.
        return job
    if round_.state == State.ANSWERING:
        job = answering.latest_run(round_.study)
    elif round_.state == State.JUDGING and (judge := head_start_judge(round_.study)):
        job = judging.latest_run(judge)
    return job if job and job.is_active else None


@contextmanager
def changing(round_: Round) -> Iterator[None]:
    """`round_` is read again under the study's lock, and saved afterwards."""
    with transaction.atomic():
        take_study(round_.study)
        try:
            round_.refresh_from_db()
        except Round.DoesNotExist:
            raise Http404("This round has just been removed, with its model.") from None
        yield
        round_.save()


def _is_due(round_: Round) -> bool:
    if round_.is_over:
        return False
    if _has_lost_challenger(round_):
        return True
    if round_.problem:
        return False
    if round_.state == State.VOTING:
        return newcomers(round_).exists() or not votes_owed(round_.study)
    return not awaited_job(round_)


def _has_lost_challenger(round_: Round) -> bool:
    """Once the voting is over, the verdicts are reached all the same."""
    return bool(round_.challenger.retired_at) and round_.state != State.DECIDING


def _step(round_: Round) -> None:
    job = _own_job(round_)
    if _has_lost_challenger(round_):
        _stop(round_)
    elif round_.state == State.VOTING:
        _go_on_voting(round_)
    elif job and job.state != Job.State.DONE:
        round_.problem = job.message or "The run was cancelled."
    elif round_.state == State.DECIDING:
        round_.job_id = enqueue(DECIDE, round_.pk, round_id=round_.pk).pk
    else:
        _prepare(round_, has_run=job is not None)


def _prepare(round_: Round, *, has_run: bool) -> None:
    try:
        job = None if has_run else _start_run(round_)
    except Refusal as refusal:
        round_.problem = str(refusal)
    except ValidationError as error:
        round_.problem = " ".join(error.messages)
    else:
        if job:
            round_.job_id = job.pk
        elif problem := _find_shortfall(round_):
            round_.problem = problem
        else:
            _finish_step(round_)


def _start_run(round_: Round) -> Job | None:
    """None if this step has nothing to do."""
    rivals = rivals_of(round_)
    if round_.state == State.ANSWERING:
        choices = answer_choices(round_.challenger_id, rivals)
        return answering.start_run(round_.study, **choices) if plan_answers(round_.study, **choices).calls else None
    judge = head_start_judge(round_.study)
    scope = judging_scope(round_.challenger_id, rivals)
    if judge and plan_verdicts(judge, scope, retry=True).open:
        return judging.start_run(judge, scope, retry=True)
    return None


def _find_shortfall(round_: Round) -> str:
    """A few failed answers are no reason to wait for an admin."""
    if round_.state != State.ANSWERING:
        return ""
    pairs = max(count_pairs(round_).values(), default=0)
    failed = answering.failed_answers(round_.study).filter(contestant=round_.challenger_id).count()
    if failed > pairs:
        return f"Most answers by {round_.challenger} failed."
    if pairs < VOTES_A_ROUND:
        return f"A round needs {VOTES_A_ROUND} prompts that both models have answered, and this one has {pairs}."
    return ""


def _finish_step(round_: Round) -> None:
    round_.job_id = None
    if round_.state == State.ANSWERING:
        round_.state = State.JUDGING
    else:
        open_voting(round_)


def _go_on_voting(round_: Round) -> None:
    set_quotas(round_, list(round_.matchups.all()))  # A change just before the last vote must not be missed.
    ask_newcomers(round_)
    if not votes_owed(round_.study):
        _end_voting(round_)


def _stop(round_: Round) -> None:
    if round_.is_preparing:
        _cancel(round_)
    elif round_.state == State.VOTING:
        _end_voting(round_)


def _end_voting(round_: Round) -> None:
    close_voting(round_)
    cancel(MAIL_ASKS, round_.pk)
    round_.state = State.DECIDING
    round_.ended_at = timezone.now()


def _cancel(round_: Round) -> None:
    if round_.state == State.VOTING:
        _end_voting(round_)
    if job := _own_job(round_):
        cancel_job(job)
    round_.state = State.CANCELLED
    round_.problem = ""
    round_.ended_at = timezone.now()


def _own_job(round_: Round) -> Job | None:
    return Job.objects.filter(pk=round_.job_id).first() if round_.job_id else None
