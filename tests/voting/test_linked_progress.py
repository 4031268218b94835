"""An imported voter's votes count toward the goal of the member they are linked to, wherever it is shown."""

import pytest
from django.utils import timezone

from exchange.importing.linking import link_voter
from exchange.importing.storing.bundles import store_bundle
from exchange.importing.storing.undoing import undo_import
from exchange.readers.records import Bundle, VoteRow, Winner
from rankings.boards import Results
from reports.team.participation import participants
from scenes.making import MODELS, make_study, run_jobs, signed_in, vote_for
from voting.turnout.standing import turnout_of
from voting.visibility import Viewer

GOAL = 10


def import_votes(study, keys):
    votes = [VoteRow(*MODELS[:2], Winner.MODEL_A, key=f"old-{key}", where="", voter="Old self") for key in keys]
    return study.batches.get(pk=store_bundle(study, Bundle(votes=votes), name="votes").batch_id)


@pytest.fixture
def linked(member, admin):
    """The member has cast two votes, and has five more under another name."""
    member.last_login = timezone.now()
    member.save()
    study = make_study(target_votes=GOAL)
    vote_for(member, study, MODELS, times=2)
    import_votes(study, range(5))
    link_voter(study.voters.get(name="Old self"), member, by=admin)
    return study


def check_progress(study, member, admin, votes):
    client = signed_in(member)
    for path in ("/", "/studies/demo/vote/"):
        assert f'value="{votes}" max="{GOAL}"' in client.get(path).text
    assert turnout_of(study).votes[member.pk] == votes
    assert (member in turnout_of(study).to_mail) == (votes < GOAL)
    run_jobs()
    rows = participants(Results(study), Viewer(study, admin))
    assert [row.votes for row in rows if row.name == str(member)] == [votes]


def test_linked_votes_count_until_they_are_unlinked(linked, member, admin):
    check_progress(linked, member, admin, 7)
    vote_for(member, linked, MODELS, times=1)
    check_progress(linked, member, admin, 8)
    link_voter(linked.voters.get(name="Old self"), None, by=admin)
    check_progress(linked, member, admin, 3)


def test_a_later_import_counts_until_it_is_undone(linked, member, admin):
    batch = import_votes(linked, range(5, 8))
    check_progress(linked, member, admin, GOAL)
    undo_import(batch, by=admin)
    check_progress(linked, member, admin, 7)
