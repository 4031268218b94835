"""A real gateway on loopback, in a thread of the test's process, in front of a fake provider."""

import json
import socket
import threading

import httpx2
import openai
import pytest
from django.db.models import F, Sum

from accounts.tokens import issue_token
from gateway.server import admission, directory, ledger
from gateway.server.running import create_server
from plans.models import DailyUse
from scenes.making import add_live_models, make_person
from scenes.plans import adopt
from scenes.providers.fake import Behaviour, FakeProvider
from scenes.services import wait_until
from studies.models import Study

HELLO = [{"role": "user", "content": "Hello there"}]


class Gateway:
    def __init__(self, grace_seconds=5):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self._server = create_server(grace_seconds=grace_seconds)
        self._thread = threading.Thread(target=self._server.run, args=([self._listener],))
        self.http = httpx2.Client(base_url=self.url, trust_env=False, timeout=60)

    def __enter__(self):
        self._thread.start()
        wait_until(lambda: self._server.started, what="the gateway")
        return self

    def __exit__(self, *exception):
        self.stop()
        self.http.close()

    @property
    def has_connections(self):
        return bool(self._server.server_state.connections)

    def stop(self):
        """Afterwards, all of its use has been written."""
        self._server.should_exit = True
        self._thread.join()

    def get(self, path, token, headers=None):
        return self.http.get(path, headers={"Authorization": f"Bearer {token}", **(headers or {})})

    def chat(self, token, headers=None, **fields):
        headers = {"Authorization": f"Bearer {token}", **(headers or {})}
        body = {"model": "demo", "messages": HELLO, **fields}
        return self.http.post("chat/completions", json=body, headers=headers)

    def client(self, token):
        return openai.OpenAI(base_url=self.url, api_key=token, max_retries=0, http_client=self.http)


class Office:
    """Ann has the team's model, `first`, and Ben has `second`."""

    def __init__(self, provider):
        self.study = Study.objects.create(slug="demo", name="Which model?")
        self.first, self.second, self.third = add_live_models(self.study, provider)
        self.study.contestants.update(input_price=1000, output_price=2000)
        self.admin = make_person("admin", "admin")
        self.ann = make_person("ann")
        self.ben = make_person("ben")
        self.adopt(self.first, people={self.ben: self.second})
        self.anns = issue_token(self.ann, name="chat", scope="gateway")
        self.bens = issue_token(self.ben, name="script")
        self.service = issue_token(self.admin, name="shared server", scope="service")

    def adopt(self, model, **seats):
        adopt(self.study, model, by=self.admin, **seats)

    def change(self, model, **fields):
        self.study.contestants.filter(pk=model.pk).update(**fields)


@pytest.fixture
def provider():
    with FakeProvider({name: Behaviour(f"From the {name}.") for name in ("first", "second", "third")}) as provider:
        yield provider


@pytest.fixture
def office(transactional_db, provider):
    return Office(provider)


@pytest.fixture
def gateway(office, monkeypatch):
    monkeypatch.setattr(directory, "OLDEST_SECONDS", 0)  # Tests change models between two requests.
    monkeypatch.setattr(ledger, "REST_SECONDS", 0.01)
    monkeypatch.setattr(admission, "present_minute", lambda: 1000)  # A test may run over the turn of a minute.
    with Gateway() as gateway:
        yield gateway


def events_of(response):
    data = [event.removeprefix("data: ") for event in response.text.split("\n\n") if event]
    return [each if each == "[DONE]" else json.loads(each) for each in data]


def text_of(response):
    if "json" in response.headers["content-type"]:
        return response.json()["choices"][0]["message"]["content"]
    chunks = [event for event in events_of(response) if "choices" in event]
    choices = [choice for chunk in chunks for choice in chunk["choices"]]
    return "".join((choice.get("delta") or {}).get("content") or "" for choice in choices)


def error_of(response):
    """The status and the code of an error, which must have OpenAI's shape."""
    error = response.json()["error"]
    assert set(error) == {"message", "type", "param", "code"}
    return response.status_code, error["code"]


def use_of(person, *columns):
    totals = DailyUse.objects.filter(person=person).aggregate(*[Sum(F(name), default=0) for name in columns])
    return tuple(totals.values())
