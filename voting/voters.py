"""Finding a person's voter in a study, and how far they have come."""

from dataclasses import dataclass

from django.db import IntegrityError, transaction
from django.http import Http404

from accounts.models import Person
from studies.locks import share_study
from studies.models import Study
from voting import queries
from voting.models import NO_LIMITS, Round, Voter

STUDY_GONE = "This study has just been deleted, or replaced by a backup."


def voter_for(person: Person, study: Study) -> Voter:
    voter = Voter.objects.filter(study=study, person=person).first() or _add_voter(person, study)
    voter.study = study
    voter.person = person
    return voter


def voter_or_newcomer(person: Person, study: Study) -> Voter:
    """For looking only. Someone who has never opened the study gets a voter that is not saved."""
    return study.voters.filter(person=person).first() or Voter(study=study, person=person)


def _add_voter(person: Person, study: Study) -> Voter:
    try:
        with transaction.atomic():
            share_study(study.pk)
            is_in_round = study.rounds.filter(state=Round.State.VOTING).exists()
            fields = {"kind": Voter.Kind.MEMBER, "is_in_round": is_in_round}
            return Voter.objects.get_or_create(study=study, person=person, defaults=fields)[0]
    except IntegrityError:
        raise Http404(STUDY_GONE) from None


def lock(voter: Voter) -> None:
    """Until the transaction ends, the study stays open or closed, and the voter's other requests wait.

    Whatever changed while this one waited is read again into `voter` and its study.
    """
    share_study(voter.study_id)
    current = queries.lock_and_read_voter(voter)
    if not current:
        raise Http404(STUDY_GONE)
    voter.votes_cast = current.votes_cast
    voter.last_final_vote = current.last_final_vote
    voter.is_in_round = current.is_in_round
    voter.topic_limits = None if current.has_topic_limits else NO_LIMITS
    voter.study.closed_at = current.study_closed_at
    voter.study.opened_at = current.study_opened_at


@dataclass(frozen=True)
class Progress:
    votes: int
    target: int

    @property
    def reached(self) -> bool:
        return self.votes >= self.target

    @property
    def left(self) -> int:
        return max(self.target - self.votes, 0)


def progress_of(voter: Voter) -> Progress:
    return Progress(voter.votes_cast + voter.linked_votes, voter.study.target_votes)
