"""The page on which two hidden models answer a person's own task."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HTMX_STOP_POLLING, HttpResponseClientRefresh

from accounts.access import Request
from studies.models import Prompt
from voting.ballots.casting import MAX_COMMENT
from voting.ballots.explanations import explanation_of
from voting.blinding.ballots import reveal
from voting.blinding.battles import blind_battle, revealed_turns
from voting.models import Ballot, Battle, Choice
from voting.tasks import battles
from voting.tasks.battles import get_battle
from voting.tasks.deletions import deletion_of
from voting.tasks.familiar import may_be_familiar
from voting.tasks.forms import MessageForm
from voting.tasks.views.composing import REFUSALS, composer_context, handed_back, reason_for, refuse_in_place
from voting.voters import progress_of


def battle_page(request: Request, battle: Battle, **extra: Any) -> HttpResponse:
    ballot = battle.ballot
    context = _context(battle) | extra | {"progress": progress_of(ballot.voter)}
    if gone := _why_it_is_gone(ballot):
        context["gone"] = gone
    elif ballot.state == Ballot.State.VOTED:
        context |= _after_the_vote(battle)
    else:
        context |= composer_context(ballot.voter.study, ballot.prompt)
    if not gone:
        context["deletion"] = deletion_of(ballot)
    return render(request, "voting/tasks/booth.html" if request.htmx else "voting/tasks/page.html", context)


@never_cache
@require_safe
def live(request: Request, ballot_id: UUID) -> HttpResponse:
    """The answers after the turns that the page holds in full. The last reply also brings the vote buttons."""
    battle = get_battle(request.user, ballot_id)
    since = request.GET.get("since", "")
    # Another tab has voted, deleted the task or sent another message.
    if battle.ballot.state != Ballot.State.OPEN or request.GET.get("round") != str(battle.round):
        return HttpResponseClientRefresh()
    context = _context(battle, since=int(since[:3]) if since.isdecimal() else 0)
    return render(request, "voting/tasks/poll.html", context, status=200 if battle.is_writing else HTMX_STOP_POLLING)


@require_POST
def follow_up(request: Request, ballot_id: UUID) -> HttpResponse:
    battle = get_battle(request.user, ballot_id)
    form = MessageForm(request, battle.ballot.voter.study)
    try:
        battles.follow_up(battle, form.message(), key=form.cleaned_data["key"])
    except REFUSALS as refusal:
        if request.htmx:
            return refuse_in_place(refusal)
        return battle_page(request, battle, **handed_back(form, refusal))
    return _stay(request, ballot_id)


@require_POST
def stop(request: Request, ballot_id: UUID) -> HttpResponse:
    battles.stop(get_battle(request.user, ballot_id))
    return _stay(request, ballot_id)


@require_POST
def retry(request: Request, ballot_id: UUID) -> HttpResponse:
    try:
        battles.retry(get_battle(request.user, ballot_id))
    except REFUSALS as refusal:
        if request.htmx:
            return refuse_in_place(refusal)
        messages.warning(request, reason_for(refusal))
    return _stay(request, ballot_id)


def _why_it_is_gone(ballot: Ballot) -> str:
    if ballot.prompt.erased_at:
        return "This test has been deleted" if ballot.kind == Ballot.Kind.TRIAL else "This task has been deleted"
    if ballot.state != Ballot.State.WITHDRAWN:
        return ""
    return "This comparison has been deleted" if ballot.prompt.is_private else "This task has been shared"


def _stay(request: Request, ballot_id: UUID) -> HttpResponse:
    if request.htmx:
        return battle_page(request, get_battle(request.user, ballot_id))
    return redirect("ballot", ballot_id)


def _context(battle: Battle, *, since: int = 0) -> dict[str, Any]:
    return {
        "study": battle.ballot.voter.study,
        "ballot": blind_battle(battle, since=since),
        "writing": battle.is_writing,
        "may_be_familiar": not battle.is_writing and may_be_familiar(battle.ballot),
        "round": battle.round,
        "own_task": True,
        "is_trial": battle.ballot.kind == Ballot.Kind.TRIAL,
        "max_comment": MAX_COMMENT,
    }


def _after_the_vote(battle: Battle) -> dict[str, Any]:
    ballot = battle.ballot
    prompt = ballot.prompt
    is_private_task = ballot.kind == Ballot.Kind.OWN_TASK and prompt.is_private
    return {
        "reveal": reveal(ballot),
        "revealed": revealed_turns(battle),
        "choice": Choice(ballot.vote.choice),
        "explanation": explanation_of(ballot),
        "is_private_task": is_private_task,
        "is_shared": not prompt.is_private,
        "can_rematch": is_private_task and _has_another_pair(prompt),
    }


def _has_another_pair(prompt: Prompt) -> bool:
    is_waiting = prompt.ballots.filter(state=Ballot.State.OPEN).exists()
    return is_waiting or len(battles.unseen_contestants(prompt)) >= 2
