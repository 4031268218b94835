"""Generating missing answers: the preview, the progress bar and the buttons."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.access import Request
from studies.access import get_study_to_manage
from studies.answering.planning import FAILURES, answerable_prompts, plan_answers
from studies.answering.runs import cancel_run, latest_run, start_run
from studies.live.budget import spent
from studies.live.health import recent_faults
from studies.models import Study


def generate(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    if request.method == "POST":
        retrying = "retry" in request.POST
        try:
            start_run(study, missing=not retrying, retry=FAILURES if retrying else ())
        except ValidationError as error:
            messages.error(request, error.message)
        return redirect("generate", slug)
    job = latest_run(study)
    preview = {} if job and job.is_active else _preview(study)
    return render(request, "studies/answering/generate.html", {"study": study, "job": job, **preview})


def _preview(study: Study) -> dict[str, object]:
    plan, failures = plan_answers(study), plan_answers(study, missing=False, retry=FAILURES)
    total = spent(study)
    left = float("inf") if study.spend_cap is None else study.spend_cap - total
    return {
        "has_prompts": answerable_prompts(study).exists(),
        "has_live_model": study.contestants.live().exists(),
        "can_vote": study.is_open and study.prompts.filter(is_dealable=True).exists(),
        "plan": plan,
        "failures": failures,
        "faults": [(share, recent_faults(share.contestant)[:3]) for share in failures.shares],
        "spent": total,
        "at_cap": left <= 0,
        "would_pass_cap": (plan.cost or 0) > left,
    }


@require_GET
def progress(request: Request, slug: str) -> HttpResponse:
    job = latest_run(get_study_to_manage(request.user, slug))
    if not (job and job.is_active):
        return HttpResponseClientRefresh()
    return render(
        request, "studies/answering/run_progress.html", {"job": job, "progress_url": request.path, "unit": "answer"}
    )


@require_POST
def cancel(request: Request, slug: str) -> HttpResponse:
    cancel_run(get_study_to_manage(request.user, slug))
    return redirect("generate", slug)
