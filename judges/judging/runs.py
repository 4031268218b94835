"""Starting and stopping a judge's run, and how it has fared."""

from dataclasses import asdict

from django.db import transaction
from django.db.models import Count

from jobs.models import Job
from jobs.queueing import cancel, enqueue, latest_job
from jobs.refusals import Refusal
from judges.jobs import JUDGE
from judges.judging.planning import Scope
from judges.models import Judge
from judges.trust.habits import position_counts, position_lean
from studies.live.budget import check_budget


def latest_run(judge: Judge) -> Job | None:
    return latest_job(JUDGE, judge.pk)


def is_running(judge: Judge) -> bool:
    job = latest_run(judge)
    return job is not None and job.is_active


@transaction.atomic
def start_run(judge: Judge, scope: Scope, *, retry: bool = False) -> Job:
    """Takes the choices of `plan_verdicts`. Raises Refusal at the spend cap, or if the judge has a run already."""
    if is_running(judge):
        raise Refusal(f"{judge} is already at work.")
    if judge.endpoint_id:
        check_budget(judge.study)
    return enqueue(JUDGE, judge.pk, judge_id=judge.pk, retry=retry, scope=asdict(scope))


def cancel_run(judge: Judge) -> None:
    cancel(JUDGE, judge.pk)


def common_errors(judge: Judge) -> list[tuple[str, int]]:
    failures = judge.opinions.filter(value=None).values_list("error").annotate(count=Count("pk"))
    return list(failures.order_by("-count", "error")[:3])


def position_warning(judge: Judge) -> str:
    first, second = position_counts(judge.voter) or (0, 0)
    most = max(first, second)
    picks = first + second
    if not position_lean(most / max(picks, 1), picks):
        return ""
    place = "first" if first > second else "second"
    return (
        f"This judge favours the answer shown {place}: {most:,} of its {picks:,} "
        "picks. Each pair is shown both ways round, so the habit makes ties rather than wins."
    )
