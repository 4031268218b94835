"""Starting a task, and what its author can do with it after the vote."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from accounts.access import Request
from studies.access import get_study_to_vote
from voting.ballots.casting import Conflict
from voting.blinding.ballots import Setting, Turn
from voting.models import Ballot
from voting.tasks import battles
from voting.tasks.allowance import check_allowance, messages_left
from voting.tasks.battles import get_battle
from voting.tasks.forms import MessageForm
from voting.tasks.privacy import discard_rematch, erase_task, is_unvoted_rematch, share_task
from voting.tasks.views.composing import REFUSALS, composer_context, handed_back, reason_for, refuse_in_place
from voting.voters import voter_for


def new_task(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_vote(request.user, slug)
    voter = voter_for(request.user, study)
    form = MessageForm(request, study)
    refused = {}
    try:
        if request.method == "POST":
            ballot = battles.start_task(voter, form.message(), key=form.cleaned_data["key"])
            url = reverse("ballot", args=[ballot.pk])
            return HttpResponseClientRedirect(url) if request.htmx else redirect(url)
        check_allowance(voter)
    except REFUSALS as refusal:
        if request.htmx:
            return refuse_in_place(refusal)
        refused = handed_back(form, refusal)
    waiting = voter.ballots.filter(state=Ballot.State.OPEN, kind=Ballot.Kind.OWN_TASK).order_by("-dealt_at")
    context = {
        "study": study,
        "messages_left": messages_left(voter),
        "unfinished": [(ballot.pk, ballot.prompt.opening) for ballot in waiting.select_related("prompt")[:3]],
    }
    return render(request, "voting/tasks/task.html", context | refused | composer_context(study))


@require_POST
def rematch(request: Request, ballot_id: UUID) -> HttpResponse:
    try:
        ballot = battles.rematch(get_battle(request.user, ballot_id))
    except REFUSALS as refusal:
        messages.warning(request, reason_for(refusal))
        return redirect("ballot", ballot_id)
    return redirect("ballot", ballot.pk)


def share(request: Request, ballot_id: UUID) -> HttpResponse:
    battle = get_battle(request.user, ballot_id)
    prompt = battle.ballot.prompt
    if request.method != "POST":
        voted = prompt.turns[: battles.voted_turns(prompt)]
        turns = [Turn(text, prompt.files_of(number)) for number, text in enumerate(voted, start=1)]
        ballot = {"id": ballot_id, "setting": Setting.of(prompt)}
        context = {"study": battle.ballot.voter.study, "ballot": ballot, "turns": turns}
        return render(request, "voting/tasks/share.html", context) if turns else redirect("ballot", ballot_id)
    try:
        share_task(battle)
        messages.success(request, "Shared. Your colleagues can now vote on this task too.")
    except Conflict as conflict:
        messages.warning(request, str(conflict))
    return redirect("ballot", ballot_id)


@require_POST
def delete(request: Request, ballot_id: UUID) -> HttpResponse:
    battle = get_battle(request.user, ballot_id)
    ballot = battle.ballot
    # The page says which it offered, as another tab may have voted since.
    if request.POST.get("only") == "comparison" or is_unvoted_rematch(ballot):
        try:
            discard_rematch(battle)
            messages.success(request, "That comparison is deleted. The task stays, with all that you voted on.")
        except Conflict as conflict:
            messages.warning(request, str(conflict))
    else:
        erase_task(ballot.prompt, by=request.user)
        what = "test" if ballot.kind == Ballot.Kind.TRIAL else "task"
        messages.success(request, f"The {what} is deleted, with its answers and comments. Any vote on it still counts.")
    return redirect("history", ballot.voter.study.slug)
