"""Adding and editing a model behind an OpenAI-compatible URL."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.debug import sensitive_post_parameters

from accounts.access import Request
from accounts.repeats import done_while
from providers.presets import PRESETS
from studies.access import get_study_to_manage
from studies.live import health
from studies.live.connections import Findings, try_connection
from studies.live.endpoints import add_model_at, keep_endpoint
from studies.live.forms import LiveModelForm
from studies.live.versions import edit_live_model, has_answers, newest_version, next_name, version_made_since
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
    posted = request.POST.copy() or None
    if contestant:
        form = LiveModelForm(posted, by=request.user, saved=contestant.live_model, name=contestant.name)
        form.initial["newest_seen"] = newest_version(contestant)
    else:
        form = LiveModelForm(posted, by=request.user)
    findings = None
    if form.is_valid():
        newest_seen = form.cleaned_data["newest_seen"]
        if contestant and newest_seen and (made := version_made_since(contestant, newest_seen)):
            form.secret_holders.insert(0, made.live_model)
        try:
            if "test" not in request.POST:
                messages.success(request, _save(request, study, form, contestant))
                return leave_for(request, "challenge" if _is_for_challenge(request) else "setup", study.slug)
            findings = _test(form)
        except ValidationError as error:
            form.add_error(None, error)
    presets = {name: asdict(preset) for name, preset in PRESETS.items()}
    context = context | {"study": study, "form": form, "findings": findings, "presets": presets}
    return render(request, template, context)


def _is_for_challenge(request: Request) -> bool:
    """Whether the admin came from the page that starts one."""
    return request.GET.get("then") == "challenge"


def _test(form: LiveModelForm) -> Findings:
    findings = try_connection(form.live_model(), by=form.by)
    if findings.unopened_reasoning:
        form.data["unopened_reasoning"] = "on"  # type: ignore[index]
    return findings


@transaction.atomic
def _save(request: Request, study: Study, form: LiveModelForm, before: Contestant | None) -> str:
    given = form.cleaned_data
    endpoint = form.endpoint()
    if not given["model_id"]:
        raise ValidationError("Choose a model first. Test the connection to see the list, or type its id.")
    if not endpoint.pk:
        endpoint = keep_endpoint(endpoint, by=form.by)
    name = given["name"] or given["model_id"]
    fields = form.model_fields(endpoint)
    if not before:
        del fields["encrypted_headers"]
        added = add_model_at(endpoint, study, name, by=form.by, headers=given["headers"], **fields)
        done_while(request, Contestant, pk=added.pk)
        if _is_for_challenge(request) or not study.votes.ranked().exists():
            return f"Added {added}."
        link = reverse("challenge", args=[study.slug], query={"model": added.pk})
        return format_html('Added {}. To ask people for votes on it, <a href="{}">start a challenge</a>.', added, link)
    newest = newest_version(before)
    choices = {"keep_both": given["keep_both"], "newest_seen": given["newest_seen"]}
    successor = version_made_since(before, given["newest_seen"] or 0)
    after = edit_live_model(before, name, by=form.by, endpoint=endpoint, **choices, **fields)
    if successor and after.pk == before.pk and not study.contestants.live().filter(pk=successor.pk).exists():
        return f"Saved {after}. {successor}, which was made after you opened the form, is retired."
    if after.pk <= newest:
        return f"Saved {after}."
    if before.retired_at:
        return f"Added {after} as a new version. {before} is retired, and keeps its votes."
    return f"Added {after} as a new version. {before} keeps its votes."
