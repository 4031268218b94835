"""Opening a draft, taking that back, and setting the deadline."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import Request
from studies import lifecycle
from studies.access import get_study_to_manage
from studies.deadlines import in_words
from studies.models import Study
from voting.turnout.forms import DeadlineForm


@require_POST
def open_study(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    try:
        lifecycle.open_draft(study, by=request.user)
    except ValidationError as error:
        messages.error(request, error.messages[0])
    else:
        messages.success(request, "The study is no longer a draft. Its people see it when they sign in.")
    return redirect("setup", slug)


@require_POST
def return_to_draft(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    try:
        lifecycle.return_to_draft(study, by=request.user)
    except ValidationError as error:
        messages.error(request, error.messages[0])
    else:
        messages.success(request, "The study is a draft again. Only admins see it.")
    return redirect("setup", slug)


def edit_deadline(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    form = DeadlineForm(request.POST or None, study=study)
    if form.is_valid():
        try:
            lifecycle.set_deadline(study, form.cleaned_data["deadline"], by=request.user)
        except ValidationError as error:
            form.add_error("deadline", error)
        else:
            messages.success(request, _outcome(study))
            return redirect("setup", slug)
    return render(request, "voting/turnout/deadline.html", {"study": study, "form": form})


def _outcome(study: Study) -> str:
    if not study.is_open:
        return "Saved. The study stays closed until you reopen it."
    if study.deadline:
        return f"The deadline is {in_words(study.deadline)}."
    return "The study has no deadline."
