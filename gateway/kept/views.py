"""Daily work: the switch, the kept requests, and what their author can do with each."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.access import Request
from gateway.kept.comparing import compare, obstacle_to_comparing
from gateway.kept.forgetting import delete_requests, set_keeping, start_keeping
from gateway.kept.keeping import MOST_KEPT
from gateway.kept.listing import listed_requests
from gateway.kept.models import KeptRequest, days_kept
from gateway.preferences import preferences_of
from jobs.refusals import Refusal
from studies.access import get_study_to_vote
from voting.tasks.views.composing import REFUSALS, composer_context, reason_for
from voting.voters import voter_for


@never_cache
@require_safe
def kept_requests(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_vote(request.user, slug)
    context = composer_context(study) | {
        "study": study,
        "has_plan": study.adoptions.exists(),
        "is_on": preferences_of(request.user.pk, study.pk).keeps_requests,
        "requests": listed_requests(request.user, study),
        "obstacle": obstacle_to_comparing(voter_for(request.user, study)),
        "days": days_kept(),
        "most": MOST_KEPT,
    }
    return render(request, "gateway/kept/page.html", context)


@require_POST
def switch(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_vote(request.user, slug)
    wish = request.POST.get("keep")
    if wish == "off":
        set_keeping(request.user.pk, study.pk, is_on=False)
        messages.success(request, "Your requests are no longer kept, and those that were are deleted.")
    elif wish != "on":
        return HttpResponseBadRequest("The field keep must be on or off.", content_type="text/plain")
    else:
        try:
            start_keeping(request.user.pk, study)
            messages.success(request, "Your requests are kept from now on.")
        except Refusal as refusal:
            messages.warning(request, str(refusal))
    return redirect("kept_requests", slug)


@require_POST
def compare_request(request: Request, slug: str, request_id: UUID) -> HttpResponse:
    voter = voter_for(request.user, get_study_to_vote(request.user, slug))
    try:
        return redirect("ballot", compare(voter, request_id))
    except REFUSALS as refusal:
        messages.warning(request, reason_for(refusal))
        return redirect("kept_requests", slug)


@require_POST
def delete_one(request: Request, slug: str, request_id: UUID) -> HttpResponse:
    study = get_study_to_vote(request.user, slug)
    kept = KeptRequest.objects.filter(pk=request_id, person=request.user, study=study)
    delete_requests(kept.filter(ballot=None))
    if ballot_id := kept.values_list("ballot", flat=True).first():  # In another tab.
        messages.warning(request, "That request has become a task of your own meanwhile. You can delete it here.")
        return redirect("ballot", ballot_id)
    messages.success(request, "That request is deleted.")
    return redirect("kept_requests", slug)


@require_POST
def delete_all(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_vote(request.user, slug)
    delete_requests(KeptRequest.objects.filter(person=request.user, study=study))
    messages.success(request, "All your kept requests in this study are deleted.")
    return redirect("kept_requests", slug)
