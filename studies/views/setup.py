"""An admin's pages for one study."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import Request, admin_only
from accounts.repeats import done_while
from studies import lifecycle
from studies.access import get_study_to_manage
from studies.answering.runs import latest_run
from studies.checklist import check_setup
from studies.contestants import set_retired
from studies.forms import StudyForm
from studies.live.budget import spent
from studies.live.health import health_by_contestant
from studies.locks import take_study
from studies.models import Study


@admin_only
def new_study(request: Request) -> HttpResponse:
    form = StudyForm(request.POST or None)
    if form.is_valid():
        study = form.store(by=request.user)
        done_while(request, Study, binds_scripts=True, pk=study.pk)
        return redirect("setup", study.slug)
    return render(request, "studies/new.html", {"form": form})


def setup(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    usable = Q(answers__usable_turns__gt=0, answers__prompt__in=study.prompts.in_play())
    contestants = study.contestants.shared().annotate(answer_count=Count("answers", filter=usable))
    contestants = contestants.select_related("endpoint").order_by("position")
    health = health_by_contestant(study)
    context = {
        "study": study,
        "models": [(contestant, health.get(contestant.pk)) for contestant in contestants],
        "has_live_model": study.contestants.live().exists(),
        "job": latest_run(study),
        "spent": spent(study),
        "has_prompts": study.prompts.shared().exists(),
        "checklist": check_setup(study),
    }
    return render(request, "studies/setup.html", context)


def edit_study(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    with transaction.atomic():
        if request.method == "POST":
            take_study(study)  # So that no vote comes between the form's checks and the saving.
        form = StudyForm(request.POST or None, instance=study)
        is_saved = form.is_valid() and form.store(by=request.user)
    if is_saved:
        if "everyone" in request.POST and not study.everyone:  # A copy would now be refused for ticking both.
            done_while(request, Study, binds_scripts=True, pk=study.pk, everyone=False)
        messages.success(request, "Saved.")
        return redirect("setup", slug)
    return render(request, "studies/edit.html", {"study": study, "form": form})


def close_study(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    if request.method != "POST":
        return render(request, "studies/close.html", {"study": study})
    lifecycle.close_study(study, by=request.user)
    messages.success(request, "The study is closed. Everyone can now see its results, and who wrote each answer.")
    return redirect("setup", slug)


@require_POST
def reopen_study(request: Request, slug: str) -> HttpResponse:
    lifecycle.reopen_study(get_study_to_manage(request.user, slug), by=request.user)
    messages.success(request, "The study is open again.")
    return redirect("setup", slug)


def delete_study(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    typed = request.POST.get("confirm", "")
    if request.method == "POST":
        try:
            if not study.is_example and typed.strip() != study.slug:
                raise ValidationError(f"Nothing was removed. Type “{study.slug}” to confirm.")
            lifecycle.delete_study(study, by=request.user)
        except ValidationError as error:
            messages.error(request, error.messages[0])
        else:
            messages.success(request, f"Removed “{study}”.")
            return redirect("home")
    return render(request, "studies/delete.html", {"study": study, "typed": typed})


@require_POST
def retire_model(request: Request, slug: str, pk: int) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    contestant = get_object_or_404(study.contestants.shared(), pk=pk)
    retired = request.POST.get("retired") == "yes"
    set_retired(contestant, retired, by=request.user)
    messages.success(request, f"{contestant} is retired. Its votes stay." if retired else f"{contestant} is back.")
    return redirect("setup", slug)
