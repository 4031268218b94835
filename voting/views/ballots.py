"""The voting page."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.access import Request
from accounts.limits import throttle
from studies.access import get_study_to_vote, sees_results
from studies.models import Study
from studies.reasons import MOST_IN_A_VOTE, sort_given
from voting import queries
from voting.ballots.casting import MAX_COMMENT, Conflict, LastVote, cast_vote, get_ballot, undo_vote, undoable_vote
from voting.ballots.dealing import deal_ballot
from voting.ballots.explanations import Explanation, add_explanation, explanation_of, undone_explanation
from voting.blinding.ballots import blind, reveal
from voting.models import Ballot, Choice, Vote, Voter
from voting.rounds import has_just_finished_round
from voting.sittings import end_pause, is_paused, minutes_left, round_sitting, sitting_at
from voting.tasks.battles import get_battle
from voting.tasks.views.battles import battle_page
from voting.topic_limits import is_within_limits
from voting.topics.stopping import NOT_MY_FIELD, has_stopped_a_topic, stop_topic, stoppable_topic, stopped_topics
from voting.voters import progress_of, voter_for

STOP = "not_my_field"  # A skip that also stops the topic.


class VoteForm(forms.Form):
    choice = forms.ChoiceField(choices=[*Choice.choices, (STOP, NOT_MY_FIELD)])
    reasons = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    comment = forms.CharField(required=False)
    is_correction = forms.BooleanField(required=False)  # Of an earlier try from this page, whose reply was lost.
    may_pause = forms.BooleanField(required=False)  # The page sends it. Any other client gets its next pair at once.

    def clean_comment(self) -> str:
        comment = self.cleaned_data["comment"].replace("\r\n", "\n")
        if len(comment) > MAX_COMMENT:
            raise forms.ValidationError(f"It has {len(comment):,} characters, and the limit is {MAX_COMMENT:,}.")
        return comment

    def clean_reasons(self) -> list[str]:
        reasons = self.cleaned_data["reasons"] or []
        if len(reasons) > MOST_IN_A_VOTE:
            raise forms.ValidationError(f"There are {len(reasons):,}, and the limit is {MOST_IN_A_VOTE}.")
        return reasons

    def explanation_in(self, study: Study) -> tuple[Explanation, Explanation]:
        """What can be stored, and the reasons that the study no longer offers. Those must not cost the vote."""
        taken, unknown = sort_given(study, self.cleaned_data["reasons"])
        return Explanation(taken, self.cleaned_data["comment"]), Explanation(unknown)


@never_cache
def vote(request: Request, slug: str) -> HttpResponse:
    voter = voter_for(request.user, get_study_to_vote(request.user, slug))
    if is_paused(voter):
        return _pause(request, voter)
    return _booth(request, voter, deal_ballot(voter))


@never_cache
def next_sitting(request: Request, slug: str) -> HttpResponse:
    """It leads away from its own address, or a reload would skip the next pause."""
    voter = voter_for(request.user, get_study_to_vote(request.user, slug))
    ballot = end_pause(voter)
    if request.htmx:
        return _booth(request, voter, ballot or deal_ballot(voter))
    return redirect(reverse("vote", args=[slug], fragment="booth"))


@never_cache
def show_ballot(request: Request, ballot_id: UUID) -> HttpResponse:
    ballot = get_ballot(request.user, ballot_id)
    if ballot.kind != Ballot.Kind.PROMPT_SET:
        return battle_page(request, get_battle(request.user, ballot_id))
    if ballot.prompt.erased_at:
        messages.info(request, "That prompt has been erased. Any vote on it still counts.")
        return redirect("history", ballot.voter.study.slug)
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
        comment = request.POST.get("comment")
        if comment and not request.htmx:  # Without scripts, Back gives an empty box.
            problems += f"\n\nYour vote was not counted. Copy your comment before you go back:\n\n{comment}"
        return HttpResponse(problems, status=400, content_type="text/plain; charset=utf-8")
    was_open = ballot.state == Ballot.State.OPEN
    just_cast = None
    given, not_offered = form.explanation_in(ballot.voter.study)
    try:
        stored = _store(request, ballot, form.cleaned_data["choice"], given)
        if was_open:
            just_cast = LastVote(ballot.pk, Choice(stored.choice))
        if given != Explanation(stored.reasons, stored.comment):
            add_explanation(ballot, given, is_correction=form.cleaned_data["is_correction"])
            _hand_back_what_is_unsaved(request, ballot, given)
    except Conflict as conflict:
        messages.warning(request, str(conflict))
        _hand_back_what_is_unsaved(request, ballot, given)
    if not_offered:
        _hand_back_what_is_unsaved(request, ballot, not_offered)
    stay = ballot.kind != Ballot.Kind.PROMPT_SET or ballot.revealed_at is not None
    if request.htmx and not stay and form.cleaned_data["may_pause"] and is_paused(ballot.voter):
        return _pause(request, ballot.voter)
    return _after(request, ballot, stay=stay, just_cast=just_cast)


def _store(request: Request, ballot: Ballot, choice: str, given: Explanation) -> Vote:
    if choice != STOP:
        return cast_vote(ballot, choice, reasons=given.reasons, comment=given.comment)
    skip, topic = stop_topic(ballot, reasons=given.reasons, comment=given.comment)
    messages.info(request, f"You will get no more prompts on “{topic}”.")
    return skip


@require_POST
def undo(request: Request, ballot_id: UUID) -> HttpResponse:
    throttle(request.user)
    ballot = get_ballot(request.user, ballot_id)
    was_undone = ballot.state == Ballot.State.WITHDRAWN  # In another tab, which may have voted since.
    try:
        undo_vote(ballot)
        if was_undone:
            messages.info(request, "That vote was already undone.")
        elif not ballot.prompt.is_in_play:
            messages.info(request, "Your vote is undone. That prompt has been taken out of the study since.")
        elif is_within_limits(ballot):
            messages.info(request, "Your vote is undone. Here is that pair again.")
        else:
            messages.info(request, "Your vote is undone. That pair is no longer among your topics.")
    except Conflict as conflict:
        messages.warning(request, str(conflict))
    if request.htmx and is_paused(ballot.voter):
        return _pause(request, ballot.voter)
    return _after(request, ballot, stay=False)


def _hand_back_what_is_unsaved(request: Request, ballot: Ballot, given: Explanation) -> None:
    """The form is about to leave the page."""
    now = Ballot.objects.select_related("vote", "battle").filter(pk=ballot.pk).first()
    unsaved = given.beyond(explanation_of(now)) if now else given
    if unsaved.reasons:
        messages.warning(request, f"These reasons were not saved: {', '.join(unsaved.labels)}.")
    if unsaved.comment:
        messages.warning(request, f"This comment was not saved:\n{unsaved.comment}")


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
    last = undoable or undoable_vote(voter)
    context: dict[str, Any] = {"max_comment": MAX_COMMENT}
    if not ballot:
        context |= {"stopped": stopped_topics(voter), "has_group_topics": bool(queries.topic_limits(voter).given)}
    else:
        context |= {"ballot": blind(ballot), "reveal": reveal(ballot)}
        if not context["reveal"]:
            context |= {"topic": stoppable_topic(ballot), "has_stops": _has_stops(voter)}
        if context["reveal"]:
            context |= {"choice": Choice(ballot.vote.choice), "explanation": explanation_of(ballot)}
        elif not undoable:  # The pair that follows a vote was not undone.
            context["undone"] = undone_explanation(ballot)
            context["is_untold"] = not voter.votes_cast and not last
            progress = progress_of(voter)
            if not progress.votes and not last:
                context |= {"is_first": True, "time": minutes_left(voter.study, voter, progress)}
    return _render(request, voter, context, undoable=last)


def _pause(request: Request, voter: Voter) -> HttpResponse:
    progress = progress_of(voter)
    is_finish = progress.votes == progress.target
    if not is_finish and has_just_finished_round(voter):
        return _render(request, voter, {"is_round_done": True}, undoable=undoable_vote(voter))
    shows_result = is_finish and sees_results(request.user, voter.study)
    context = {
        "is_paused": True,
        "has_stops": _has_stops(voter),
        "is_finish": is_finish,
        "shows_result": shows_result,
        "time": minutes_left(voter.study, voter, progress),
    }
    # Fetching the result makes the last vote final.
    return _render(request, voter, context, undoable=None if shows_result else undoable_vote(voter))


def _has_stops(voter: Voter) -> bool:
    return bool(queries.topic_limits(voter).stopped)


def _render(request: Request, voter: Voter, context: dict[str, Any], *, undoable: LastVote | None) -> HttpResponse:
    progress = progress_of(voter)
    context = context | {"study": voter.study, "progress": progress, "sitting": sitting_at(progress)}
    context["round_sitting"] = round_sitting(voter)
    if undoable:
        resumes = has_stopped_a_topic(voter, undoable)
        label = NOT_MY_FIELD if resumes else undoable.choice.label
        context["undo"] = {"id": undoable.ballot_id, "choice": label, "resumes": resumes}
    template = "voting/ballots/booth.html" if request.htmx else "voting/ballots/vote.html"
    return render(request, template, context)
