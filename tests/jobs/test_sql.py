"""Plain SQL must read and write exactly what the ORM would."""

from jobs.sql import fetch
from scenes.making import next_ballot
from voting.ballots.casting import cast_vote
from voting.models import Ballot, Vote


def cells(row):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


def test_joined_rows_are_read_as_the_orm_reads_them(member, study):
    ballot = next_ballot(member, study)
    stored = Ballot.objects.get(pk=ballot.pk)
    assert cells(ballot) == cells(stored)
    assert cells(ballot.voter) == cells(stored.voter)
    assert cells(ballot.voter.study) == cells(stored.voter.study)


def test_an_inserted_row_comes_back_whole(member, study):
    comment = "100% '); DROP TABLE voting_vote; -- %s ünï"
    vote = cast_vote(next_ballot(member, study), "tie", reasons=["tone", "clear"], comment=comment)
    assert cells(Vote.objects.get()) == cells(vote) == cells(fetch(Vote, "comment = %s", comment))
    assert fetch(Vote, "id = %s", vote.pk + 1) is None
