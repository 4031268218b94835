import json
import sqlite3
from contextlib import closing

import pytest

from scenes.installation import Installation, installation_under_test
from scenes.providers.fake import FakeProvider
from tests.smoke import import_answers, vote_and_rank

FILL = """
from palate.example.study import create_example_study
from studies.live.endpoints import add_live_model
from studies.models import Study
create_example_study()
add_live_model(Study.objects.get(slug="smoke"), "Live", base_url="{url}", model_id="fake", key="sk-planted")
"""
SURVEY = """
import json
from django.apps import apps
from exchange.models import PromptIdSecret
from studies.live.calling import target_of
from providers.conversations import Conversation
from providers.client import complete
from studies.models import Contestant
passing = ("jobs", "rankings")  # The running app goes on changing these.
models = [model for model in apps.get_models(include_auto_created=True) if model._meta.app_label not in passing]
models.remove(PromptIdSecret)  # A restore under another secret key adds its one row.
reply = complete(target_of(Contestant.objects.get(name="Live").live_model), Conversation.from_question("Hello?"))
print(json.dumps({"rows": {model._meta.label: model.objects.count() for model in models}, "call": reply.outcome}))
"""
ADD_AND_DELETE_GROUP = """
from accounts.models import Group
group = Group.objects.create(name="Passing")
print(group.pk)
group.delete()
"""


def shell(palate, script):
    return palate.run("shell", "--no-imports", "--command", script).stdout


@pytest.mark.long_journey
def test_a_running_embedded_installation_moves_to_another_and_back_whole(palate, tmp_path):
    """The other is on PostgreSQL under `make test-postgres`, and has a secret key of its own."""
    with (
        FakeProvider(api_key="sk-planted") as provider,
        installation_under_test(tmp_path / "old", embedded=True) as old,
    ):
        token = import_answers(old)
        shell(old, FILL.format(url=provider.base_url))
        vote_and_rank(old.serve(), token)
        old.settle()
        backup = old.run("backup", tmp_path).stdout.strip()
        survey, ranking = shell(old, SURVEY), old.api("GET", "/studies/smoke/rankings/me", token)
        assert json.loads(survey)["call"] == "complete"
        assert json.loads(survey)["rows"]["voting.Vote"] > 300

        palate.run("restore", backup)
        assert shell(palate, SURVEY) == survey
        assert palate.serve().api("GET", "/studies/smoke/rankings/me", token)["ranking"] == ranking["ranking"]
        palate.settle()  # A restore has everything fitted again.
        assert palate.api("GET", "/studies/smoke/rankings/me", token)["ranking"] == ranking["ranking"]
        ballot = palate.api("POST", "/studies/example/ballots", token)
        palate.api("POST", f"/ballots/{ballot['id']}/vote", token, {"choice": "tie"})

        palate.run("backup", tmp_path / "newer")
        assert "--yes" in old.run("restore", tmp_path / "newer", check=False).stderr
        old.run("restore", tmp_path / "newer", "--yes")
        assert (
            old.request("POST", f"/api/v1/ballots/{ballot['id']}/vote", token=token, body={"choice": "left"})[0] == 409
        )
        assert json.loads(shell(old, SURVEY))["call"] == "complete"


def test_a_restore_never_hands_out_the_id_of_a_deleted_row_again(palate, tmp_path):
    """An adopted plan keeps a deleted group's id, and would give its model to the next group that is made."""
    with installation_under_test(tmp_path / "old", embedded=True) as old:
        first = int(shell(old, ADD_AND_DELETE_GROUP))
        palate.run("restore", old.run("backup", tmp_path / "there").stdout.strip())
        second = int(shell(palate, ADD_AND_DELETE_GROUP))
        old.run("restore", palate.run("backup", tmp_path / "back").stdout.strip())
        assert first < second < int(shell(old, ADD_AND_DELETE_GROUP))


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """An installation that had a person in it, but lacked some migrations, when a command came to use it."""
    with Installation(tmp_path_factory.mktemp("upgraded")) as palate:
        palate.run("migrate", "accounts")
        shell(palate, "from accounts.people import add_person; add_person(email='early@example.org')")
        palate.run("adduser", "late@example.org")
        (backup,) = (palate.folder / "data" / "backups").iterdir()
        yield palate, backup


@pytest.mark.long_journey
def test_an_upgrade_first_makes_a_backup_that_the_newer_release_can_restore(upgraded):
    palate, backup = upgraded
    assert backup.stat().st_mode & 0o077 == 0
    assert "People: 1." in palate.run("restore", backup, "--yes").stdout


@pytest.mark.long_journey
def test_a_damaged_or_newer_backup_is_refused(upgraded, tmp_path):
    palate, backup = upgraded
    (tmp_path / "cut").write_bytes(backup.read_bytes()[:5000])
    (tmp_path / "newer").write_bytes(backup.read_bytes())
    with closing(sqlite3.connect(tmp_path / "newer")) as file, file:
        file.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('voting', '9999_later', '2030-01-01')")
    assert "is damaged" in palate.run("restore", tmp_path / "cut", "--yes", check=False).stderr
    assert "newer Palate" in palate.run("restore", tmp_path / "newer", "--yes", check=False).stderr
