"""Where a person connects a chat tool. It names no model, so it stays open while a study hides its results."""

from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.access import Request
from accounts.models import ApiToken
from accounts.views.tokens import issue_from_page
from gateway.preferences import set_preferences
from studies.access import get_study_to_vote

SWITCH_VALUES = {"yes": True, "no": False}


@never_cache
def chat_tool(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_vote(request.user, slug)
    secret = ""
    if request.method == "POST":
        try:
            secret = issue_from_page(request, name=f"Chat tool for {slug}", scope=ApiToken.Scope.GATEWAY)
        except ValidationError as refusal:
            messages.error(request, refusal.message)
            return redirect("tokens")
    return render(request, "gateway/chat_tool.html", {"study": study, "secret": secret})


@require_POST
def switch_instructions(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_vote(request.user, slug)
    is_on = SWITCH_VALUES.get(request.POST.get("uses_instructions", ""))
    if is_on is None:
        raise BadRequest("Send uses_instructions as yes or no.")
    set_preferences(request.user.pk, study.pk, uses_instructions=is_on)
    if request.htmx:  # A new token beside the switch could not be shown again.
        return render(request, "gateway/instructions_switch.html", {"study": study})
    return redirect("chat_tool", slug)
