"""A marker is planted in a task, and sought in every table once the task has gone."""

from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from accounts.leavers import anonymise
from plans.instructions.trials import start_battle
from scenes.making import MODELS, Api, run_jobs, signed_in
from scenes.providers.fake import Behaviour
from studies.models import Prompt
from tests.studies.answering.scenes import generate
from tests.voting.battling import add_model
from voting.ballots.casting import Conflict
from voting.models import Battle, Vote
from voting.tasks.battles import start_task
from voting.voters import voter_for

MARKER = "xyzzy"


def tables_holding_the_marker():
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            if MARKER in str(cursor.fetchall()):
                found.add(table)
    return found


def draw_in_a_trial(person, study):
    """The path of a test of instructions that has drawn the study's only prompt."""
    ballot = start_battle(voter_for(person, study), study.contestants.get(name=MODELS[0]), "Be brief.")
    return f"/ballots/{ballot.pk}"


@pytest.fixture
def shared(api, member):
    """The path of a shared task, whose file and answers hold the marker."""
    file = SimpleUploadedFile(f"{MARKER}.txt", f"The word is {MARKER}.".encode())
    ballot = signed_in(member).post("/studies/demo/task/", {"prompt": "Sum this up", "file": file}).url.rstrip("/")
    run_jobs()
    api.post(f"{ballot}/vote", choice="left", comment=f"My {MARKER} note")
    assert api.post(f"{ballot}/share").status_code == 204
    return ballot


def test_deleting_a_shared_task_erases_every_copy_with_its_file_answers_and_notes(
    api, live_study, shared, member, colleague, manager
):
    voted = draw_in_a_trial(colleague, live_study)
    unvoted = draw_in_a_trial(member, live_study)
    run_jobs()
    theirs = Api(colleague)
    theirs.post(f"{voted}/follow-up", prompt=f"What is {MARKER}?")
    run_jobs()
    theirs.post(f"{voted}/vote", choice="left", comment=f"It quotes {MARKER}")
    dealt = theirs.post("/studies/demo/ballots").json()["id"]
    theirs.post(f"/ballots/{dealt}/vote", choice="tie", comment=f"Both quote {MARKER}")
    draw_in_a_trial(manager, live_study)  # Not answered yet.
    assert MARKER in signed_in(colleague).get(f"{voted}/").text
    in_studies = {"studies_prompt", "studies_attachment", "studies_reply"}
    assert tables_holding_the_marker() == in_studies | {"voting_battle", "voting_vote"}

    signed_in(member).post(f"{shared}/delete/")
    run_jobs()

    assert tables_holding_the_marker() == set()
    assert "has been deleted" in signed_in(colleague).get(f"{voted}/").text
    assert api.post(f"{unvoted}/follow-up", prompt="More").status_code == 409
    assert Vote.objects.counted().count() == 3


def test_a_servers_error_that_quotes_a_shared_task_goes_with_it(live_study, shared, member, provider):
    refusal = (401, f'{{"error": {{"message": "No key for {MARKER}"}}}}', {})
    add_model(live_study, provider, "Latecomer", Behaviour(response=refusal))
    job = generate(live_study)
    assert "Stopped calling" in f"{job.message} {job.result}"
    signed_in(member).post(f"{shared}/delete/")
    assert tables_holding_the_marker() == set()


def test_deleting_a_copy_leaves_the_original(live_study, shared, colleague):
    signed_in(colleague).post(f"{draw_in_a_trial(colleague, live_study)}/delete/")
    assert MARKER in Prompt.objects.get(erased_at=None, is_dealable=True).attachments[0].text


def test_a_task_that_is_deleted_just_as_it_is_drawn_is_not_copied(live_study, shared, member, colleague):
    drawn = Prompt.objects.get()
    signed_in(member).post(f"{shared}/delete/")
    with pytest.raises(Conflict, match="has been deleted"):
        start_task(voter_for(colleague, live_study), drawn, trial=tuple(live_study.contestants.all()))
    assert tables_holding_the_marker() == set()


@pytest.mark.parametrize("cause", ["expiry", "anonymising"])
def test_whatever_erases_a_task_erases_its_copies(live_study, shared, member, colleague, settings, cause):
    draw_in_a_trial(colleague, live_study)
    run_jobs()
    original = Prompt.objects.filter(author=member)
    original.update(is_private=True, is_dealable=False)  # These two causes spare a task that is shared.
    if cause == "expiry":
        settings.RETENTION_DAYS = 30
        original.update(created_at=timezone.now() - timedelta(days=31))
        run_jobs()
    else:
        anonymise(member, by=None)
    assert tables_holding_the_marker() == set()


def test_an_upgrade_finds_the_copies_made_before_it(live_study, shared, member, colleague):
    draw_in_a_trial(colleague, live_study)
    start_battle(voter_for(colleague, live_study), live_study.contestants.first(), "Be brief.", task="Their own task")
    run_jobs()
    Battle.objects.update(copied_from=None)

    import_module("voting.migrations.0007_find_copies").find_copies(apps, SimpleNamespace(connection=connection))
    signed_in(member).post(f"{shared}/delete/")

    assert tables_holding_the_marker() == set()
    assert Prompt.objects.get(erased_at=None).turns == ["Their own task"]
