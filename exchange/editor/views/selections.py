"""Tagging, retiring and erasing the prompts that a form selects: one, the ticked ones, or all that match a search."""

import re

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import Request
from exchange.editor.erasing import among_shared, erase_prompts, foresee_erasure
from exchange.editor.listing import Listing
from exchange.editor.retiring import set_retired
from exchange.editor.searching import Search, find_prompts
from exchange.editor.tagging import tag_prompts
from exchange.editor.traces import waiting_uploads
from exchange.importing.storing.bundles import counted
from studies.access import get_study_to_manage
from studies.models import Study

NONE_SELECTED = "Tick some prompts first."
GONE = "Nothing changed, since what you selected is no longer there."
SHOWN_BEFORE_ERASING = 20
LIST_FIELDS = ("q", "topic", "state", "lacking", "page")


@require_POST
def tag(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    ids = _selected(study, request.POST)
    if not ids:
        return _refuse_nothing(request, study)
    try:
        topic = tag_prompts(study, ids, request.POST.get("new_topic", ""))
    except ValidationError as problem:
        return _refuse(request, study, problem.messages[0])
    if topic:
        messages.success(request, f"Gave {_count(len(ids))} the topic “{topic}”.")
    else:
        messages.success(request, f"Took the topic off {_count(len(ids))}.")
    return _go_back(request, study)


@require_POST
def retire(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    ids = _selected(study, request.POST)
    if not ids:
        return _refuse_nothing(request, study)
    retired = request.POST.get("retired") == "yes"
    count = set_retired(study, ids, retired, by=request.user)
    if count and retired:
        messages.success(request, f"Retired {_count(count)}. All answers and votes stay.")
    elif count:
        messages.success(request, f"Brought back {_count(count)}.")
    elif retired:
        messages.info(request, "Nothing changed, since none of those was in use.")
    else:
        messages.info(request, "Nothing changed. Only the newest version of a retired prompt can be brought back.")
    if "from_its_page" in request.POST:
        return redirect("read_prompt", slug, ids[0])
    return _go_back(request, study)


def erase(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    ids = _selected(study, request.POST or request.GET)
    if "confirmed" in request.POST:
        count = erase_prompts(study, ids, with_versions="with_versions" in request.POST, by=request.user)
        if count:
            messages.success(request, f"Erased {_count(count)}. All votes still count.")
        else:
            messages.info(request, "Those prompts had been erased already.")
        return redirect("browse_prompts", slug)  # Not to the search, whose words may be the confidential ones.
    if not ids:
        return _refuse_nothing(request, study)
    shown = Listing(study, ids)[:SHOWN_BEFORE_ERASING]
    context = {
        "study": study,
        "ids": ids,  # The page names them, so that nothing that matches later is erased unseen.
        "shown": shown,
        "unshown": len(ids) - len(shown),
        "reach": foresee_erasure(study, ids),
        "has_waiting_uploads": waiting_uploads(study).exists(),
        "back": _list_address(request, study),
    }
    return render(request, "exchange/editor/erase.html", context)


def _selected(study: Study, fields: QueryDict) -> list[int]:
    if "all" in fields and "confirmed" not in fields:
        return list(find_prompts(study, Search.from_fields(fields)))
    numbers = re.findall(r"\b[0-9]{1,18}\b", " ".join(fields.getlist("ids")))
    return among_shared(study, [int(number) for number in numbers])


def _count(prompts: int) -> str:
    return counted({"prompts": prompts})


def _refuse_nothing(request: Request, study: Study) -> HttpResponse:
    fields = request.POST or request.GET
    return _refuse(request, study, GONE if "ids" in fields or "all" in fields else NONE_SELECTED)


def _refuse(request: Request, study: Study, reason: str) -> HttpResponse:
    messages.warning(request, reason)
    return _go_back(request, study)


def _go_back(request: Request, study: Study) -> HttpResponse:
    return redirect(_list_address(request, study))


def _list_address(request: Request, study: Study) -> str:
    query = {name: request.POST[name] for name in LIST_FIELDS if request.POST.get(name)}
    return reverse("browse_prompts", args=[study.slug], query=query)
