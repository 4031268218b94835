"""What members read while the ranking job raises."""

from unittest import mock

import pytest

from jobs.models import Job
from jobs.running import run_job
from rankings.jobs import request_refresh
from scenes.making import MODELS, run_jobs, signed_in, vote_for
from tests.pages import collapse

FAILED = "Working out the results failed. No vote is lost"


@pytest.fixture
def worker(monkeypatch):
    """A real heartbeat would lapse on a slow machine."""
    monkeypatch.setattr("rankings.updating.has_worker", lambda queue: True)


def fail_to_rank(study):
    request_refresh(study.pk)
    with mock.patch("rankings.refresh.refresh", side_effect=ValueError):
        run_job(Job.objects.get(kind="rankings.refresh", state=Job.State.QUEUED).pk)


def read(person, page):
    return collapse(signed_in(person).get(f"/studies/demo/{page}").text)


@pytest.mark.parametrize("page", ["me/", "me/result/", "team/", "team/head-to-head/"])
def test_members_are_told_of_the_failure_and_not_that_nobody_has_voted(worker, member, colleague, study, page):
    vote_for(member, study, MODELS, times=2)
    fail_to_rank(study)
    text = read(member, page)
    assert FAILED in text
    assert "Please tell an admin." in text
    assert "voted yet" not in text + read(colleague, "me/")


def test_with_no_worker_either_nobody_reads_that_there_are_no_votes(member, colleague, study):
    vote_for(member, study, MODELS, times=2)
    assert "Your votes are saved" in read(member, "me/")
    assert "votes are saved" in read(colleague, "me/")


def test_an_earlier_ranking_stays_with_a_warning_until_the_job_works_again(worker, admin, study):
    vote_for(admin, study, MODELS, times=2)
    run_jobs()
    vote_for(admin, study, MODELS, times=1)
    fail_to_rank(study)
    text = read(admin, "team/")
    assert f"This page is out of date. {FAILED}" in text
    assert MODELS[0] in text

    request_refresh(study.pk)
    run_jobs()
    assert FAILED not in read(admin, "team/")
