"""An admin's pages for the servers that all studies share."""

from dataclasses import replace

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from accounts.access import Request, admin_only
from studies.live.connections import Findings, try_connection
from studies.live.endpoints import remove_endpoint, same_address, save_endpoint
from studies.live.forms import EndpointForm
from studies.models import Endpoint, LiveModel
from studies.views.swapping import leave_for


@admin_only
def list_endpoints(request: Request) -> HttpResponse:
    return render(request, "studies/live/endpoints.html", {"endpoints": Endpoint.objects.all()})


@admin_only
@sensitive_post_parameters()
def edit_endpoint(request: Request, pk: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, pk=pk)
    form = EndpointForm(request.POST or None, by=request.user, endpoint=endpoint)
    findings = None
    if form.is_valid():
        try:
            if "test" not in request.POST:
                added = save_endpoint(form.endpoint(), by=request.user)
                versions = ", ".join(map(str, added))
                messages.success(request, f"Saved. New versions: {versions}." if versions else "Saved.")
                return leave_for(request, "endpoints")
            findings = _test(form)
        except ValidationError as error:
            form.add_error(None, error)
    models = endpoint.contestants.shared().select_related("study").order_by("study", "position")
    context = {
        "endpoint": endpoint,
        "form": form,
        "findings": findings,
        "models": models,
        "judges": endpoint.judges.select_related("study", "voter"),
        "serves_tests": endpoint.contestants.exclude(owner=None).exists(),
    }
    return render(request, "studies/live/edit_endpoint.html", context)


def _test(form: EndpointForm) -> Findings:
    """Through one of its models if it has any: some servers list theirs without looking at the key."""
    edited = form.endpoint()
    contestant = form.saved.contestants.in_play().first()
    model = replace(contestant.live_model, endpoint=edited) if contestant else LiveModel(edited)
    if not same_address(form.saved, edited):
        model = replace(model, encrypted_headers="")
    return try_connection(model, by=form.by)


@admin_only
@require_POST
def delete_endpoint(request: Request, pk: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, pk=pk)
    try:
        remove_endpoint(endpoint, by=request.user)
    except ValidationError as error:
        messages.error(request, error.message)
    else:
        messages.success(request, f"Removed {endpoint}.")
    return redirect("endpoints")
