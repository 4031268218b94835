"""The compose file's own commands and environment, run on loopback. The image itself is not built."""

import json
import os
import re
import secrets
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from scenes.installation import Installation
from scenes.needs import ROOT, program
from scenes.services import free_port, wait_until
from tests.smoke import import_answers, vote_and_rank

GIVEN = {
    "PALATE_URL": "https://palate.example.org",
    "PALATE_SECRET_KEY": secrets.token_hex(32),
    "POSTGRES_PASSWORD": "pw",
}
FROM_PROXY = {"Host": "palate.example.org", "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"}


def compose(**variables):
    command = [program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(
        command, cwd=ROOT, env={"PATH": os.environ["PATH"], **variables}, capture_output=True, text=True
    )


@pytest.mark.parametrize("variable", ["PALATE_URL", "PALATE_SECRET_KEY"])
def test_production_refuses_to_start_with_a_hint(tmp_path, variable):
    with Installation(tmp_path, env=GIVEN | {"PALATE_PRODUCTION": "true", variable: ""}) as palate:
        done = palate.run("web", check=False)
    assert done.returncode == 1
    assert re.fullmatch(f"palate: Set {variable} .*\n", done.stderr)


def test_the_compose_file_validates_and_names_a_missing_value():
    services = json.loads(compose(**GIVEN).stdout)["services"]
    assert all("healthcheck" in service and service["volumes"] for service in services.values())
    assert re.search(r"^USER palate$", (Path(services["web"]["build"]["context"]) / "Dockerfile").read_text(), re.M)
    assert "set PALATE_URL" in compose(**GIVEN | {"PALATE_URL": ""}).stderr


@pytest.mark.skipif("PALATE_TEST_DATABASE_URL" not in os.environ, reason="runs under `make test-postgres`")
def test_the_services_rank_votes_behind_an_https_proxy_and_pass_their_health_checks(palate):
    services = [each for each in json.loads(compose(**GIVEN).stdout)["services"].values() if "build" in each]
    (environment,) = {json.dumps(service["environment"], sort_keys=True) for service in services}
    # Only where things listen is changed.
    palate.env |= json.loads(environment) | {name: palate.env[name] for name in ("DATABASE_URL", "REDIS_URL")}
    palate.env["PALATE_LOG_LEVEL"] = "DEBUG"

    moved = {"0.0.0.0": "127.0.0.1", "8000": str(palate.port), "8100": str(free_port())}

    def here(command):
        return [re.sub(r"0\.0\.0\.0|8000|8100", lambda found: moved[found[0]], part) for part in command]

    def passes(check):
        name, *arguments = here(check[1:])
        command = {"python": [sys.executable], "palate": palate.command}[name]
        return subprocess.run([*command, *arguments], env=palate.env, capture_output=True).returncode == 0

    assert "no issues (0 silenced)" in palate.run("check", "--deploy", "--fail-level", "WARNING").stdout
    assert not passes(["CMD", "palate", "alive"])
    token = import_answers(palate)
    for number, service in enumerate(services):
        palate.start(number, *here(service["command"])[1:])
    for check in {tuple(service["healthcheck"]["test"]) for service in services}:
        wait_until(lambda check=check: passes(check), seconds=120)

    palate.headers = FROM_PROXY
    assert vote_and_rank(palate, token) == ["long", "short"]
    with urllib.request.urlopen(urllib.request.Request(f"{palate.url}/accounts/login/", headers=FROM_PROXY)) as page:
        assert "Secure" in page.headers["Set-Cookie"]
        assert "max-age" in page.headers["Strict-Transport-Security"]
    lines = [json.loads(line) for line in palate.log.splitlines() if line.startswith("{")]
    assert any(line.get("route", "").endswith("/vote") for line in lines)
    assert token not in palate.log
    assert "Question 1" not in palate.log
