"""Running one job from claim to finish."""

import logging
from typing import Any

from django.db import InterfaceError, OperationalError
from django.utils import timezone
from django.utils.module_loading import import_string

from jobs import broker
from jobs.leases import Run, claim, lease_renewer
from jobs.models import Job
from jobs.refusals import Refusal
from jobs.registry import kinds

logger = logging.getLogger(__name__)


class JobError(Refusal):
    """Ends a job as failed, with a message that people may read."""


def run_job(job_id: int) -> None:
    run = claim(job_id)
    if not run:
        return
    job = run.job
    try:
        with lease_renewer.holding(run):
            result = import_string(kinds[job.kind].handler)(run, **job.arguments)
    except (InterfaceError, OperationalError) as error:
        # Not the job's fault. Its lease lapses, and it runs again.
        logger.warning("Job %s lost the database (%s).", job.pk, type(error).__name__)
    except Refusal as error:
        _finish(run, Job.State.FAILED, message=str(error))
    except Exception as error:
        logger.exception("Job %s (%s) failed.", job.pk, job.kind)
        _finish(run, Job.State.FAILED, message=f"An unexpected {type(error).__name__}. The worker's log has details.")
    else:
        _finish(run, Job.State.CANCELLED if run.should_stop() else Job.State.DONE, result=result)


def _finish(run: Run, state: str, **fields: Any) -> None:
    now = timezone.now()
    run.row.update(state=state, finished_at=now, **fields)
    if successor := Job.objects.filter(key=run.job.key, state=Job.State.QUEUED, run_after__lte=now).first():
        broker.send(successor)
