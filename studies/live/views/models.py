"""Adding and editing a model behind an OpenAI-compatible URL."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.debug import sensitive_post_parameters

from accounts.access import Request
from providers.presets import PRESETS
from studies.access import get_study_to_manage
from studies.live import health
from studies.live.connections import Findings, try_connection
from studies.live.endpoints import add_model_at, keep_endpoint
from studies.live.forms import LiveModelForm
from studies.live.versions import edit_live_model, has_answers, next_name
from studies.models import Contestant, Study
from studies.views.swapping import leave_for


@sensitive_post_parameters()
def add_model(request: Request, slug: str) -> HttpResponse:
    return _form_page(request, get_study_to_manage(request.user, slug), None, "studies/live/add_model.html", {})


@sensitive_post_parameters()
def edit_model(request: Request, slug: str, pk: int) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    contestant = get_object_or_404(study.contestants.shared().exclude(endpoint=None), pk=pk)
    context = {
        "contestant": contestant,
        "next_name": next_name(contestant) if has_answers(contestant) else "",
        "health": health.health_by_contestant(study).get(pk),
        "served_models": health.served_models(contestant),
        "faults": health.recent_faults(contestant),
    }
    return _form_page(request, study, contestant, "studies/live/edit_model.html", context)


def _form_page(
    request: Request, study: Study, contestant: Contestant | None, template: str, context: dict[str, Any]
) -> HttpResponse:
    form = LiveModelForm(request.POST.copy() or None, by=request.user, contestant=contestant)
    findings = None
    if form.is_valid():
        try:
            if "test" not in request.POST:
                messages.success(request, _save(study, form))
                return leave_for(request, "setup", study.slug)
            findings = _test(form)
        except ValidationError as error:
            form.add_error(None, error)
    presets = {name: asdict(preset) for name, preset in PRESETS.items()}
    return render(request, template, context | {"study": study, "form": form, "findings": findings, "presets": presets})


def _test(form: LiveModelForm) -> Findings:
    endpoint = form.endpoint()
    findings = try_connection(Contestant(endpoint=endpoint, **form.model_fields(endpoint)), by=form.by)
    if findings.unopened_reasoning:
        form.data["unopened_reasoning"] = "on"  # type: ignore[index]
    return findings


@transaction.atomic
def _save(study: Study, form: LiveModelForm) -> str:
    given, before, endpoint = form.cleaned_data, form.contestant, form.endpoint()
    if not given["model_id"]:
        raise ValidationError("Choose a model first. Test the connection to see the list, or type its id.")
    if not endpoint.pk:
        endpoint = keep_endpoint(endpoint, by=form.by)
    name, fields = given["name"] or given["model_id"], form.model_fields(endpoint)
    if not before:
        del fields["encrypted_headers"]
        return f"Added {add_model_at(endpoint, study, name, by=form.by, headers=given['headers'], **fields)}."
    after = edit_live_model(before, name, by=form.by, keep_both=given["keep_both"], endpoint=endpoint, **fields)
    if after.pk == before.pk:
        return f"Saved {after}."
    return f"Added {after} as a new version. {before} {'is retired, and ' if before.retired_at else ''}keeps its votes."
