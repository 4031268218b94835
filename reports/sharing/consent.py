"""Where a person opts in to sharing their report, or out again."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import Request
from jobs.refusals import Refusal
from voting import consent

ANSWERS = {"yes": True, "no": False}


@require_POST
def choose_sharing(request: Request, slug: str) -> HttpResponse:
    study = consent.get_study_to_choose(request.user, slug)
    is_shared = ANSWERS.get(request.POST.get("shares_report", ""))
    if is_shared is None:
        return HttpResponse("shares_report must be yes or no.", status=400, content_type="text/plain; charset=utf-8")
    try:
        consent.choose_sharing(request.user, study, is_shared=is_shared)
    except Refusal as refusal:
        if not request.htmx:  # Otherwise the line that is sent back says what holds now.
            messages.warning(request, str(refusal))
    if request.htmx:
        return render(request, "voting/privacy/who_sees.html", {"study": study})
    is_from_result = request.POST.get("back") == "result"
    return redirect("my_ranking" if is_from_result else "study", slug)
