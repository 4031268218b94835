"""Profiles, their dimensions and prompted variants."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Model
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import Request
from accounts.repeats import done_while
from judges import profiles
from judges.forms import DimensionForm, ProfileForm, VariantForm
from judges.models import Dimension, Profile
from studies.access import get_study_to_manage
from studies.models import Contestant


def _save_if_valid(request: Request, form: forms.Form, save: Callable[[], Model], message: str) -> bool:
    """`message` is for the admin, with a place for what `save` returns."""
    if not form.is_valid():
        return False
    try:
        saved = save()
    except ValidationError as error:
        form.add_error(None, error)
        return False
    done_while(request, type(saved), pk=saved.pk)
    messages.success(request, message.format(saved))
    return True


def list_profiles(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    form = ProfileForm(request.POST if request.method == "POST" else None, study=study)

    def save() -> Profile:
        return profiles.add_profile(study, form.names())

    if _save_if_valid(request, form, save, "The profile “{}” is ready."):
        return redirect("profiles", slug)
    own = dict(study.dimensions.values_list("name", "pk"))
    context = {
        "study": study,
        "form": form,
        "profiles": study.profiles.prefetch_related("variants__contestant", "judges__voter"),
        "dimensions": [(name, ends, own.get(name)) for name, ends in profiles.dimensions_of(study).items()],
    }
    return render(request, "judges/profiles.html", context)


def add_dimension(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    form = DimensionForm(request.POST or None)

    def save() -> Dimension:
        return profiles.add_dimension(study, form.cleaned_data["name"], form.ends())

    if _save_if_valid(request, form, save, "Added {}."):
        return redirect("profiles", slug)
    return render(request, "judges/add_dimension.html", {"study": study, "form": form})


def add_variant(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    form = VariantForm(request.POST or None, study=study, initial={"profile": request.GET.get("profile")})

    def save() -> Contestant:
        return profiles.add_variant(**form.cleaned_data, by=request.user)

    if _save_if_valid(request, form, save, "Added {}."):
        return redirect("setup", slug)
    return render(request, "judges/add_variant.html", {"study": study, "form": form})


@require_POST
def remove_profile(request: Request, slug: str, pk: int) -> HttpResponse:
    profile = get_object_or_404(get_study_to_manage(request.user, slug).profiles, pk=pk)
    return _remove(request, slug, profiles.remove_profile, profile)


@require_POST
def remove_dimension(request: Request, slug: str, pk: int) -> HttpResponse:
    dimension = get_object_or_404(get_study_to_manage(request.user, slug).dimensions, pk=pk)
    return _remove(request, slug, profiles.remove_dimension, dimension)


def _remove(request: Request, slug: str, remove: Callable[[Any], None], row: object) -> HttpResponse:
    try:
        remove(row)
        messages.success(request, f"Removed “{row}”.")
    except ValidationError as error:
        messages.error(request, error.message)
    return redirect("profiles", slug)
