"""Plain SQL must read and write exactly what the ORM would."""

import pytest

from scenes.making import next_ballot, signed_in
from tests.voting.ballots.scenes import refit
from voting.ballots.casting import cast_vote
from voting.ballots.dealing import deal_ballot
from voting.models import Ballot, Vote
from voting.voters import voter_for


def cells(row):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


def test_joined_rows_are_read_as_the_orm_reads_them(member, study):
    ballot = next_ballot(member, study)
    stored = Ballot.objects.get(pk=ballot.pk)
    assert cells(ballot) == cells(stored)
    assert cells(ballot.voter) == cells(stored.voter)
    assert cells(ballot.voter.study) == cells(stored.voter.study)


def test_a_dealt_ballot_is_stored_whole(member, study):
    refit(study)
    ballot = deal_ballot(voter_for(member, study))
    stored = Ballot.objects.get(pk=ballot.pk)
    assert cells(ballot) == cells(stored)
    assert cells(ballot.prompt) == cells(stored.prompt)


def test_a_vote_is_stored_whole_with_its_ballot_and_its_voters_count(member, study):
    refit(study)
    comment = "100% '); DROP TABLE voting_vote; -- %s ünï"
    vote = cast_vote(next_ballot(member, study), "tie", reasons=["tone", "clear"], comment=comment)
    stored = Vote.objects.get()
    assert cells(stored) == cells(vote)
    assert cells(stored.ballot) == cells(vote.ballot)
    assert stored.voter.votes_cast == 1


@pytest.mark.parametrize("has_shortlists", [False, True])
def test_a_vote_and_the_next_pair_take_few_queries(member, study, has_shortlists, django_assert_max_num_queries):
    """Each further query costs a crowd about 5% more processor time: run benchmarks.load before allowing one."""
    if has_shortlists:
        refit(study)
    browser = signed_in(member)
    ballot = next_ballot(member, study)
    with django_assert_max_num_queries(27):  # Four are savepoints, and one may be a second search for prompts.
        page = browser.post(f"/ballots/{ballot.pk}/vote/", {"choice": "left"}, headers={"HX-Request": "true"})
    assert f'data-ballot="{next_ballot(member, study).pk}"' in page.text
    assert f"/ballots/{ballot.pk}/undo/" in page.text
