"""Casting a vote, and taking the last one back."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from accounts.models import Person
from jobs.refusals import Refusal
from studies.access import require_part
from studies.models import Study
from studies.revisions import announce_change, mark_changed
from voting import queries
from voting.ballots.round_quotas import revise_own_quota
from voting.models import Ballot, Battle, Choice, Vote, Voter
from voting.voters import lock

MAX_COMMENT = 2000
WITHDRAWN = "That pair was withdrawn, so your choice was not counted."
TOO_LATE_TO_UNDO = "Only your last vote can be undone, and only until its models are revealed or you open the results."


class LastVote(NamedTuple):
    ballot_id: UUID
    choice: Choice


class Conflict(Refusal):
    """The ballot cannot take this action now. The message is for the voter, and names no model."""


def get_ballot(person: Person, ballot_id: UUID) -> Ballot:
    ballot = queries.find_own_ballot(person, ballot_id)
    if not ballot:
        raise Http404("There is no such ballot.")
    require_part(person, ballot.voter.study)
    return ballot


@transaction.atomic
def cast_vote(ballot: Ballot, choice: str, *, reasons: Sequence[str] = (), comment: str = "") -> Vote:
    """Store the vote. Casting the same one again returns the first."""
    voter = ballot.voter
    lock(voter)
    # Asked first, because a battle's turns and sides can change until it ends.
    if ballot.kind != Ballot.Kind.PROMPT_SET and Battle.objects.filter(pk=ballot.pk, state="writing").exists():
        raise Conflict("The answers are not ready yet.")
    current = queries.read_ballot_now(ballot)
    if not current:  # Its import has been undone.
        raise Conflict(WITHDRAWN)
    ballot.state = current.state
    ballot.turns = current.turns
    ballot.left_id = current.left_answer_id
    ballot.right_id = current.right_answer_id
    if ballot.state == Ballot.State.VOTED:
        return _earlier_vote(ballot, choice)
    if ballot.state == Ballot.State.WITHDRAWN:
        raise Conflict(WITHDRAWN)
    if not voter.study.is_open:
        raise Conflict("This study has closed, so your choice was not counted.")
    if not current.is_ready:
        raise Conflict("The answers are not ready yet.")

    now = timezone.now()
    vote = Vote(
        study=voter.study,
        key=str(ballot.pk),
        ballot=ballot,
        voter=voter,
        source=Vote.Source.PERSON,
        prompt_id=ballot.prompt_id,
        left_id=current.left_contestant_id,
        right_id=current.right_contestant_id,
        left_answer_id=ballot.left_id,
        right_answer_id=ballot.right_id,
        turns=ballot.turns,
        choice=choice,
        reasons=list(dict.fromkeys(reasons)),
        comment=comment,
        is_trial=ballot.kind == Ballot.Kind.TRIAL,
        seconds=(now - ballot.dealt_at).total_seconds(),
        cast_at=now,
        length_percentile=ballot.length_percentile,
        usual_style_gap=ballot.usual_style_gap,
    )
    ballot.state = Ballot.State.VOTED
    ballot.revealed_at = now if _reveals(ballot, choice) else None
    if choice != Choice.SKIP and not vote.is_trial:
        voter.votes_cast += 1
    changes_rankings = choice != Choice.SKIP
    queries.store_vote(vote, ballot, changes_rankings=changes_rankings)
    if changes_rankings:
        announce_change(voter.study_id)
    return vote


def _earlier_vote(ballot: Ballot, choice: str) -> Vote:
    vote = Vote.objects.get(ballot=ballot)
    if vote.choice != choice:
        raise Conflict("You had already voted on that pair, and your first choice stands.")
    ballot.refresh_from_db(fields=["revealed_at"])
    return vote


def _reveals(ballot: Ballot, choice: str) -> bool:
    if ballot.kind != Ballot.Kind.PROMPT_SET:
        return True
    # Skipping must not be a way to look at the names.
    return ballot.voter.study.reveal == Study.Reveal.AFTER_VOTE and choice != Choice.SKIP


def undoable_vote(voter: Voter) -> LastVote | None:
    """The voter's last vote, if it is still standing, and neither a reveal nor results have shown its models."""
    found = queries.find_undoable_vote(voter) if voter.study.is_open else None
    if not found:
        return None
    key, choice = found
    return LastVote(UUID(key), Choice(choice))


@transaction.atomic
def undo_vote(ballot: Ballot) -> None:
    """Retract the vote on `ballot` and deal its pair again under a new id. A topic that it stopped is resumed.

    Safe to repeat.
    """
    lock(ballot.voter)
    if Vote.objects.filter(ballot=ballot).exclude(retracted_at=None).exists():
        return
    vote = undoable_vote(ballot.voter)
    if not vote or vote.ballot_id != ballot.pk:
        raise Conflict(TOO_LATE_TO_UNDO)
    Vote.objects.filter(ballot=ballot).update(retracted_at=timezone.now())
    if vote.choice != Choice.SKIP:
        ballot.voter.votes_cast -= 1
        ballot.voter.save(update_fields=["votes_cast"])
    Ballot.objects.filter(pk=ballot.pk).update(state=Ballot.State.WITHDRAWN)
    ballot.voter.stopped_topics.filter(ballot=ballot).delete()
    ballot.voter.topic_limits = None
    if vote.choice == Choice.SKIP:  # It may have left a round without a pair for them.
        revise_own_quota(ballot.voter)
    # On the same sides: someone who pressed the wrong key means to press the other one.
    ballot.voter.ballots.create(
        prompt_id=ballot.prompt_id,
        left_id=ballot.left_id,
        right_id=ballot.right_id,
        turns=ballot.turns,
        words=ballot.words,
        length_percentile=ballot.length_percentile,
        usual_style_gap=ballot.usual_style_gap,
    )
    mark_changed(ballot.voter.study_id)
