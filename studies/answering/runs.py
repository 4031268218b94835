"""Starting and stopping the job that answers a study's prompt set."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet

from jobs.models import Job
from jobs.queueing import cancel, enqueue, latest_job
from jobs.refusals import Refusal
from studies.answering.planning import FAILURES, answerable_prompts
from studies.jobs import GENERATE
from studies.live.budget import check_budget
from studies.models import Answer, Study


def latest_run(study: Study) -> Job | None:
    return latest_job(GENERATE, study.pk)


@transaction.atomic
def start_run(
    study: Study,
    *,
    missing: bool = True,
    retry: Collection[str] = (),
    prompt_ids: Collection[int] | None = None,
    contestant_ids: Collection[int] | None = None,
) -> Job:
    """Takes the choices of `plan_answers`. Raises Refusal at the spend cap, or if the study has a run already."""
    job = latest_run(study)
    if job and job.is_active:
        raise Refusal("Answers are already being generated for this study.")
    check_budget(study)
    lists = {"retry": retry, "prompt_ids": prompt_ids, "contestant_ids": contestant_ids}
    choices: dict = {name: list(values) for name, values in lists.items() if values is not None}
    return enqueue(GENERATE, study.pk, study_id=study.pk, missing=missing, **choices)


def cancel_run(study: Study) -> None:
    cancel(GENERATE, study.pk)


def failed_answers(study: Study) -> QuerySet[Answer]:
    """Those that "Retry failures" would ask for again."""
    return Answer.objects.filter(
        prompt__in=answerable_prompts(study), contestant__in=study.contestants.live(), status__in=FAILURES, batch=None
    )
