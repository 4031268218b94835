"""A person's own tasks and votes, with the models' names where they have been revealed."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import render

from accounts.access import Request
from studies.access import get_study_to_vote
from studies.models import Study
from voting.ballots.casting import is_revealed
from voting.blinding.ballots import Reveal
from voting.models import Ballot, Choice


@dataclass(frozen=True)
class Entry:
    ballot_id: UUID
    at: datetime
    prompt: str
    is_task: bool
    is_shared: bool
    is_erased: bool
    choice: Choice | None
    reveal: Reveal | None


def history(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_vote(request.user, slug)
    is_task = ~Q(kind=Ballot.Kind.PROMPT_SET)
    ballots = Ballot.objects.filter(voter__study=study, voter__person=request.user).filter(
        Q(state=Ballot.State.VOTED) | (is_task & Q(state=Ballot.State.OPEN))
    )
    only_tasks = request.GET.get("show") == "tasks"
    listed = (ballots.filter(is_task) if only_tasks else ballots).select_related("prompt", "vote__left", "vote__right")
    page = Paginator(listed.order_by(Coalesce("vote__cast_at", "dealt_at").desc()), 50).get_page(
        request.GET.get("page")
    )
    context = {
        "study": study,
        "page": page,
        "entries": [_entry(ballot, study) for ballot in page],
        "has_tasks": ballots.filter(is_task).exists(),
        "only_tasks": only_tasks,
    }
    return render(request, "voting/history.html", context)


def _entry(ballot: Ballot, study: Study) -> Entry:
    vote = ballot.vote if ballot.state == Ballot.State.VOTED else None
    return Entry(
        ballot_id=ballot.pk,
        at=(vote and vote.cast_at) or ballot.dealt_at,
        prompt="".join(ballot.prompt.turns[:1])[:500],
        is_task=ballot.kind != Ballot.Kind.PROMPT_SET,
        is_shared=not ballot.prompt.is_private,
        is_erased=ballot.prompt.erased_at is not None,
        choice=Choice(vote.choice) if vote else None,
        reveal=Reveal(vote.left, vote.right) if vote and is_revealed(ballot, study) else None,
    )
