"""Generating missing answers: the preview, the progress bar and the buttons."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from accounts.access import Request
from jobs.refusals import Refusal
from studies.access import get_study_to_manage
from studies.answering.estimates import counted
from studies.answering.planning import FAILURES, answerable_prompts, plan_answers
from studies.answering.previews import done_while_running, obstacles_of, preview_spending, show_progress
from studies.answering.runs import cancel_run, latest_run, start_run
from studies.live.health import recent_faults
from studies.models import Study


def generate(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    if request.method == "POST":
        retrying = "retry" in request.POST
        try:
            started = start_run(study, missing=not retrying, retry=FAILURES if retrying else ())
            done_while_running(request, started)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect("generate", slug)
    job = latest_run(study)
    preview = {} if job and job.is_active else _preview(study)
    context = {"study": study, "job": job, "obstacles": obstacles_of(job, study)}
    return render(request, "studies/answering/generate.html", context | preview)


def _preview(study: Study) -> dict[str, object]:
    plan = plan_answers(study)
    failures = plan_answers(study, missing=False, retry=FAILURES)
    return {
        "has_prompts": answerable_prompts(study).exists(),
        "has_live_model": study.contestants.live().exists(),
        "unsuited": _unsuited(study),
        "can_vote": study.is_open and study.prompts.filter(is_dealable=True).exists(),
        "plan": plan,
        "start_label": f"Generate {counted(plan.answers, 'answer')}",
        "failures": failures,
        "faults": [(share, recent_faults(share.contestant)[:3]) for share in failures.shares],
        "spending": preview_spending(study, plan.cost),
    }


def _unsuited(study: Study) -> dict[str, int] | None:
    """How many prompts have pictures, and how many live models accept them, unless all do."""
    prompts = answerable_prompts(study).filter(has_pictures=True).count()
    accepts = list(study.contestants.live().values_list("accepts_images", flat=True))
    return {"prompts": prompts, "models": sum(accepts)} if prompts and not all(accepts) else None


@require_GET
def progress(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    return show_progress(request, latest_run(study), unit="answer")


@require_POST
def cancel(request: Request, slug: str) -> HttpResponse:
    cancel_run(get_study_to_manage(request.user, slug))
    return redirect("generate", slug)
