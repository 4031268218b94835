"""Results give a ballot's models away, so whoever is shown them can no longer change the vote that they include."""

from datetime import datetime

from django.db import transaction

from accounts.models import Person
from studies.models import Study
from voting.ballots.casting import cast_vote, undoable_vote
from voting.models import Ballot, Choice, Voter
from voting.voters import lock

Pair = tuple[int | None, int | None]  # The ids of the left and the right answer.


def make_last_vote_final(person: Person, study: Study, *, ranked_at: datetime | None) -> None:
    """Call it before `person` is shown results. `ranked_at` is when the study's newest ranking was stored."""
    voter = study.voters.filter(person=person).first() if study.is_open else None
    last_vote = voter.votes.order_by("pk").last() if voter else None
    if not voter or not last_vote or last_vote.pk == voter.last_final_vote:
        return
    with transaction.atomic():
        lock(voter)
        if not voter.study.is_open:
            return
        given_away = _pairs_undone_but_ranked(voter, ranked_at)
        for ballot in voter.ballots.filter(state=Ballot.State.OPEN, kind=Ballot.Kind.PROMPT_SET):
            if (ballot.left_id, ballot.right_id) in given_away:
                cast_vote(ballot, Choice.SKIP)
        last_vote = voter.votes.order_by("pk").last()  # It may be that skip, or another tab may have changed it.
        if not last_vote or not undoable_vote(voter):
            return
        if last_vote.choice != Choice.SKIP or (last_vote.left_answer_id, last_vote.right_answer_id) in given_away:
            Voter.objects.filter(pk=voter.pk).update(last_final_vote=last_vote.pk)


def _pairs_undone_but_ranked(voter: Voter, ranked_at: datetime | None) -> set[Pair]:
    """A ranking from after the undo clears nothing: its fit may have begun before, and the analysis lags behind it."""
    if not ranked_at:
        return set()
    undone = voter.votes.exclude(retracted_at=None).exclude(choice=Choice.SKIP)
    return set(undone.filter(cast_at__lt=ranked_at).values_list("left_answer", "right_answer"))
