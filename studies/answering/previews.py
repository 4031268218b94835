"""What the pages for generating answers and for judging share: a run's cost against the cap, and its progress."""

from dataclasses import dataclass

from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from accounts.access import Request
from accounts.repeats import done_while
from jobs.models import Job
from studies.live.budget import as_of_now, spent
from studies.models import Study


@dataclass(frozen=True)
class Spending:
    """In US dollars."""

    spent: float
    cap: float | None
    estimate: float  # Of the run that is offered, as far as prices are known.

    @property
    def is_at_cap(self) -> bool:
        return self.cap is not None and self.spent >= self.cap

    @property
    def would_stop_early(self) -> bool:
        return self.cap is not None and self.spent < self.cap < self.spent + self.estimate


def preview_spending(study: Study, estimate: float | None) -> Spending:
    return Spending(spent(study), study.spend_cap, estimate or 0)


def obstacles_of(job: Job | None, study: Study) -> str:
    return as_of_now(job.message, study) if job else ""


def done_while_running(request: Request, job: Job) -> None:
    """A second click on Start is no error. Once the run has ended, it asks only for what is still missing."""
    done_while(request, Job, pk=job.pk, finished_at=None)


def show_progress(request: Request, job: Job | None, *, unit: str) -> HttpResponse:
    """For the progress bar's poll. Once the run has ended, the whole page is drawn again."""
    if not (job and job.is_active):
        return HttpResponseClientRefresh()
    context = {"job": job, "progress_url": request.path, "unit": unit}
    return render(request, "studies/answering/run_progress.html", context)
