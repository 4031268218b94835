"""`/healthz`, and what people are told, while the database takes no votes."""

import errno
import threading
from contextlib import contextmanager
from unittest import mock

import psycopg
import pytest
from django.db import OperationalError, connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from jobs.models import Heartbeat
from palate.operations import health
from palate.operations.faults import Fault
from scenes.making import Api, next_ballot, signed_in
from voting.models import Vote

pytestmark = pytest.mark.django_db(transaction=True)
on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="is about SQLite's file")
on_postgres = pytest.mark.skipif(connection.vendor != "postgresql", reason="is about PostgreSQL's tables")


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = mock.Mock(return_value=0)
    monkeypatch.setattr(health, "monotonic", clock)
    monkeypatch.setattr(health, "storage", health.StorageWatch())
    monkeypatch.setattr(health, "LOCK_WAIT_MILLISECONDS", 1)
    return clock


@pytest.fixture
def health_at(clock):
    def ask(seconds):
        clock.return_value = seconds
        reply = Client().get("/healthz")
        return reply.status_code, reply.json()["status"]

    return ask


def run(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)


@contextmanager
def read_only():
    switch = "PRAGMA query_only = {}" if connection.vendor == "sqlite" else "SET default_transaction_read_only = {}"
    run(switch.format("on"))
    try:
        yield
    finally:
        run(switch.format("off"))


@contextmanager
def another_writer():
    holds, may_end = threading.Event(), threading.Event()

    def write():
        with transaction.atomic():  # On SQLite, that takes the lock.
            if connection.vendor == "postgresql":
                run("LOCK TABLE voting_vote")
            holds.set()
            may_end.wait()
        connection.close()

    writer = threading.Thread(target=write)
    writer.start()
    try:
        assert holds.wait(60)
        yield
    finally:
        may_end.set()
        writer.join()


def refusing_votes(cause):
    error = OperationalError()
    error.__cause__ = cause
    return mock.patch("voting.queries._write_together", side_effect=error)


@pytest.mark.parametrize("host", ["192.0.2.7:8000", "[2001:db8::7]:8000", "web:8000", "palate_web_1:8000"])
def test_monitors_may_call_by_any_name_but_people_may_not(admin, host):
    assert Client().get("/healthz", headers={"Host": host}).status_code == 200
    assert Api(admin).client.get("/metrics", headers={"Host": host}).status_code == 200
    assert Client().get("/metrics", headers={"Host": host}).status_code == 401
    assert Client().get("/accounts/login/", headers={"Host": host}).status_code == 400


def test_a_crowd_of_checks_makes_one_write_a_second_and_leaves_no_row(health_at):
    assert health_at(0) == (200, "ok")
    with CaptureQueriesContext(connection) as queries:
        assert health_at(0.9) == (200, "ok")
    assert not queries
    assert not Heartbeat.objects.exists()


def test_a_read_only_database_fails_the_check_and_tells_the_voter_why(admin, study, health_at):
    ballot = next_ballot(admin, study)
    api, browser = Api(admin), signed_in(admin)
    browser.raise_request_exception = api.client.raise_request_exception = False
    with read_only():
        assert health_at(0) == (503, Fault.READ_ONLY.value)
        refused = api.post(f"/ballots/{ballot.pk}/vote", choice="left")
        assert (refused.status_code, refused.json()) == (503, {"detail": Fault.READ_ONLY.value})
        page = browser.post("/studies/new/", {"name": "Another"}, headers={"Accept": "text/html"})
        assert page.status_code == 503
        assert f"<p>{Fault.READ_ONLY.value}</p>" in page.text
        status = browser.get("/status/").text
        assert Fault.READ_ONLY.value in status
        assert "Votes are still saved" not in status

    assert health_at(1) == (200, "ok")
    assert api.post(f"/ballots/{ballot.pk}/vote", choice="left").status_code < 300
    assert Vote.objects.count() == 1


@on_sqlite
def test_a_full_database_fails_the_check_before_any_vote_is_tried(health_at):
    run("VACUUM")
    run("PRAGMA max_page_count = 1")  # No more than it has.
    try:
        assert health_at(0) == (503, Fault.FULL.value)
    finally:
        run(f"PRAGMA max_page_count = {2**30}")
    assert health_at(1) == (200, "ok")


@on_postgres
def test_a_vote_that_found_no_room_fails_the_check_though_a_trial_would_fit(member, study, health_at):
    ballot = next_ballot(member, study)
    with refusing_votes(psycopg.errors.DiskFull()):
        refused = Api(member).post(f"/ballots/{ballot.pk}/vote", choice="left")
    assert (refused.status_code, refused.json()) == (503, {"detail": Fault.FULL.value})
    assert [health_at(seconds)[0] for seconds in (0, 59, 60)] == [503, 503, 200]


def test_a_full_temporary_folder_does_not_fail_the_check(member, health_at):
    with mock.patch("studies.api.studies_visible", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        assert Api(member).get("/studies").status_code == 503
    assert health_at(0) == (200, "ok")


def test_another_writer_fails_the_check_only_after_a_whole_minute(health_at):
    with another_writer():
        assert [health_at(seconds)[0] for seconds in (0, 30, 59, 60)] == [200, 200, 200, 503]
    assert health_at(61) == (200, "ok")


def test_two_writers_far_apart_do_not_count_as_one(health_at):
    for seconds in (0, 300):
        with another_writer():
            assert health_at(seconds) == (200, "ok")


def test_a_lock_that_has_cost_a_vote_fails_the_check_at_once(member, study, health_at):
    ballot = next_ballot(member, study)
    with refusing_votes(None):
        assert Api(member).post(f"/ballots/{ballot.pk}/vote", choice="left").status_code == 503
    with another_writer():
        assert health_at(1) == (503, Fault.BUSY.value)
    assert health_at(2) == (200, "ok")


@on_sqlite
def test_votes_wait_as_long_as_before_after_a_check(health_at):
    with another_writer():
        health_at(0)
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA busy_timeout").fetchone() == (20_000,)


def test_a_crash_in_the_api_is_answered_in_json(member):
    api = Api(member)
    api.client.raise_request_exception = False
    with mock.patch("studies.api.studies_visible", side_effect=ValueError):
        reply = api.get("/studies")
    assert reply.status_code == 500
    assert "has been logged" in reply.json()["detail"]
