"""A damaged database, a disk without room and a lost secret key, as an operator meets them."""

import errno
import os
import re
import resource
from unittest import mock

import pytest
from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import NotSupportedError

from accounts.models import Person
from palate.management.base import greeting
from scenes.installation import installation_under_test
from scenes.making import signed_in
from studies.live.endpoints import add_live_model
from tests.smoke import import_answers

embedded_only = pytest.mark.skipif("PALATE_TEST_DATABASE_URL" in os.environ, reason="runs under `make test`")


@pytest.fixture
def embedded(tmp_path):
    with installation_under_test(tmp_path / "embedded", embedded=True) as installation:
        yield installation


def overwrite_header(content):
    return b"?" * 100 + content[100:]


def overwrite_second_half(content):
    half = len(content) // 2
    return content[:half] + b"?" * half


@pytest.mark.long_journey
@embedded_only
@pytest.mark.parametrize("damage", [overwrite_header, overwrite_second_half])
def test_a_restore_sets_a_damaged_database_aside(embedded, damage):
    embedded.run("adduser", "member@example.org")
    embedded.run("backup", "backup")
    data = embedded.folder / "data"
    damaged = damage((data / "palate.sqlite3").read_bytes())
    (data / "palate.sqlite3").write_bytes(damaged)

    refusal = embedded.run("backup", "another", check=False).stderr
    assert "palate: The database is damaged" in refusal
    assert "Traceback" not in refusal

    assert "People: 1." in embedded.run("restore", "backup", "--yes").stdout
    (kept,) = data.glob("damaged-*.sqlite3")
    assert b"?" * 100 in kept.read_bytes()


@pytest.mark.parametrize(("options", "refusal"), [([], "pass --yes"), (["--yes"], "not a Palate backup")])
def test_a_damaged_database_stays_without_consent_or_a_good_backup(tmp_path, options, refusal):
    (tmp_path / "junk").write_text("Not a backup.")
    with (
        mock.patch("palate.management.commands.restore.is_database_damaged", return_value=True),
        mock.patch("palate.management.commands.restore.set_database_aside") as set_aside,
        pytest.raises(CommandError, match=refusal),
    ):
        call_command("restore", str(tmp_path / "junk"), *options)
    set_aside.assert_not_called()


@pytest.mark.long_journey
def test_a_backup_that_does_not_fit_says_so_and_leaves_nothing_behind(palate, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    palate.run("adduser", "member@example.org")
    (tmp_path / "backups").mkdir()
    done = palate.run("backup", tmp_path / "backups", check=False, preexec_fn=limit_files)
    assert done.returncode == 1
    assert re.fullmatch("palate: The disk of .*backups is full or failing, so no backup was made.\n", done.stderr)
    assert not list((tmp_path / "backups").iterdir())


def test_a_restore_without_room_for_its_copy_says_so(db, tmp_path):
    (tmp_path / "backup").touch()
    no_room = mock.patch("shutil.copyfile", side_effect=OSError(errno.ENOSPC, "No space left on device"))
    with no_room, pytest.raises(CommandError, match="too full to restore"):
        call_command("restore", str(tmp_path / "backup"))


def test_a_database_that_is_too_old_is_named():
    too_old = NotSupportedError("SQLite 3.31 or later is required (found 3.26.0).")
    opening = mock.patch("palate.management.base.prepare_database", side_effect=too_old)
    with opening, pytest.raises(CommandError, match=r"cannot be used: SQLite 3\.31 or later"):
        call_command("adduser", "member@example.org")


@pytest.mark.long_journey
@embedded_only
def test_a_lost_secret_key_is_replaced_with_a_warning(embedded):
    assert embedded.run("adduser", "first@example.org").stderr == ""
    (embedded.folder / "data" / "secret-key").unlink()
    warning = embedded.run("adduser", "second@example.org").stderr
    assert re.fullmatch("palate: The secret key was missing, .*put the earlier key in that file.*\n", warning)


def test_a_changed_secret_key_gets_one_warning_and_the_earlier_key_none(admin, settings, capsys):
    def warning_under(key):
        settings.SECRET_KEY = key
        call_command("adduser", f"member{Person.objects.count()}@example.org")
        return capsys.readouterr().err

    settings.SECRET_KEY_IS_NEW = False
    warning_under("first")
    assert warning_under("second").startswith("palate: The secret key has changed. Everyone is signed out")
    assert warning_under("second") == warning_under("first") == ""


def test_keys_that_the_secret_cannot_open_are_counted_at_start_and_on_the_status_page(admin, study, settings):
    add_live_model(study, "Live", base_url="https://models.example.org/v1", model_id="live", key="sk-planted")
    assert "secret key" not in greeting()
    settings.SECRET_KEY = "another"
    assert "that it cannot open: 1." in greeting()
    assert "that it cannot open: 1." in signed_in(admin).get("/status/").text


@pytest.mark.long_journey
def test_exported_prompt_ids_outlast_two_moves_to_other_secret_keys(embedded, palate):
    import_answers(embedded)
    exported = embedded.run("export", "prompts", "--study", "smoke").stdout
    assert "palate-" in exported

    palate.run("restore", embedded.run("backup", embedded.folder / "first").stdout.strip())
    assert palate.run("export", "prompts", "--study", "smoke").stdout == exported

    embedded.env["PALATE_SECRET_KEY"] = "a third"
    embedded.run("restore", palate.run("backup", palate.folder / "second").stdout.strip(), "--yes")
    assert embedded.run("export", "prompts", "--study", "smoke").stdout == exported
