"""The page that starts a challenge, and a round's own page."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from accounts.access import Request
from accounts.repeats import done_while
from jobs.refusals import Refusal
from judges.judging.runs import common_errors
from plans.adoption.present import present_models
from plans.rounds import running
from plans.rounds.outcomes import Outcome, get_round, get_study_for_rounds
from plans.rounds.preparing import head_start_judge
from plans.rounds.previews import preview_round, study_obstacle
from plans.rounds.starting import start_round
from studies.access import get_study_to_manage
from studies.answering.previews import preview_spending
from studies.answering.runs import failed_answers
from studies.live.health import recent_faults
from studies.models import Contestant, Study
from voting.models import Round
from voting.rounds import VOTES_A_ROUND, round_progress_of

FAULTS_SHOWN = 3


class ChallengeForm(forms.Form):
    model = forms.ModelChoiceField(
        Contestant.objects.none(),
        label="New model",
        empty_label=None,
        error_messages={
            "required": "Choose a model.",
            "invalid_choice": "That model is retired, or is not in this study. Choose another.",
        },
    )

    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data)
        self.fields["model"].queryset = study.contestants.in_play().order_by("-position")  # type: ignore[attr-defined]


def challenge(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    if request.method == "POST":
        form = ChallengeForm(request.POST, study=study)
        if form.is_valid():
            return _start(request, form.cleaned_data["model"])
    elif under_way := study.rounds.under_way().first():
        return redirect("round", slug, under_way.pk)
    else:
        newest = study.contestants.in_play().order_by("position").last()
        form = ChallengeForm({"model": request.GET.get("model") or newest}, study=study)
    context = {
        "study": study,
        "form": form,
        "obstacle": study_obstacle(study),
        "has_models": study.contestants.in_play().exists(),
        "has_revealed": study.votes.filter(ballot__isnull=False, cast_at__lt=study.opened_at).exists(),
        "votes_each": VOTES_A_ROUND,
    }
    if form.is_valid():
        preview = preview_round(form.cleaned_data["model"], present_models(study))
        context |= {"preview": preview, "spending": preview_spending(study, preview.cost) if preview.calls else None}
    return render(request, "plans/rounds/challenge.html", context)


def _start(request: Request, challenger: Contestant) -> HttpResponse:
    slug = challenger.study.slug
    try:
        round_ = start_round(challenger, by=request.user)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(reverse("challenge", args=[slug], query={"model": challenger.pk}))
    done_while(request, Round, pk=round_.pk, ended_at=None)
    return redirect("round", slug, round_.pk)


@require_GET
def show_round(request: Request, slug: str, pk: int) -> HttpResponse:
    study = get_study_for_rounds(request.user, slug)
    round_ = get_round(study, pk)
    context = _standing(round_) | {"others": study.rounds.exclude(pk=pk).select_related("challenger")}
    mine = round_progress_of(request.user.pk, study.pk)
    context["votes_left"] = mine.left if mine else 0
    if request.user.is_admin:
        context["failed"] = failed_answers(study).filter(contestant=round_.challenger).count()
        if round_.problem:
            context |= {"can_skip": running.can_skip(round_), "causes": _causes(round_)}
    return render(request, "plans/rounds/round.html", context)


def _causes(round_: Round) -> list[str]:
    """The providers' own reasons, where the problem does not give them already."""
    if round_.state == Round.State.ANSWERING:
        causes = [fault.message for fault in recent_faults(round_.challenger)[:FAULTS_SHOWN]]
    elif round_.state == Round.State.JUDGING and (judge := head_start_judge(round_.study)):
        causes = [error for error, _ in common_errors(judge)]
    else:
        causes = []
    return [cause for cause in causes if cause not in round_.problem]


@require_GET
def progress(request: Request, slug: str, pk: int) -> HttpResponse:
    """For the page's poll. Once the round has moved on from what the page shows, all of it is drawn again."""
    round_ = get_round(get_study_for_rounds(request.user, slug), pk)
    if round_.problem or round_.state != request.GET.get("state"):
        return HttpResponseClientRefresh()
    return render(request, "plans/rounds/progress.html", _standing(round_))


def _standing(round_: Round) -> dict[str, Any]:
    return {"study": round_.study, "round": round_, "outcome": Outcome(round_)}


@require_POST
def resume(request: Request, slug: str, pk: int) -> HttpResponse:
    return _change(request, slug, pk, partial(running.resume_round, skip="skip" in request.POST))


@require_POST
def end(request: Request, slug: str, pk: int) -> HttpResponse:
    return _change(request, slug, pk, partial(running.end_round, by=request.user))


@require_POST
def cancel(request: Request, slug: str, pk: int) -> HttpResponse:
    return _change(request, slug, pk, partial(running.cancel_round, by=request.user))


def _change(request: Request, slug: str, pk: int, action: Callable[[Round], None]) -> HttpResponse:
    round_ = get_round(get_study_to_manage(request.user, slug), pk)
    try:
        action(round_)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("round", slug, pk)
