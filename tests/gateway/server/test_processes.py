"""The gateway as an operator starts it."""

import json
import socket

import httpx2
import pytest

from scenes.installation import installation_under_test
from scenes.providers import quirks
from scenes.providers.fake import Behaviour, FakeProvider
from scenes.services import free_port, wait_until

SET_UP = """
import json
from types import SimpleNamespace
from tests.gateway.server.conftest import Office
office = Office(SimpleNamespace(base_url="{url}", models=["first", "second", "third"]))
print(json.dumps([office.anns, office.bens]))
"""
USE = "from plans.models import DailyUse; print(sum(use.requests for use in DailyUse.objects.all()))"
PLANTED = "marmalade-7731"


def shell(palate, script):
    return palate.run("shell", "--no-imports", "--command", script).stdout


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.long_journey
def test_serve_starts_a_gateway_that_stores_no_text_and_ends_with_it(tmp_path, pytestconfig):
    quoting = quirks.error(500, f"Could not read {PLANTED}")
    models = {"first": Behaviour(response=quoting), "second": Behaviour(f"Yes, {PLANTED}.")}
    with FakeProvider(models) as provider, installation_under_test(tmp_path, embedded=True) as palate:
        palate.env |= {"PYTHONPATH": str(pytestconfig.rootpath), "PALATE_LOG_LEVEL": "DEBUG"}
        tokens = json.loads(shell(palate, SET_UP.format(url=provider.base_url)))
        port = free_port()
        palate.serve_options += ["--gateway-port", port]
        palate.serve()
        wait_until(lambda: is_listening(port), seconds=120, what="the gateway")

        def post(token, **request):
            url = f"http://127.0.0.1:{port}/v1/chat/completions?q={PLANTED}"
            headers = {"Authorization": f"Bearer {token}"}
            return httpx2.post(url, headers=headers, trust_env=False, timeout=60, **request)

        asked = {"model": "demo", "messages": [{"role": "user", "content": PLANTED}]}
        assert PLANTED in post(tokens[0], json=asked).text
        assert PLANTED in post(tokens[1], json=asked | {"stream": True}).text
        assert post(tokens[0], json=asked | {"model": PLANTED}).status_code == 404
        assert post(tokens[0], content=f'{{"{PLANTED}').status_code == 400
        assert post(PLANTED, json=asked).status_code == 401
        assert f"The gateway is running at http://127.0.0.1:{port}/v1" in palate.log

        palate.processes["web"].kill()
        wait_until(lambda: not is_listening(port), what="the gateway's end")
        wait_until(lambda: shell(palate, USE) == "2\n", what="the use")
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        content = path.read_bytes()
        assert not [text for text in (PLANTED, *tokens) if text.encode() in content], path.name


@pytest.mark.long_journey
@pytest.mark.parametrize(("command", "option"), [("gateway", "--port"), ("serve", "--gateway-port")])
def test_a_busy_port_is_one_plain_message(palate, command, option):
    own_port = ["--port", 0] if command == "serve" else []
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = palate.run(command, *own_port, option, taken.getsockname()[1], check=False)
    assert done.returncode == 1
    assert done.stderr.endswith(f"Address already in use. Try another --host or {option}.\n")
