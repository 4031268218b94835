"""Typing prompts, and correcting one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from accounts.access import Request
from accounts.repeats import done_while
from exchange.editor.adding import Duplicate, add_prompt, add_texts, mark_new
from exchange.editor.advice import warning_about_pictures
from exchange.editor.editing import Draft, Overtaken, edit_prompt, needs_new_version
from exchange.editor.forms import ROLES, ManyPromptsForm, PromptForm
from exchange.editor.splitting import doubt_about
from exchange.editor.versions import newest_version
from exchange.readers.problems import ReadError
from jobs.refusals import Refusal
from studies.access import get_study_to_manage
from studies.files.receiving import PickedFiles
from studies.models import Attachment, Prompt, Study

OVERTAKEN = "This prompt has been edited since you opened it, so nothing was saved. Save again to replace that edit."
ERASED = "This prompt has been erased since you opened it, so nothing was saved."
NEW_VERSION = "Saved as a new version. The earlier one is retired, and keeps its answers and votes."


def add(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    if request.method != "POST":
        return _show(request, study, PromptForm(), [])
    form = PromptForm.sent(request.POST, by=request.user)
    picked = PickedFiles(request, study)
    if "add_row" in request.POST:
        return _show(request, study, form, picked.files)
    try:
        content = form.content(picked.checked())
        prompt = add_prompt(study, content, topic=form.topic, reference=form.reference, by=request.user)
    except (ValidationError, Refusal) as problem:
        return _show(request, study, form, picked.files, **_explain(problem))
    done_while(request, Prompt, binds_scripts=True, pk=prompt.pk, erased_at=None)
    _confirm(request, f"Added as prompt {prompt.pk}.")
    return redirect("add_prompt", slug) if "another" in request.POST else redirect("read_prompt", slug, prompt.pk)


def edit(request: Request, slug: str, pk: int) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    prompt = newest_version(get_object_or_404(study.prompts.filter(is_private=False), pk=pk))
    if request.method == "POST":
        return _save(request, study, prompt)
    if prompt.erased_at:
        return redirect("read_prompt", slug, pk)
    if prompt.pk != pk:
        return redirect("edit_prompt", slug, prompt.pk)
    return _show(request, study, PromptForm.showing(Draft.of(prompt)), prompt.files_of(1), prompt=prompt)


def _save(request: Request, study: Study, prompt: Prompt) -> HttpResponse:
    form = PromptForm.sent(request.POST, by=request.user)
    picked = PickedFiles(request, study)
    if prompt.erased_at:
        return _show(request, study, form, picked.files, prompt=prompt, problem=ERASED)
    if "add_row" in request.POST:
        return _show(request, study, form, picked.files, prompt=prompt)

    def change(before: Draft) -> Draft:
        content = before.content if prompt.author_id else form.content(picked.checked())
        return replace(before, content=content, topic=form.topic, reference=form.reference)

    try:
        saved = edit_prompt(study, prompt.pk, change, seen=form.seen, by=request.user)
    except Overtaken as overtaken:
        form.seen = Draft.of(overtaken.newest).stamp
        return _show(request, study, form, picked.files, prompt=prompt, problem=OVERTAKEN, other=overtaken.newest)
    except (ValidationError, Refusal) as problem:
        return _show(request, study, form, picked.files, prompt=prompt, **_explain(problem))
    _confirm(request, "Saved." if saved == prompt else NEW_VERSION)
    return redirect("read_prompt", study.slug, saved.pk)


def _confirm(request: Request, text: str, *, level: int = messages.SUCCESS) -> None:
    """The tag tells the next page which form's draft is done with."""
    messages.add_message(request, level, text, extra_tags=request.path)


def _explain(problem: ValidationError | Refusal) -> dict[str, Any]:
    if isinstance(problem, ValidationError):
        return {"problem": " ".join(problem.messages)}
    return {"problem": str(problem), "other": problem.twin if isinstance(problem, Duplicate) else None}


def _show(
    request: Request,
    study: Study,
    form: PromptForm,
    files: Sequence[Attachment],
    *,
    prompt: Prompt | None = None,
    problem: str = "",
    other: Prompt | None = None,
) -> HttpResponse:
    """`other` is the prompt that the problem is about."""
    if added_row := request.POST.get("add_row"):
        form.add_row(added_row)
    context = {
        "study": study,
        "prompt": prompt,
        "form": form,
        "files": files,
        "roles": ROLES,
        "added_row": added_row,
        "problem": problem,
        "other": other,
        "makes_version": prompt and needs_new_version(prompt),
        "no_pictures": warning_about_pictures(study),
    }
    return render(request, "exchange/editor/edit.html", context)


def add_many(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    form = ManyPromptsForm(request.POST or None)
    context: dict[str, Any] = {"study": study, "form": form}
    if form.is_valid():
        given = form.cleaned_data
        if request.POST.get("previewed") == form.stamp:
            try:
                return _store_many(request, study, given["texts"], given["topic"])
            except ReadError as refusal:
                form.add_error("text", str(refusal))
                return render(request, "exchange/editor/add_many.html", context)
        marks = mark_new(study, given["texts"])
        context["rows"] = list(zip(given["texts"], marks, strict=True))
        context["new"] = sum(marks)
        context["doubt"] = doubt_about(given["text"], given["separator"])
        context["has_changed"] = "previewed" in request.POST
    return render(request, "exchange/editor/add_many.html", context)


def _store_many(request: Request, study: Study, texts: list[str], topic: str) -> HttpResponse:
    added = add_texts(study, texts, topic=topic, by=request.user)
    if added:
        done_while(request, Prompt, pk=added[0].pk, erased_at=None)
        _confirm(request, f"Added {len(added):,} prompt{pluralize(len(added))}.")
    if known := len(texts) - len(added):
        _confirm(request, f"Left out {known:,} that the study has already.", level=messages.INFO)
    return redirect("browse_prompts", study.slug)
