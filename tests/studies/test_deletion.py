"""Deleting a study that is too big for one transaction."""

import sqlite3
from contextlib import closing
from pathlib import Path
from uuid import UUID

import pytest
from django.db import connection, transaction
from django.urls import get_resolver, reverse

from exchange.exports.own_data import own_records
from exchange.importing.storing.bundles import store_bundle
from exchange.readers.problems import ReadError
from exchange.readers.records import Bundle, PromptRow
from jobs.models import Job
from palate.operations.deleted_rows import drop_deleted_studies
from scenes.making import MODELS, Api, make_study, next_ballot, run_jobs, signed_in, vote_for
from scenes.needs import ROOT
from studies import lifecycle
from studies.jobs import CLEAR_DELETED
from studies.lifecycle import delete_study
from studies.models import Reply, Study
from tests.access.scene import Scene
from tests.access.test_every_route import walk
from tests.turns import count_rows, crashing, short_turns


@pytest.fixture
def never_cleared(monkeypatch):
    """As if the process died as soon as the study had been marked."""
    monkeypatch.setattr(lifecycle, "clear_or_queue", lambda study_id: None)


def test_a_small_study_is_wholly_gone_when_the_request_ends(admin, member, study):
    vote_for(member, study, MODELS, times=2)
    delete_study(study, by=admin)
    assert not any(count_rows().values())
    assert not Job.objects.filter(kind=CLEAR_DELETED.name).exists()


@pytest.mark.django_db(transaction=True)
def test_votes_elsewhere_get_in_while_a_big_study_is_cleared_away(admin, member):
    def vote():
        assert not connection.in_atomic_block
        vote_for(member, other, MODELS, times=1)

    other = make_study("other", prompts=20)
    study = make_study(prompts=2)
    vote_for(member, study, MODELS, times=2)
    with short_turns(vote) as gaps:
        delete_study(study, by=admin)
        assert Study.deleted.exists()
        run_jobs(queues=["bulk"])
    assert not Study.deleted.exists()
    assert other.votes.count() == len(gaps) > 5
    assert Reply.objects.count() == 20 * len(MODELS)


@pytest.mark.django_db(transaction=True)
def test_the_sweep_finishes_a_deletion_after_a_crash(admin, member, study):
    vote_for(member, study, MODELS, times=2)
    with crashing():
        delete_study(study, by=admin)
    assert Reply.objects.exists()
    run_jobs()
    assert not any(count_rows().values())


def test_its_slug_is_free_at_once_and_a_new_study_keeps_its_own_rows(admin, study, never_cleared):
    delete_study(study, by=admin)
    successor = make_study(study.slug)
    run_jobs()
    assert list(Study._base_manager.all()) == [successor]
    assert Reply.objects.count() == 4 * len(MODELS)


def test_a_ballot_that_was_open_takes_no_vote(admin, member, study, never_cleared):
    ballot = next_ballot(member, study)
    delete_study(study, by=admin)
    assert Api(member).post(f"/ballots/{ballot.pk}/vote", choice="left").status_code == 404
    assert signed_in(member).post(f"/ballots/{ballot.pk}/vote/", {"choice": "left"}).status_code == 404


def test_an_import_that_was_under_way_is_refused(admin, study, never_cleared):
    delete_study(study, by=admin)
    with pytest.raises(ReadError, match="removed during the import"):
        store_bundle(study, Bundle(prompts=[PromptRow(turns=("Late?",))]), name="late")


@pytest.mark.long_journey
def test_with_something_of_everything_it_vanishes_from_every_route_and_then_from_every_table(db, never_cleared):
    scene = Scene()
    study = scene.study
    Study.objects.filter(pk=study.pk).update(name="Doomed study")
    delete_study(study, by=scene.people["admin"])

    for role in ("member", "admin"):
        person = scene.people[role]
        assert not [record for record in own_records(person) if "study" in record]
        script = Api(person).client
        for route, parameters in walk(get_resolver().url_patterns):
            arguments = {name: scene.argument(route, name) for name in parameters}
            is_its_own = "slug" in arguments or any(isinstance(value, UUID) for value in arguments.values())
            for method in ("get", "post") if is_its_own else ("get",):
                with transaction.atomic():
                    client = script if route.startswith("api:") else signed_in(person)
                    reply = client.generic(method.upper(), reverse(route, kwargs=arguments))
                    text = reply.getvalue().decode(errors="replace")
                    transaction.set_rollback(True)
                assert reply.status_code < 500, route
                assert "Doomed study" not in text, route
                assert reply.status_code >= 400 or not text or not is_its_own, route

    with short_turns():
        run_jobs()
    assert {table for table, rows in count_rows().items() if rows} <= {"studies_endpoint"}


@pytest.mark.long_journey
def test_a_backup_made_meanwhile_holds_nothing_of_it(palate, tmp_path):
    script = """
from palate.operations.database import prepare_database
from scenes.making import MODELS, add_answers, make_person, make_study, vote_for
from studies.deletion import withdraw
prepare_database()
member = make_person("member")
vote_for(member, make_study("kept"), MODELS, times=2)
study = make_study(prompts=0)
add_answers(study, ["confidential"], MODELS)
vote_for(member, study, MODELS, times=1)
withdraw(study)
"""
    palate.env["PYTHONPATH"] = str(ROOT)
    palate.run("shell", "--no-imports", "--command", script)
    backup = Path(palate.run("backup", tmp_path).stdout.strip())
    assert b"confidential" not in backup.read_bytes()
    with closing(sqlite3.connect(backup)) as file:
        assert file.execute("SELECT slug FROM studies_study").fetchall() == [("kept",)]
        assert file.execute("SELECT count(*) FROM voting_vote").fetchone() == (2,)
    assert "Studies: 1." in palate.run("restore", backup, "--yes").stdout


def test_a_backup_from_before_studies_could_be_marked_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old")) as file:
        file.execute("CREATE TABLE studies_study (id, slug)")
    before = (tmp_path / "old").read_bytes()
    drop_deleted_studies(tmp_path / "old")
    assert (tmp_path / "old").read_bytes() == before
