"""Choosing the judge that gives a study's rankings a head start."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import Request
from judges.forms import HeadStartForm
from studies.access import get_study_to_manage
from studies.head_start import set_head_start


def choose_head_start(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    form = HeadStartForm(request.POST or None, study=study)
    if form.is_valid():
        judge = form.cleaned_data["judge"]
        try:
            set_head_start(study, judge.pk if judge else None, by=request.user)
        except ValidationError as error:
            form.add_error("judge", error)
        else:
            if judge:
                messages.success(request, f"{judge} gives the rankings a head start.")
            else:
                messages.success(request, "The rankings rest on people’s votes alone.")
            return redirect("setup", slug)
    return render(request, "judges/head_start.html", {"study": study, "form": form})
