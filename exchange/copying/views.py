"""The pages that copy prompts, and a study."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import Request
from accounts.repeats import done_while
from exchange.copying.duplicating import duplicate_study
from exchange.copying.forms import CopyPromptsForm, DuplicateForm
from exchange.copying.prompts import copy_prompts
from exchange.importing.storing.bundles import counted
from jobs.refusals import Refusal
from studies.access import get_study_to_manage
from studies.models import Batch, Study


def copy_from_study(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    form = CopyPromptsForm(request.POST or None, target=study)
    if not form.is_valid():
        return render(request, "exchange/copying/prompts.html", {"study": study, "form": form})
    try:
        copied = copy_prompts(form.cleaned_data["source"], study, by=request.user)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("browse_prompts", slug)
    if copied.batch:
        done_while(request, Batch, pk=copied.batch.pk)
        messages.success(request, f"Copied {counted(copied.batch.added)}.")
    if copied.known:
        messages.info(request, f"Left out {copied.known:,} that the study has already.")
    if copied.erased:
        messages.info(request, f"Left out {copied.erased:,} with the id of a prompt that was erased here.")
    return redirect("browse_prompts", slug)


def duplicate(request: Request, slug: str) -> HttpResponse:
    source = get_study_to_manage(request.user, slug)
    form = DuplicateForm(request.POST or None, initial={"name": f"{source.name[:193]} (copy)", "with_answers": True})
    if form.is_valid():
        try:
            study = duplicate_study(source, **form.cleaned_data, by=request.user)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            done_while(request, Study, binds_scripts=True, pk=study.pk)
            messages.success(request, "This is the copy. It is a draft, which only admins see until you open it.")
            return redirect("setup", study.slug)
    if source.is_open:
        del form.fields["with_answers"]
    return render(request, "exchange/copying/duplicate.html", {"study": source, "form": form})
