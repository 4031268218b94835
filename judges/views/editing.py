"""Adding, editing and removing a judge."""

from dataclasses import asdict

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from accounts.access import Request
from accounts.repeats import done_while
from judges import editing
from judges.connections import try_scoring
from judges.forms import JudgeForm
from judges.models import Judge, Profile
from providers.presets import PRESETS
from studies.access import get_study_to_manage
from studies.live.connections import Findings, try_connection
from studies.live.endpoints import keep_endpoint
from studies.models import Study
from studies.views.swapping import leave_for


def get_judge(request: Request, slug: str, pk: int) -> Judge:
    return get_object_or_404(get_study_to_manage(request.user, slug).judges, pk=pk)


@sensitive_post_parameters()
def add_judge(request: Request, slug: str, kind: str) -> HttpResponse:
    return _form_page(request, get_study_to_manage(request.user, slug), kind, None)


@sensitive_post_parameters()
def edit_judge(request: Request, slug: str, pk: int) -> HttpResponse:
    judge = get_judge(request, slug, pk)
    if judge.kind == Judge.Kind.UPLOADED:
        return redirect("run_judge", slug, pk)
    return _form_page(request, judge.study, judge.kind, judge)


def _form_page(request: Request, study: Study, kind: str, judge: Judge | None) -> HttpResponse:
    form = JudgeForm(request.POST or None, by=request.user, study=study, kind=kind, judge=judge)
    findings = None
    if form.is_valid():
        try:
            if "test" not in request.POST:
                saved = _save(study, form, judge)
                if not judge:
                    done_while(request, Judge, pk=saved.pk)
                return leave_for(request, "run_judge", study.slug, saved.pk)
            findings = _test(form)
        except ValidationError as error:
            form.add_error(None, error)
    presets = {name: asdict(preset) for name, preset in PRESETS.items()}
    context = {"study": study, "judge": judge, "form": form, "findings": findings, "presets": presets}
    return render(request, "judges/judge_form.html", context)


def _test(form: JudgeForm) -> Findings:
    model = form.live_model()
    if form.kind == Judge.Kind.REWARD:
        return try_scoring(model, form.cleaned_data["route"], by=form.by)
    return try_connection(model, by=form.by)


@transaction.atomic
def _save(study: Study, form: JudgeForm, judge: Judge | None) -> Judge:
    given = form.cleaned_data
    endpoint = form.endpoint()
    if not given["model_id"]:
        raise ValidationError("Give the model's id first.")
    if not endpoint.pk:
        endpoint = keep_endpoint(endpoint, by=form.by)
    fields = form.judge_fields(endpoint)
    name = given["name"] or _default_name(given["model_id"], given.get("profile"))
    if judge:
        return editing.edit_judge(judge, name, by=form.by, **fields)
    return editing.add_judge(study, name, form.kind, by=form.by, **fields)


def _default_name(model_id: str, profile: Profile | None) -> str:
    return f"{model_id} ({profile})"[:200] if profile else model_id


def remove_judge(request: Request, slug: str, pk: int) -> HttpResponse:
    judge = get_judge(request, slug, pk)
    if request.method != "POST":
        verdicts = judge.voter.votes.filter(batch=None).count()
        context = {"study": judge.study, "judge": judge, "verdicts": verdicts}
        return render(request, "judges/remove_judge.html", context)
    try:
        editing.remove_judge(judge, by=request.user)
    except ValidationError as error:
        messages.error(request, error.message)
        return redirect("run_judge", slug, pk)
    messages.success(request, f"Removed {judge} and its verdicts.")
    return redirect("setup", slug)
