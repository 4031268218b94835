"""Casting a vote, and taking the last one back."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from accounts.models import Person
from jobs.refusals import Refusal
from jobs.sql import execute, fetch_joined, insert
from studies.access import require_part
from studies.models import Study
from studies.revisions import mark_changed
from voting.models import Ballot, Battle, Choice, Vote, Voter
from voting.voters import lock

MAX_COMMENT = 2000

OWN_BALLOT = """
    FROM voting_ballot JOIN voting_voter ON voting_voter.id = voter_id JOIN studies_study ON studies_study.id = study_id
    WHERE voting_ballot.id = %s AND person_id = %s"""
SIDES = """
    SELECT b.state, b.turns, b.left_id, b.right_id, l.contestant_id, r.contestant_id,
           b.turns > 0 AND l.usable_turns >= b.turns AND r.usable_turns >= b.turns
    FROM voting_ballot b JOIN studies_answer l ON l.id = b.left_id JOIN studies_answer r ON r.id = b.right_id
    WHERE b.id = %s"""
UNDOABLE = """
    SELECT v.key, v.choice FROM voting_vote v JOIN voting_ballot b ON b.id = v.ballot_id
    WHERE v.id = (SELECT id FROM voting_vote WHERE voter_id = %s ORDER BY voter_id DESC, id DESC LIMIT 1)
      AND v.retracted_at IS NULL AND b.revealed_at IS NULL AND v.cast_at > %s"""
MARK_VOTED = "UPDATE voting_ballot SET state = 'voted', revealed_at = %s WHERE id = %s"
SET_COUNT = "UPDATE voting_voter SET votes_cast = %s WHERE id = %s"


class LastVote(NamedTuple):
    ballot_id: UUID
    choice: Choice


class Conflict(Refusal):
    """The ballot cannot take this action now. The message is for the voter, and names no model."""


def get_ballot(person: Person, ballot_id: UUID) -> Ballot:
    if not (found := fetch_joined((Ballot, Voter, Study), OWN_BALLOT, ballot_id, person.pk)):
        raise Http404("There is no such ballot.")
    ballot, voter, study = found
    ballot.voter, voter.person, voter.study = voter, person, study
    require_part(person, study)
    return ballot


@transaction.atomic
def cast_vote(ballot: Ballot, choice: str, *, reasons: Sequence[str] = (), comment: str = "") -> Vote:
    """Store the vote. Casting the same one again returns the first."""
    voter, study = ballot.voter, ballot.voter.study
    lock(voter)
    # Asked first, because a battle's turns and sides can change until it ends.
    if ballot.kind != Ballot.Kind.PROMPT_SET and Battle.objects.filter(pk=ballot.pk, state="writing").exists():
        raise Conflict("The answers are not ready yet.")
    ((ballot.state, ballot.turns, ballot.left_id, ballot.right_id, left, right, is_ready),) = execute(SIDES, ballot.pk)
    if ballot.state == Ballot.State.VOTED:
        if (earlier := Vote.objects.get(ballot=ballot)).choice != choice:
            raise Conflict("You had already voted on that pair, and your first choice stands.")
        ballot.refresh_from_db(fields=["revealed_at"])
        return earlier
    if ballot.state == Ballot.State.WITHDRAWN:
        raise Conflict("That pair was withdrawn, so your choice was not counted.")
    if not study.is_open:
        raise Conflict("This study has closed, so your choice was not counted.")
    if not is_ready:
        raise Conflict("The answers are not ready yet.")

    now = timezone.now()
    vote = Vote(
        study=study,
        key=str(ballot.pk),
        ballot=ballot,
        voter=voter,
        source=Vote.Source.PERSON,
        prompt_id=ballot.prompt_id,
        left_id=left,
        right_id=right,
        left_answer_id=ballot.left_id,
        right_answer_id=ballot.right_id,
        turns=ballot.turns,
        choice=choice,
        reasons=list(dict.fromkeys(reasons)),
        comment=comment,
        is_trial=ballot.kind == Ballot.Kind.TRIAL,
        seconds=(now - ballot.dealt_at).total_seconds(),
        cast_at=now,
    )
    ballot.state = Ballot.State.VOTED
    ballot.revealed_at = now if _reveals(ballot, choice) else None
    voter.votes_cast += choice != Choice.SKIP and not vote.is_trial
    insert(vote, (MARK_VOTED, ballot.revealed_at, ballot.pk), (SET_COUNT, voter.votes_cast, voter.pk))
    if choice != Choice.SKIP:
        mark_changed(study.pk)
    return vote


def _reveals(ballot: Ballot, choice: str) -> bool:
    if ballot.kind != Ballot.Kind.PROMPT_SET:
        return True
    # Skipping must not be a way to look at the names.
    return ballot.voter.study.reveal == Study.Reveal.AFTER_VOTE and choice != Choice.SKIP


def undoable_vote(voter: Voter) -> LastVote | None:
    """The voter's last vote, if it is still standing and its models have not been revealed."""
    rows = execute(UNDOABLE, voter.pk, voter.study.opened_at) if voter.study.is_open else []
    return next((LastVote(UUID(key), Choice(choice)) for key, choice in rows), None)


@transaction.atomic
def undo_vote(ballot: Ballot) -> None:
    """Retract the vote on `ballot` and deal its pair again under a new id. Safe to repeat."""
    lock(ballot.voter)
    if Vote.objects.filter(ballot=ballot).exclude(retracted_at=None).exists():
        return
    vote = undoable_vote(ballot.voter)
    if not vote or vote.ballot_id != ballot.pk:
        raise Conflict("Only your last vote can be undone, and only until its models are revealed.")
    Vote.objects.filter(ballot=ballot).update(retracted_at=timezone.now())
    if vote.choice != Choice.SKIP:
        ballot.voter.votes_cast -= 1
        execute(SET_COUNT, ballot.voter.votes_cast, ballot.voter.pk)
    Ballot.objects.filter(pk=ballot.pk).update(state=Ballot.State.WITHDRAWN)
    # On the same sides: someone who pressed the wrong key means to press the other one.
    ballot.voter.ballots.create(
        prompt_id=ballot.prompt_id, left_id=ballot.left_id, right_id=ballot.right_id, turns=ballot.turns
    )
    mark_changed(ballot.voter.study_id)
