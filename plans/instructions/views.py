"""The page on which a person edits their instructions and tests them."""

from uuid import uuid4

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import Request
from plans.instructions.advice import Advice, advise
from plans.instructions.models import Instructions
from plans.instructions.trials import MAX_CHARACTERS, save_instructions, start_battle
from rankings.boards import Results
from studies.access import get_study_results, require_part
from voting.models import Voter
from voting.tasks.allowance import check_allowance
from voting.tasks.battles import MAX_MESSAGE_CHARACTERS
from voting.tasks.views.composing import REFUSALS, reason_for
from voting.voters import voter_for


def instructions(request: Request, slug: str) -> HttpResponse:
    voter, advice = _own(request, slug)
    action = request.POST.get("action")
    task = request.POST.get("task", "")
    if not action:
        return _page(request, voter, advice)
    try:
        if action == "reset":
            Instructions.objects.filter(voter=voter).delete()
            return redirect("instructions", slug)
        text = save_instructions(voter, request.POST.get("text", ""))
        if action == "test":
            key = request.POST.get("key", "")
            ballot = start_battle(voter, advice.live_model, text, task=task.strip(), key=key)
            return redirect("ballot", ballot.pk)
    except REFUSALS as refusal:
        typed = {"text": request.POST.get("text", ""), "task": task, "refused": reason_for(refusal)}
        voter, advice = _own(request, slug)  # The text may have been saved.
        return _page(request, voter, advice, **typed)
    messages.success(request, "Your instructions are saved.")
    return redirect("instructions", slug)


@require_POST
def next_battle(request: Request, slug: str) -> HttpResponse:
    voter, advice = _own(request, slug)
    try:
        text = save_instructions(voter, advice.text) if advice.text else ""
        return redirect("ballot", start_battle(voter, advice.live_model, text).pk)
    except REFUSALS as refusal:
        messages.warning(request, reason_for(refusal))
        return redirect("instructions", slug)


def _own(request: Request, slug: str) -> tuple[Voter, Advice]:
    """This names their best model, so it is hidden whenever results are."""
    study = get_study_results(request.user, slug)
    require_part(request.user, study)
    voter = voter_for(request.user, study)
    return voter, advise(Results(study), [voter.pk])[voter.pk]


def _page(request: Request, voter: Voter, advice: Advice, **typed: str) -> HttpResponse:
    try:
        check_allowance(voter)
        obstacle = ""
    except REFUSALS as refusal:
        obstacle = reason_for(refusal)
    context = {
        "study": voter.study,
        "advice": advice,
        "text": advice.text,
        "obstacle": obstacle,
        "provider": advice.live_model and advice.live_model.endpoint,
        "earlier": [each for each in advice.outcomes if each != advice.outcome],
        "key": uuid4(),
        "max_characters": MAX_CHARACTERS,
        "max_task_characters": MAX_MESSAGE_CHARACTERS,
    }
    return render(request, "plans/instructions/page.html", context | typed)
