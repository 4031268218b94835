"""The page on which a person edits their instructions and tests them."""

from uuid import uuid4

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.access import Request
from judges.steered.finding import Steered
from plans.instructions.advice import Advice, Outcome, advise
from plans.instructions.trials import (
    MAX_CHARACTERS,
    SavedMeanwhile,
    matching_models,
    require_some,
    reset_instructions,
    save_instructions,
    start_battle,
    start_steered_battle,
    version_of,
)
from rankings.boards import Results
from studies.access import get_study_results, require_part
from voting.models import Voter
from voting.tasks.allowance import check_allowance
from voting.tasks.messages import MAX_MESSAGE_CHARACTERS
from voting.tasks.views.composing import REFUSALS, reason_for
from voting.voters import voter_for


@never_cache
def instructions(request: Request, slug: str) -> HttpResponse:
    voter, advice = _own(request, slug)
    steered = request.POST.get("steered", "")
    action = "test_steered" if steered else request.POST.get("action")
    if not action:
        return _page(request, voter, advice)
    text = request.POST.get("text", "")
    task = request.POST.get("task", "")
    based_on = request.POST.get("based_on", "")
    if action in ("ask_reset", "keep"):
        is_asking = action == "ask_reset"
        return _page(request, voter, advice, text=text, task=task, based_on=based_on, is_asking_to_reset=is_asking)
    key = request.POST.get("key", "")
    try:
        if action == "test_steered":
            ballot = start_steered_battle(voter, advice.taste, steered, task=task.strip(), key=key)
            return redirect("ballot", ballot.pk)
        if action == "test":
            require_some(text)  # Or a refused test would have emptied what was saved.
            text = save_instructions(voter, text, based_on=based_on)
            ballot = start_battle(voter, advice.live_model, text, task=task.strip(), key=key)
            return redirect("ballot", ballot.pk)
        if action == "reset":
            reset_instructions(voter, based_on=based_on)
            messages.success(request, "Your instructions follow your votes again.")
        else:
            save_instructions(voter, text, based_on=based_on)
            messages.success(request, "Your instructions are saved.")
    except REFUSALS as refusal:
        voter, advice = _own(request, slug)  # The text may have been saved.
        shows_saved = isinstance(refusal, SavedMeanwhile)
        return _page(request, voter, advice, text=text, task=task, refused=reason_for(refusal), shows_saved=shows_saved)
    if task:  # A redirect would empty its box.
        return _page(request, *_own(request, slug), task=task)
    return redirect("instructions", slug)


@require_POST
def next_battle(request: Request, slug: str) -> HttpResponse:
    voter, advice = _own(request, slug)
    try:
        if steered := request.POST.get("steered"):
            return redirect("ballot", start_steered_battle(voter, advice.taste, steered).pk)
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


def _steered_offers(voter: Voter, advice: Advice) -> list[tuple[Steered, Outcome | None]]:
    outcomes = {(each.trial.steered, each.trial.base): each for each in advice.outcomes}
    offered = matching_models(voter.study, advice.taste)
    return [(each, outcomes.get((each.contestant, each.plain))) for each in offered]


def _page(request: Request, voter: Voter, advice: Advice, **typed: str | bool) -> HttpResponse:
    try:
        check_allowance(voter)
        obstacle = ""
    except REFUSALS as refusal:
        obstacle = reason_for(refusal)
    offers = _steered_offers(voter, advice)
    shown = [advice.outcome, *(outcome for _, outcome in offers)]
    context = {
        "study": voter.study,
        "advice": advice,
        "text": advice.text,
        "based_on": version_of(advice.saved),
        "obstacle": obstacle,
        "provider": advice.live_model and advice.live_model.endpoint,
        "earlier": [each for each in advice.outcomes if each not in shown],
        "steered_offers": offers,
        "key": uuid4(),
        "max_characters": MAX_CHARACTERS,
        "max_task_characters": MAX_MESSAGE_CHARACTERS,
    }
    return render(request, "plans/instructions/page.html", context | typed)
