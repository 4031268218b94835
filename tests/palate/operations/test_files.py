"""Files in a whole installation: its logs, its storage and its backups."""

import random
import sqlite3
from contextlib import closing

import pytest
from PIL import Image

from scenes.documents import pdf_of, saved, text_page
from scenes.installation import installation_under_test
from scenes.providers.fake import Behaviour, FakeProvider
from scenes.services import wait_until

pytestmark = pytest.mark.long_journey

PLANTED = "xylophonic"
EXPORTS = ("prompts", "answers", "votes", "rankings", "battles", "pairs")


@pytest.fixture
def provider():
    with FakeProvider({"one": Behaviour(f"It says {PLANTED}."), "other": Behaviour(f"About {PLANTED}.")}) as provider:
        yield provider


def vote_on_private_files(palate, provider):
    """Returns the author's token, the ballot's path, and each file's path with what it holds."""
    for name in provider.models:
        palate.run("addmodel", name, "--study", "demo", "--url", provider.base_url, "--model", name, "--images")
    token = palate.json("adduser", "member@example.org", "--token")["token"]
    noise = Image.frombytes("RGB", (300, 300), random.Random(0).randbytes(270_000))
    files = [
        ("files", (f"{PLANTED}.pdf", pdf_of(text_page(f"The {PLANTED} merger is agreed.")))),
        ("files", (f"{PLANTED}.png", saved(noise, "PNG"))),
    ]
    sent = palate.serve().fetch("POST", "/studies/demo/tasks", token, data={"prompt": "Sum up"}, files=files)
    ballot = f"/ballots/{sent.raise_for_status().json()['id']}"
    wait_until(lambda: palate.api("GET", ballot, token)["ready"], seconds=60, what="the answers")
    palate.api("POST", f"{ballot}/vote", token, {"choice": "left"})
    paths = [f"/files/{file['id']}" for file in palate.api("GET", ballot, token)["files"]]
    return token, ballot, {path: palate.fetch("GET", path, token).content for path in paths}


def stored_bytes(palate):
    """Every file of the installation's, with a fresh backup, which holds all rows on either database."""
    backup = palate.folder / "backup"
    backup.unlink(missing_ok=True)
    palate.run("backup", backup)
    return b"".join(path.read_bytes() for path in palate.folder.rglob("*") if path.is_file())


def test_a_private_file_reaches_nobody_else_and_leaves_no_trace_once_deleted(palate, provider):
    token, ballot, files = vote_on_private_files(palate, provider)
    text, picture = files.values()
    assert PLANTED.encode() in text
    admin = palate.json("adduser", "admin@example.org", "--role", "admin", "--token")["token"]
    palate.api("POST", "/studies/demo/close", admin)

    assert [palate.fetch("GET", path, admin).status_code for path in files] == [404, 404]
    routes = ["/studies/demo/prompts", "/me/export", *(f"/studies/demo/exports/{kind}" for kind in EXPORTS)]
    for route in routes:
        assert PLANTED not in palate.fetch("GET", route, admin).raise_for_status().text, route
    for kind in EXPORTS:
        assert PLANTED not in palate.run("export", kind, "--study", "demo").stdout, kind
    assert f"The {PLANTED} merger" in palate.fetch("GET", "/me/export", token).text
    samples = [picture[start : start + 32] for start in range(1000, len(picture) - 1000, 10_000)]
    stored = stored_bytes(palate)
    assert PLANTED.encode() in stored
    assert any(sample in stored for sample in samples)

    palate.api("DELETE", f"{ballot}/task", token)
    assert [palate.fetch("GET", path, token).status_code for path in files] == [404, 404]
    stored = stored_bytes(palate)
    assert PLANTED.encode() not in stored
    assert not any(sample in stored for sample in samples)


def test_a_backup_with_files_restores_from_sqlite(palate, provider, tmp_path):
    """Into PostgreSQL under `make test-postgres`."""
    with installation_under_test(tmp_path / "old", embedded=True) as old:
        token, ballot, files = vote_on_private_files(old, provider)
        before = old.api("GET", ballot, token)
        backup = old.run("backup", tmp_path).stdout.strip()
    palate.run("restore", backup)
    palate.serve()
    assert palate.api("GET", ballot, token) == before
    assert {path: palate.fetch("GET", path, token).content for path in files} == files

    palate.run("backup", tmp_path / "newer")
    with closing(sqlite3.connect(tmp_path / "newer")) as newer:
        pictures = newer.execute("SELECT content FROM studies_attachment WHERE media_type <> ''").fetchall()
    assert pictures == [(list(files.values())[1],)]
