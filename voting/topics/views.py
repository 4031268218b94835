"""The admin's page of topics for groups, and a voter's list of the topics that they have stopped."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.access import Request
from studies.access import get_study_to_manage, get_study_to_vote
from voting import queries
from voting.topics.giving import TOPIC_GONE, Shares, give_topics
from voting.topics.stopping import resume_topic, stopped_topics
from voting.voters import voter_for


def group_topics(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    shares = Shares(study)
    if request.method != "POST":
        return render(request, "voting/topics/groups.html", {"study": study, "shares": shares})
    try:
        # Only groups that the page showed: one that it did not has no ticks, and would lose its topics.
        shown = [share.group for share in shares.by_group if str(share.group.pk) in request.POST.getlist("groups")]
        ticked = {group: _ids(request.POST.getlist(f"topics-{group.pk}")) for group in shown}
        give_topics(study, ticked, by=request.user)
        messages.success(request, "Saved. It holds from each person’s next pair.")
    except ValidationError as error:
        messages.error(request, error.message)
    return redirect("group_topics", slug)


def _ids(ticked: list[str]) -> list[int]:
    try:
        return [int(each) for each in ticked]
    except ValueError:
        raise ValidationError(TOPIC_GONE) from None


@never_cache
def my_topics(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_vote(request.user, slug)
    voter = voter_for(request.user, study)
    context = {
        "study": study,
        "stopped": stopped_topics(voter),
        "given": study.topics.filter(pk__in=queries.topic_limits(voter).given),
    }
    return render(request, "voting/topics/mine.html", context)


@require_POST
def resume(request: Request, slug: str, pk: int) -> HttpResponse:
    voter = voter_for(request.user, get_study_to_vote(request.user, slug))
    if topic := resume_topic(voter, pk):
        messages.success(request, f"You have resumed “{topic}”.")
    return redirect("vote" if "and_vote" in request.POST else "my_topics", slug)
