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
from voting.ballots.explanations import Explanation, explanation_of, undone_explanation
from voting.blinding.ballots import Reveal
from voting.models import Ballot, Choice
from voting.tasks.deletions import Deletion, deletion_of
from voting.visibility import is_revealed

ENTRIES_A_PAGE = 50
PROMPT_CHARACTERS = 500


@dataclass(frozen=True)
class Entry:
    ballot_id: UUID
    at: datetime
    prompt: str
    is_task: bool
    is_trial: bool
    is_shared: bool
    is_erased: bool
    choice: Choice | None
    explanation: Explanation
    reveal: Reveal | None
    deletion: Deletion | None


def history(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_vote(request.user, slug)
    is_task = ~Q(kind=Ballot.Kind.PROMPT_SET)
    is_voted = Q(state=Ballot.State.VOTED)
    is_open_task = is_task & Q(state=Ballot.State.OPEN)
    ballots = Ballot.objects.filter(is_voted | is_open_task, voter__study=study, voter__person=request.user)
    only_tasks = request.GET.get("show") == "tasks"
    listed = ballots.filter(is_task) if only_tasks else ballots
    listed = listed.select_related("prompt", "battle", "vote__left", "vote__right")
    newest_first = listed.order_by(Coalesce("vote__cast_at", "dealt_at").desc())
    page = Paginator(newest_first, ENTRIES_A_PAGE).get_page(request.GET.get("page"))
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
    is_task = ballot.kind != Ballot.Kind.PROMPT_SET
    is_erased = ballot.prompt.erased_at is not None
    explanation = explanation_of(ballot)
    if vote and vote.choice == Choice.SKIP and not is_task and not explanation:
        explanation = undone_explanation(ballot)  # Opening the results skips an undone pair without asking.
    return Entry(
        ballot_id=ballot.pk,
        at=vote.cast_at if vote and vote.cast_at else ballot.dealt_at,
        prompt=ballot.prompt.opening[:PROMPT_CHARACTERS],
        is_task=is_task,
        is_trial=ballot.kind == Ballot.Kind.TRIAL,
        is_shared=not ballot.prompt.is_private,
        is_erased=is_erased,
        choice=Choice(vote.choice) if vote else None,
        explanation=explanation,
        reveal=Reveal(vote.left, vote.right) if vote and is_revealed(ballot, study) else None,
        deletion=deletion_of(ballot) if is_task and not is_erased else None,
    )
