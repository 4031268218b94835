"""The list of studies."""

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import Request
from studies.access import get_study, studies_joined, studies_visible, takes_part
from voting.models import Vote, Voter
from voting.sittings import minutes_left, sitting_at
from voting.voters import Progress


def home(request: Request) -> HttpResponse:
    my_voters = Voter.objects.filter(Q(person=request.user) | Q(linked_to__person=request.user))
    mine = Vote.objects.ranked().filter(voter__in=my_voters)
    votes = dict(mine.values_list("study").annotate(Count("pk")))
    joined = set(studies_joined(request.user).values_list("pk", flat=True))
    studies = sorted(studies_visible(request.user), key=lambda study: not study.is_open)
    voters = {voter.study_id: voter for voter in request.user.voters.all()}
    cards = []
    for study in studies:
        progress = Progress(votes.get(study.pk, 0), study.target_votes)
        is_asked = study.pk in joined and study.is_open and not progress.reached
        time = minutes_left(study, voters.get(study.pk), progress) if is_asked else None
        cards.append((study, progress if study.pk in joined else None, sitting_at(progress), time))
    has_example = any(study.is_example for study in studies)
    return render(request, "voting/home.html", {"cards": cards, "has_example": has_example})


def study_home(request: Request, slug: str) -> HttpResponse:
    study = get_study(request.user, slug)
    can_vote = study.is_open and takes_part(request.user, study)
    return redirect("vote" if can_vote else "team_ranking", slug)
