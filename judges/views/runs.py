"""A judge's own page: the preview of a run, its progress and its buttons."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from accounts.access import Request
from jobs.models import Job
from jobs.refusals import Refusal
from judges.forms import ScopeForm
from judges.judging import runs
from judges.judging.planning import plan_verdicts
from judges.models import Judge
from judges.trust import habits
from judges.views.editing import get_judge
from studies.answering.previews import done_while_running, obstacles_of, preview_spending, show_progress


def run_judge(request: Request, slug: str, pk: int) -> HttpResponse:
    judge = get_judge(request, slug, pk)
    if request.method == "POST":
        form = ScopeForm(request.POST, study=judge.study)
        try:
            started = runs.start_run(judge, form.scope(), retry="retry" in request.POST)
            done_while_running(request, started)
        except ValidationError as error:
            messages.error(request, error.message)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            return redirect("run_judge", slug, pk)
        refused = {name: values for name, values in request.POST.lists() if name in form.fields}
        return redirect(reverse("run_judge", args=[slug, pk], query=refused))
    job = runs.latest_run(judge)
    context = {
        "study": judge.study,
        "judge": judge,
        "job": job,
        "obstacles": obstacles_of(job, judge.study),
        "verdicts": judge.voter.votes.count(),
        "ties": judge.voter.votes.filter(choice="tie").count(),
        "position_warning": runs.position_warning(judge),
        "own_models": habits.own_models(judge.voter),
    }
    if not (job and job.is_active):
        choices = request.GET or _last_choices(judge, job)
        context |= _preview(judge, ScopeForm(choices, study=judge.study))
    return render(request, "judges/run.html", context)


def _last_choices(judge: Judge, job: Job | None) -> dict[str, Any]:
    """So that Resume and Retry cover what the last run did."""
    if not job:
        return {}
    scope = job.arguments["scope"]
    in_play = set(judge.study.contestants.in_play().values_list("pk", flat=True))
    return {
        "baseline": scope["baseline_id"] if scope["baseline_id"] in in_play else None,
        "models": [pk for pk in scope["contestant_ids"] if pk in in_play],
        "prompts": scope["prompts"],
    }


def _preview(judge: Judge, form: ScopeForm) -> dict[str, Any]:
    try:
        plan = plan_verdicts(judge, form.scope())
        again = plan_verdicts(judge, form.scope(), retry=True) if plan.blocked and judge.endpoint else None
    except ValidationError as error:
        return {"form": form, "problem": error.message}
    return {
        "form": form,
        "plan": plan,
        "again": again,
        "errors": runs.common_errors(judge),
        "spending": preview_spending(judge.study, plan.cost) if judge.endpoint else None,
    }


@require_GET
def progress(request: Request, slug: str, pk: int) -> HttpResponse:
    judge = get_judge(request, slug, pk)
    return show_progress(request, runs.latest_run(judge), unit="call")


@require_POST
def cancel(request: Request, slug: str, pk: int) -> HttpResponse:
    runs.cancel_run(get_judge(request, slug, pk))
    return redirect("run_judge", slug, pk)
