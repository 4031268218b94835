"""Results give a ballot's models away, so whoever is shown them can no longer change the vote that they include."""

from datetime import datetime

from django.db import transaction

from accounts.models import Person
from studies.models import Study
from voting.ballots.casting import cast_vote, undoable_vote
from voting.models import Ballot, Choice, Vote, Voter
from voting.voters import lock


def make_last_vote_final(person: Person, study: Study, *, ranked_at: datetime | None) -> None:
    """Call it before `person` is shown results. `ranked_at` is when the ranking that they will see was stored."""
    voter = study.voters.filter(person=person).first() if study.is_open else None
    last_vote = voter.votes.order_by("pk").last() if voter else None
    if not voter or not last_vote or last_vote.choice == Choice.SKIP or last_vote.pk == voter.last_final_vote:
        return
    with transaction.atomic():
        lock(voter)
        last_vote.refresh_from_db(fields=["retracted_at"])  # Another tab may have just undone it.
        if _is_undone_but_ranked(last_vote, ranked_at):
            _skip_pair_dealt_again(voter, last_vote)
        elif undoable_vote(voter):
            Voter.objects.filter(pk=voter.pk).update(last_final_vote=last_vote.pk)


def _is_undone_but_ranked(vote: Vote, ranked_at: datetime | None) -> bool:
    if not (vote.cast_at and ranked_at and vote.retracted_at):
        return False
    return vote.cast_at < ranked_at < vote.retracted_at


def _skip_pair_dealt_again(voter: Voter, undone: Vote) -> None:
    waiting = voter.ballots.filter(state=Ballot.State.OPEN, left=undone.left_answer_id, right=undone.right_answer_id)
    ballot = waiting.first()
    if ballot and voter.study.is_open:
        cast_vote(ballot, Choice.SKIP)
