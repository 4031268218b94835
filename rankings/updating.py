"""A results page that is behind asks, cheaply, until the jobs have caught up with the moment it was opened.

It then stops. While a whole team votes the results are always a little behind, and would redraw for ever.
"""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from accounts.access import Request
from jobs.leases import has_worker
from jobs.models import Job
from jobs.queueing import job_key
from jobs.registry import Queue
from rankings.boards import Context, Results
from rankings.jobs import ANALYSE, REFRESH
from rankings.models import Analysis
from studies.models import Study

AWAITED_JOBS = {"ranking": REFRESH, "analysis": ANALYSE}


def analysis_lags(study: Study, revision: int) -> bool:
    """Whether the slower parts of the results still lack votes up to this revision."""
    return revision > 0 and not Analysis.objects.filter(study=study, revision__gte=revision).exists()


def render_results(request: Request, study: Study, template: str, build: Callable[[Results], Context]) -> HttpResponse:
    revision = awaited_revision(request, study)
    if revision and not study.snapshots.filter(revision__gte=revision).exists():
        waiting_for = "ranking"
    elif analysis_lags(study, revision):
        waiting_for = "analysis"
    else:
        waiting_for = ""
    return render_waiting(request, study, template, lambda: build(Results(study)), waiting_for=waiting_for)


def render_waiting(
    request: Request, study: Study, template: str, build: Callable[[], Context], *, waiting_for: str
) -> HttpResponse:
    """The page, or nothing if it is asked for again while it still waits for the same thing."""
    if waiting_for and not has_worker(Queue.RANKINGS):
        waiting_for = "worker"
    elif _has_failed(study, waiting_for):
        waiting_for = "repair"
    if is_poll(request) and waiting_for == request.GET.get("waiting_for"):
        return HttpResponse(status=204)
    context = build() | {"study": study, "revision": awaited_revision(request, study), "waiting_for": waiting_for}
    # Without a ranking, each page would say in its own words that nobody has voted.
    context["has_nothing_to_show"] = waiting_for == "repair" and _lacks_first_ranking(study)
    _forget_poll(request)
    return render(request, template, context)


def _has_failed(study: Study, waiting_for: str) -> bool:
    """Whether the awaited job failed when it last ended. Another try may be under way."""
    kind = AWAITED_JOBS.get(waiting_for)
    if not kind:
        return False
    ended = Job.objects.filter(key=job_key(kind, study.pk), state__in=(Job.State.DONE, Job.State.FAILED))
    return ended.order_by("-pk").values_list("state", flat=True).first() == Job.State.FAILED


def _lacks_first_ranking(study: Study) -> bool:
    results = Results(study)
    return results.is_behind and not results.team().votes


def _forget_poll(request: Request) -> None:
    """So that the links which a page builds from its own address stay clean."""
    query: Any = request.GET.copy()
    for name in ("revision", "waiting_for"):
        query.pop(name, None)
    request.GET = query


def is_poll(request: Request) -> bool:
    return bool(request.htmx and request.GET.get("revision"))


def awaited_revision(request: Request, study: Study) -> int:
    asked = request.GET["revision"] if is_poll(request) else ""
    if asked.isdecimal() and len(asked) < 20:
        return min(int(asked), study.revision)
    return study.revision
