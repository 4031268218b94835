"""What a release stored opens whole. Each test makes one visit, because a visit takes seconds."""

import json
import subprocess
import sys
from pathlib import Path

from scenes.installation import Installation
from tests.releases.comparing import find_breaks, find_lost_values
from tests.releases.records import read_keys, read_record, unpack

VISITING = Path(__file__).with_name("visiting.py")
RENAMED_MODELS = {("rankings", "profile"): "personanalysis"}  # Their tables stay.


def visit(palate, release, extent, *command):
    environment = palate.env | {"DJANGO_SETTINGS_MODULE": "palate.settings", "PALATE_ALLOWED_HOSTS": "testserver"}
    arguments = [sys.executable, VISITING, release / "keys.json", extent, *command]
    done = subprocess.run(arguments, env=environment, cwd=palate.folder, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout)


def follow_renamed_models(content_types):
    """Django lists the name of each model's class, and a migration that renames one rewrites that row."""
    for pk, name in content_types["model"].items():
        content_types["model"][pk] = RENAMED_MODELS.get((content_types["app_label"][pk], name), name)


def check_visit(found, recorded, keys):
    follow_renamed_models(recorded["tables"]["django_content_type"])
    assert find_lost_values(recorded["tables"], found["tables"]) == []
    for part in ("replies", "frozen_reports", "new_vote"):
        assert find_breaks(recorded[part], found[part], part) == []
    assert found["new_vote"]["votes_added"] == 1

    places = found["private_task"]
    assert places.pop("member") == recorded["private_task"]["member"] != []
    assert places == {"colleague": [], "manager": [], "admin": []}

    decrypted = [f"Bearer {keys['provider_key']}", keys["provider_header"]]
    assert found["waiting_job"] == {"state": "done", "sent": [decrypted], "answer_is_stored": True}


def test_a_released_database_is_migrated_and_works_as_it_did(release, tmp_path):
    keys = read_keys(release)
    data = tmp_path / "data"
    data.mkdir()
    (data / "palate.sqlite3").write_bytes(unpack(release, "database.sqlite3"))
    (data / "secret-key").write_text(keys["secret_key"])
    with Installation(tmp_path) as palate:
        # Any command that needs the database migrates it first.
        found = visit(palate, release, "full", "export", "prompts", "--study", "simulated", "--out", "prompts.csv")
    recorded = read_record(release, "visit")
    check_visit(found, recorded, keys)
    assert found["session_signs_in"]
    assert found["password_signs_in"]
    assert find_breaks(recorded["exports"], found["exports"]) == []
    assert set(found["result_pages"].values()) == {200}


def test_a_released_backup_is_restored_under_another_secret_key_and_works_as_it_did(release, palate):
    """On PostgreSQL under `make test-postgres`."""
    keys = read_keys(release)
    (palate.folder / "backup").write_bytes(unpack(release, "backup.sqlite3"))
    # Sessions, and the ids that exports make up for prompts, depend on the key. A brief visit leaves them out.
    found = visit(palate, release, "brief", "restore", "backup")
    recorded = read_record(release, "visit")
    # These are encrypted anew, and the waiting job shows that they still hold the same.
    del recorded["tables"]["studies_endpoint"]["encrypted_key"]
    del recorded["tables"]["studies_contestant"]["encrypted_headers"]
    check_visit(found, recorded, keys)
