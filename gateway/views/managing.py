"""The admins' pages: the address, limits, this month's use, and tokens for shared chat servers."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.access import Request, admin_only
from accounts.models import ApiToken
from accounts.views.tokens import issue_from_page, revoke_from_page
from gateway.address import base_url
from gateway.allowances import Allowance
from gateway.clients import Snippet, server_snippets
from gateway.limits import (
    LimitsForm,
    PersonLimitsForm,
    everyones_allowance,
    find_person,
    limits_set_for,
    own_limits,
    set_limits,
)
from gateway.usage import Use, use_by_model, use_by_person
from plans.models import Adoption
from studies.models import Study

PEOPLE_ON_A_PAGE = 50
URL_PLACEHOLDER = "GATEWAY_ADDRESS/v1"


class ServiceTokenForm(forms.Form):
    name = forms.CharField(label="Which server is it for?", max_length=80, help_text="Such as: Open WebUI")


@admin_only
def overview(request: Request) -> HttpResponse:
    by_model = use_by_model()
    everyones = everyones_allowance()
    context = {
        "url": base_url(),
        "is_address_set": bool(settings.GATEWAY_URL),
        "studies": _adopted_studies(),
        "everyones": everyones,
        "own_limits": [(limits.person, everyones.under(limits)) for limits in own_limits()],
        "total": sum((use for _, use in by_model), Use()),
        "by_model": by_model,
        "page": Paginator(use_by_person(), PEOPLE_ON_A_PAGE).get_page(request.GET.get("page")),
        "tokens": _service_tokens().filter(revoked_at=None).order_by("-pk"),
        "snippets": _snippets(),
    }
    return render(request, "gateway/overview.html", context)


@admin_only
def everyones_limits(request: Request) -> HttpResponse:
    form = LimitsForm(request.POST if request.method == "POST" else None, initial=limits_set_for(None))
    if form.is_valid():
        set_limits(None, form.values, by=request.user)
        messages.success(request, "Everyone’s limits are saved.")
        return redirect("gateway")
    form.show_usual(Allowance())
    return render(request, "gateway/limits.html", {"form": form, "is_for_everyone": True})


@admin_only
def persons_limits(request: Request) -> HttpResponse:
    chosen = find_person(request.GET.get("email", ""))
    initial = {"email": chosen.email, **limits_set_for(chosen)} if chosen else {}
    form = PersonLimitsForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        set_limits(form.person, form.values, by=request.user)
        messages.success(request, f"The limits of {form.person} are saved.")
        return redirect("gateway")
    form.show_usual(everyones_allowance())
    return render(request, "gateway/limits.html", {"form": form})


@never_cache
@admin_only
def new_service_token(request: Request) -> HttpResponse:
    form = ServiceTokenForm(request.POST if request.method == "POST" else None)
    secret = ""
    if form.is_valid():
        try:
            secret = issue_from_page(request, name=form.cleaned_data["name"], scope=ApiToken.Scope.SERVICE)
        except ValidationError as refusal:
            form.add_error(None, refusal)
    context = {"form": form, "secret": secret, "snippets": _snippets(secret)}
    return render(request, "gateway/service_token.html", context)


@require_POST
@admin_only
def revoke_service_token(request: Request, pk: int) -> HttpResponse:
    revoke_from_page(request, get_object_or_404(_service_tokens(), pk=pk))
    return redirect("gateway")


def _service_tokens() -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(scope=ApiToken.Scope.SERVICE).select_related("person")


def _adopted_studies() -> QuerySet[Study]:
    return Study.objects.filter(pk__in=Adoption.objects.values("study")).order_by("slug")


def _snippets(secret: str = "") -> list[Snippet]:
    slugs = list(_adopted_studies().values_list("slug", flat=True))
    return server_snippets(base_url() or URL_PLACEHOLDER, slugs, secret)
