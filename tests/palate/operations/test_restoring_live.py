"""Restoring a backup under the hands of voters and of the ranking jobs."""

import pytest

from jobs.leases import Run
from jobs.models import Job
from palate.operations import backups
from rankings import refresh
from rankings.analysis import job
from rankings.models import Analysis, Snapshot, Standing
from scenes.making import MODELS, Api, make_person, next_ballot, run_jobs, vote_for
from studies.models import Study
from tests.racing import race
from voting.models import Vote

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def restore(study, member, tmp_path, django_db_blocker):
    """Goes back to the moment when `member` had cast three votes, and had a fourth ballot and a token."""
    vote_for(member, study, MODELS, times=3)
    run_jobs()

    def restore():
        backups.restore_backup(tmp_path / "backup")

    restore.ballot = next_ballot(member, study)
    restore.api = Api(member)
    with django_db_blocker.unblock():  # A backup is a database of its own.
        backups.write_backup(tmp_path / "backup")
        yield restore


def ranked_votes():
    team = [snapshot.team["votes"] for snapshot in Snapshot.objects.all()]
    return team, sum(standing.result["votes"] for standing in Standing.objects.all())


@pytest.mark.parametrize(
    ("module", "handler", "long_step"), [(refresh, refresh.refresh, "fit_pooled"), (job, job.analyse, "run_parts")]
)
def test_a_job_that_read_the_votes_before_a_restore_stores_nothing(
    study, member, restore, monkeypatch, module, handler, long_step
):
    vote_for(member, study, MODELS, times=5)
    compute = getattr(module, long_step)

    def restore_meanwhile(*arguments, **options):
        result = compute(*arguments, **options)
        restore()
        return result

    with monkeypatch.context() as patch:
        patch.setattr(module, long_step, restore_meanwhile)
        handler(Run(Job()), study.pk)
    assert (Vote.objects.count(), ranked_votes()) == (3, ([3], 3))

    run_jobs()
    assert ranked_votes() == ([3], 3)
    assert Analysis.objects.get().revision == Study.objects.get().revision


def test_a_worker_forgets_the_votes_of_before_a_restore(study, member, restore, monkeypatch):
    """As many new votes come as were lost, and on PostgreSQL under the same ids."""
    monkeypatch.setattr("rankings.vote_rows.RECENT_VOTES", (1,))
    vote_for(make_person("gone"), study, MODELS, times=6)
    run_jobs()
    restore()
    vote_for(member, study, MODELS[::-1], times=6)
    run_jobs()
    assert [standing.result["votes"] for standing in Standing.objects.all()] == [9]


def test_a_vote_that_meets_a_restore_is_stored_after_it_or_replaced_with_the_rest(study, restore, monkeypatch):
    monkeypatch.setattr(backups, "_migrate_file", lambda: None)  # Slow, and this file is up to date.

    def vote():
        reply = restore.api.post(f"/ballots/{restore.ballot.pk}/vote", choice="left")
        following = restore.api.post("/studies/demo/ballots")
        return reply.status_code, following.status_code

    stored = set()
    for at in (1, 3, 5, 8, 14):
        replies, _ = race(vote, restore, at=at)
        assert replies == (200, 200)
        stored.add(Vote.objects.count())
        restore()
    for at in (2, 70):
        _, replies = race(restore, vote, at=at)
        assert replies == (200, 200)
        stored.add(Vote.objects.count())
    assert Vote.objects.count() == 4
    assert stored <= {3, 4}
