"""The job that gets a judge's verdicts."""

from functools import partial
from typing import Any

from django.core.exceptions import ValidationError

from jobs.leases import Run
from jobs.running import JobError
from judges.judging.asking import ask
from judges.judging.comparisons import Comparison, Question, settle
from judges.judging.planning import Scope, plan_verdicts
from judges.models import Judge
from providers.calls import Completion
from studies.answering.pool import Step, work_through
from studies.revisions import mark_changed

SETTLED_AT_ONCE = 400


def judge_study(run: Run, judge_id: int, retry: bool, scope: dict[str, Any]) -> None:
    """Plans afresh each time, so that after a crash it asks only for what is not stored."""
    judge = _current(judge_id)
    if not judge:
        return
    try:
        plan = plan_verdicts(judge, Scope(**scope), retry=retry)
    except ValidationError as error:
        raise JobError(error.message) from None
    # Uploaded scores, scores from an earlier run, or opinions that a crash kept from becoming a verdict.
    to_ask = plan.calls.keys()
    ready = [comparison for comparison in plan.open if to_ask.isdisjoint(comparison.questions(judge.kind))]
    try:
        for start in range(0, len(ready), SETTLED_AT_ONCE):
            settle(judge, ready[start : start + SETTLED_AT_ONCE])
        if endpoint := judge.endpoint:
            steps = (
                Step(endpoint, str(judge), partial(_ask_and_settle, run, judge_id, question, waiting))
                for question, waiting in plan.calls.items()
            )
            work_through(run, judge.study, steps)
    finally:
        mark_changed(judge.study_id)


def _current(judge_id: int) -> Judge | None:
    judges = Judge.objects.select_related("study", "voter", "endpoint", "profile")
    return judges.filter(pk=judge_id, study__deleted_at=None).first()


def _ask_and_settle(run: Run, judge_id: int, question: Question, waiting: list[Comparison]) -> Completion | None:
    judge = _current(judge_id)
    if not judge:
        return None
    completion = ask(judge, question, should_stop=run.should_stop)
    settle(judge, waiting)
    return completion
