"""Saying "Not my field", and taking it back. It is the voter's own affair, so nothing here is audited."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver

from accounts.leavers import person_anonymised
from accounts.models import Person
from studies.models import Topic
from voting import queries
from voting.ballots.casting import Conflict, LastVote, cast_vote
from voting.ballots.round_quotas import revise_own_quota
from voting.models import Ballot, Choice, StoppedTopic, Vote, Voter
from voting.voters import lock

NOT_MY_FIELD = "Not my field"


def stoppable_topic(ballot: Ballot) -> str:
    """The name of the topic that the ballot offers to stop; empty if there is none."""
    if ballot.kind != Ballot.Kind.PROMPT_SET or not ballot.topic:
        return ""
    return ballot.topic.name


@transaction.atomic
def stop_topic(ballot: Ballot, *, reasons: Sequence[str] = (), comment: str = "") -> tuple[Vote, Topic]:
    """Skip the pair, and deal its voter no more on its topic. Safe to repeat."""
    lock(ballot.voter)
    named = ballot.topic if stoppable_topic(ballot) else None
    topic = Topic.objects.select_for_update(no_key=True).filter(pk=named.id).first() if named else None
    if not topic:
        raise Conflict("This prompt has no topic to stop. You can skip the pair instead.")
    skip = cast_vote(ballot, Choice.SKIP, reasons=reasons, comment=comment)
    StoppedTopic.objects.get_or_create(voter=ballot.voter, topic=topic, defaults={"ballot": ballot})
    ballot.voter.topic_limits = None
    return skip, topic


@transaction.atomic
def resume_topic(voter: Voter, topic_id: int) -> Topic | None:
    """None if they had not stopped it, so it is safe to repeat."""
    lock(voter)
    topic = stopped_topics(voter).filter(pk=topic_id).first()
    if topic:
        voter.stopped_topics.filter(topic=topic).delete()
        voter.topic_limits = None
        revise_own_quota(voter)
    return topic


def stopped_topics(voter: Voter) -> QuerySet[Topic]:
    """No query for someone who is known to have none."""
    return Topic.objects.filter(pk__in=queries.topic_limits(voter).stopped)


def has_stopped_a_topic(voter: Voter, vote: LastVote) -> bool:
    """Whether undoing this vote would resume one."""
    if vote.choice != Choice.SKIP or not queries.topic_limits(voter).stopped:
        return False
    return voter.stopped_topics.filter(ballot=vote.ballot_id).exists()


@receiver(person_anonymised)
def forget_stops(person: Person, **_: Any) -> None:
    StoppedTopic.objects.filter(voter__person=person).delete()
