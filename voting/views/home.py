"""The list of studies, and the page on which each person lands in one."""

from dataclasses import dataclass

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import Request
from accounts.models import Person
from studies.access import get_study, studies_joined, studies_visible
from studies.models import Study
from voting.models import Round, Vote, Voter
from voting.rounds import round_progress_of
from voting.sittings import MinutesLeft, Sitting, minutes_left, sitting_at
from voting.voters import Progress


@dataclass(frozen=True)
class Card:
    """Where one person stands in one study."""

    study: Study
    person: Person
    progress: Progress | None  # None if they do not take part.
    time: MinutesLeft | None  # None at the goal, and with nothing to vote on.
    round_votes_left: int

    @property
    def sitting(self) -> Sitting | None:
        return sitting_at(self.progress) if self.progress else None

    @property
    def may_vote(self) -> bool:
        return self.progress is not None and self.study.is_open

    @property
    def landing(self) -> str:
        """The name of a route."""
        if self.person.is_admin:
            if self.study.is_draft:
                return "setup"
            return "vote" if self.time or self.round_votes_left else "plan"
        if self.person.reads_reports:
            return "plan"
        return "vote" if self.may_vote else "team_ranking"


def home(request: Request) -> HttpResponse:
    studies = sorted(studies_visible(request.user), key=lambda study: not study.is_open)
    has_example = any(study.is_example for study in studies)
    return render(request, "voting/home.html", {"cards": _cards(request.user, studies), "has_example": has_example})


def study_home(request: Request, slug: str) -> HttpResponse:
    (card,) = _cards(request.user, [get_study(request.user, slug)])
    return redirect(card.landing, slug)


def _cards(person: Person, studies: list[Study]) -> list[Card]:
    my_voters = Voter.objects.filter(Q(person=person) | Q(linked_to__person=person))
    mine = Vote.objects.ranked().filter(voter__in=my_voters)
    votes = dict(mine.values_list("study").annotate(Count("pk")))
    joined = set(studies_joined(person).values_list("pk", flat=True))
    voters = {voter.study_id: voter for voter in person.voters.all()}
    with_round = set(Round.objects.filter(state=Round.State.VOTING).values_list("study", flat=True))
    cards = []
    for study in studies:
        progress = Progress(votes.get(study.pk, 0), study.target_votes)
        may_vote = study.pk in joined and study.is_open
        voter = voters.get(study.pk) or Voter(study=study, person=person)
        time = minutes_left(study, voter, progress) if may_vote and not progress.reached else None
        in_round = round_progress_of(person.pk, study.pk) if may_vote and study.pk in with_round else None
        left = in_round.left if in_round else 0
        cards.append(Card(study, person, progress if study.pk in joined else None, time, left))
    return cards
