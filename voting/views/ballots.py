"""The voting page."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.access import Request
from accounts.limits import throttle
from studies.access import get_study_to_vote
from voting.ballots.casting import MAX_COMMENT, Conflict, LastVote, cast_vote, get_ballot, undo_vote, undoable_vote
from voting.ballots.dealing import deal_ballot
from voting.blinding.ballots import blind, reveal
from voting.models import Ballot, Choice, Reason, Vote, Voter
from voting.tasks.battles import get_battle
from voting.tasks.views.battles import battle_page
from voting.voters import progress_of, voter_for


class VoteForm(forms.Form):
    choice = forms.ChoiceField(choices=Choice.choices)
    reasons = forms.MultipleChoiceField(choices=Reason.choices, required=False)
    # A browser counts a line break as one character, and sends two.
    comment = forms.CharField(required=False, max_length=2 * MAX_COMMENT)


@never_cache
def vote(request: Request, slug: str) -> HttpResponse:
    voter = voter_for(request.user, get_study_to_vote(request.user, slug))
    return _booth(request, voter, deal_ballot(voter))


@never_cache
def show_ballot(request: Request, ballot_id: UUID) -> HttpResponse:
    ballot = get_ballot(request.user, ballot_id)
    if ballot.kind != Ballot.Kind.PROMPT_SET:
        return battle_page(request, get_battle(request.user, ballot_id))
    if not reveal(ballot):
        return redirect("vote", ballot.voter.study.slug)
    return _booth(request, ballot.voter, ballot)


@require_POST
def cast(request: Request, ballot_id: UUID) -> HttpResponse:
    throttle(request.user)
    ballot = get_ballot(request.user, ballot_id)
    form = VoteForm(request.POST)
    if not form.is_valid():
        problems = " ".join(f"{name.title()}: {errors[0]}" for name, errors in form.errors.items())
        return HttpResponse(problems, status=400, content_type="text/plain")
    was_open = ballot.state == Ballot.State.OPEN
    just_cast = None
    try:
        stored = cast_vote(ballot, **form.cleaned_data)
        if was_open:
            just_cast = LastVote(ballot.pk, Choice(stored.choice))
    except Conflict as conflict:
        messages.warning(request, str(conflict))
    stay = ballot.kind != Ballot.Kind.PROMPT_SET or ballot.revealed_at is not None
    return _after(request, ballot, stay=stay, just_cast=just_cast)


@require_POST
def undo(request: Request, ballot_id: UUID) -> HttpResponse:
    throttle(request.user)
    ballot = get_ballot(request.user, ballot_id)
    try:
        undo_vote(ballot)
        messages.info(request, "Your vote is undone. Here is that pair again.")
    except Conflict as conflict:
        messages.warning(request, str(conflict))
    return _after(request, ballot, stay=False)


def _after(request: Request, ballot: Ballot, *, stay: bool, just_cast: LastVote | None = None) -> HttpResponse:
    """Stay on this ballot, or move on to the next."""
    if not request.htmx:
        return redirect("ballot", ballot.pk) if stay else redirect("vote", ballot.voter.study.slug)
    if stay and ballot.kind != Ballot.Kind.PROMPT_SET:
        return battle_page(request, get_battle(request.user, ballot.pk))
    if stay:
        return _booth(request, ballot.voter, ballot)
    return _booth(request, ballot.voter, deal_ballot(ballot.voter), undoable=just_cast)


def _booth(request: Request, voter: Voter, ballot: Ballot | None, *, undoable: LastVote | None = None) -> HttpResponse:
    """Passing `undoable`, where it is known, spares a query."""
    context: dict[str, Any] = {
        "study": voter.study,
        "progress": progress_of(voter),
        "reasons": Reason.choices,
        "max_comment": MAX_COMMENT,
    }
    if last := undoable or undoable_vote(voter):
        context["undo"] = {"id": last.ballot_id, "choice": last.choice.label}
    if ballot:
        context |= {"ballot": blind(ballot), "reveal": reveal(ballot)}
        if context["reveal"]:
            context["choice"] = Vote.objects.values_list("choice", flat=True).get(ballot=ballot)
    template = "voting/ballots/booth.html" if request.htmx else "voting/ballots/vote.html"
    return render(request, template, context)
