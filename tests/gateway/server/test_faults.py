import asyncio
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
from django.db import OperationalError

from gateway.server import chat, relaying
from scenes.providers import quirks
from scenes.providers.fake import Behaviour
from scenes.services import wait_until
from studies.live.keys import encrypt
from studies.models import Endpoint
from tests.gateway.server.conftest import HELLO, Gateway, error_of, events_of, text_of, use_of

BEFORE_THE_FIRST_BYTE = {
    "server_error": "server_error",
    "rate_limit": "rate_limited",
    "insufficient_quota": "no_credit",
    "error_under_200": "server_error",
    "html": "web_page",
    "not_a_chat": "unreadable",
    "redirect": "redirect",
}


@pytest.mark.parametrize("stream", [False, True])
def test_a_model_that_fails_before_its_first_byte_gives_way_to_the_next(gateway, office, provider, stream):
    faults = BEFORE_THE_FIRST_BYTE | ({"error_first": "server_error"} if stream else {})
    for quirk, fault in faults.items():
        provider.models["first"] = Behaviour(quirk=quirk)
        reply = gateway.chat(office.anns, stream=stream)
        assert text_of(reply) == "From the second."
        assert (reply.headers["X-Palate-Model"], reply.headers["X-Palate-Failed"]) == ("second", f"first={fault}")
    gateway.stop()
    assert use_of(office.ann, "requests", "failures", "output_tokens") == (len(faults), len(faults), 3 * len(faults))


@pytest.mark.parametrize("events", [quirks.KEEP_ALIVE, [quirks.DROP], [quirks.DONE]], ids=["silent", "lost", "empty"])
def test_a_stream_that_never_begins_gives_way_too(gateway, office, provider, settings, events):
    settings.GATEWAY_PATIENCE_SECONDS = 0.2
    provider.models["first"] = Behaviour(events=events)
    assert text_of(gateway.chat(office.anns, stream=True)) == "From the second."


def test_a_missing_key_gives_way_too(gateway, office, provider):
    keyless = Endpoint.objects.create(name="Keyless", base_url=provider.base_url, key_env="NO_SUCH_KEY")
    office.change(office.first, endpoint=keyless)
    assert gateway.chat(office.anns).headers["X-Palate-Failed"] == "first=wrong_key"


def test_a_kept_connection_that_the_provider_has_closed_costs_nobody_their_model(gateway, office, provider):
    provider.drops_used_connections = True
    assert [text_of(gateway.chat(office.anns)) for _ in range(3)] == ["From the first."] * 3


def test_a_refusal_of_the_request_itself_comes_back_and_goes_to_no_other_model(gateway, office, provider):
    refusal = {"error": {"message": "Unknown field.", "param": "colour", "code": "unknown_parameter"}}
    provider.models["first"] = Behaviour(response=(422, refusal, {}))
    with pytest.raises(openai.BadRequestError) as raised:
        gateway.client(office.anns).chat.completions.create(model="demo", messages=HELLO)
    assert raised.value.body == refusal["error"] | {"type": "invalid_request_error"}
    for quirk, code in [("too_long", "context_length_exceeded"), ("prompt_filtered", "content_filter")]:
        provider.models["first"] = Behaviour(quirk=quirk)
        assert error_of(gateway.chat(office.anns, stream=True)) == (400, code)
    assert not provider.requests_for("second")


def test_a_stand_in_that_refuses_the_request_is_not_the_last_word(gateway, office, provider):
    office.adopt(office.first, people={office.ben: office.second, office.admin: office.third})
    provider.models["first"] = Behaviour(quirk="server_error")
    provider.models["second"] = Behaviour(quirk="too_long")
    provider.models["third"] = Behaviour(quirk="too_long")
    # Her own model may take it in a moment, so her client must not shorten the conversation.
    refused = gateway.chat(office.anns)
    assert error_of(refused) == (502, "no_model_answered")
    assert refused.headers["X-Palate-Failed"].count("=too_long") == 2

    provider.models["first"] = Behaviour(quirk="insufficient_quota")
    assert error_of(gateway.chat(office.anns)) == (400, "context_length_exceeded")


def test_one_choice_that_finishes_twice_does_not_finish_the_other(gateway, office, provider):
    provider.models["first"] = Behaviour(events=[quirks.delta(content="One"), quirks.STOP, quirks.STOP, quirks.DROP])
    assert events_of(gateway.chat(office.anns, stream=True, n=2))[-1]["error"]["code"] == "answer_broken_off"


def test_when_every_model_fails_the_error_names_each_and_no_key(gateway, office, provider):
    provider.api_key = "sk-right"
    Endpoint.objects.update(encrypted_key=encrypt("sk-wrong-secret"))
    refused = gateway.chat(office.anns)
    assert error_of(refused) == (502, "no_model_answered")
    assert "first: The API key is missing or was not accepted. second: The API key" in refused.text
    assert "sk-" not in refused.text


def test_rate_limits_everywhere_come_back_with_the_shortest_wait(gateway, office, provider):
    provider.models["first"] = Behaviour(quirk="rate_limit", retry_after="30")
    provider.models["second"] = Behaviour(quirk="rate_limit", retry_after="7")
    refused = gateway.chat(office.anns)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "7")


@pytest.mark.parametrize("quirk", ["mid_stream_error", "dropped", "garbage"])
def test_an_answer_that_breaks_off_ends_in_an_error_and_is_not_begun_again(gateway, office, provider, quirk):
    provider.models["first"] = Behaviour("Half", quirk=quirk)
    stream = gateway.client(office.anns).chat.completions.create(model="demo", messages=HELLO, stream=True)
    assert next(stream).choices[0].delta.content == "Half"
    with pytest.raises(openai.APIError, match="The answer is incomplete"):
        next(stream)
    assert not provider.requests_for("second")


def test_an_answer_that_falls_silent_is_given_up(gateway, office, provider, settings, monkeypatch):
    monkeypatch.setattr(relaying.Relay, "_patience", lambda relay: 60)
    settings.CALL_SECONDS = 0.1
    provider.models["first"] = Behaviour(events=[quirks.delta(content="Half"), *quirks.KEEP_ALIVE])
    assert "took too long" in events_of(gateway.chat(office.anns, stream=True))[-1]["error"]["message"]


@pytest.mark.parametrize(
    ("stream", "behaviour"),
    [
        (True, Behaviour(quirk="stall")),
        (True, Behaviour(first_token_delay=60)),
        (False, Behaviour(first_token_delay=60)),
    ],
    ids=["mid-stream", "before the first token", "not streamed"],
)
def test_a_client_that_hangs_up_ends_the_providers_call_and_still_pays(gateway, office, provider, stream, behaviour):
    provider.models["first"] = behaviour
    body = json.dumps({"model": "demo", "messages": HELLO, "stream": stream})
    head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {office.anns}\r\n"
    with socket.create_connection(("127.0.0.1", gateway.port), timeout=60) as connection:
        connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        wait_until(lambda: provider.requests, what="the call")
        if behaviour.quirk:
            assert connection.recv(12) == b"HTTP/1.1 200"
    assert provider.requests[0].hung_up.wait(25)
    gateway.stop()
    assert len(provider.requests) == 1
    assert use_of(office.ann, "requests", "estimated") == (1, 1)
    assert use_of(office.ann, "cost") > (0,)


def test_a_client_that_has_left_before_any_model_is_asked_pays_nothing(gateway, office, provider, monkeypatch):
    admit = chat.admit
    is_admitted = threading.Event()

    async def admit_once_it_has_left(*arguments):
        ticket = await admit(*arguments)
        is_admitted.set()
        while gateway.has_connections:
            await asyncio.sleep(0.01)
        return ticket

    monkeypatch.setattr(chat, "admit", admit_once_it_has_left)
    body = json.dumps({"model": "demo", "messages": HELLO})
    head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {office.anns}\r\n"
    with socket.create_connection(("127.0.0.1", gateway.port), timeout=60) as connection:
        connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        assert is_admitted.wait(60)
    gateway.stop()
    assert not provider.requests
    assert use_of(office.ann, "requests", "cost") == (0, 0)


def test_a_gateway_that_stops_tells_its_clients_and_stores_their_use(office, provider):
    provider.models["first"] = Behaviour(quirk="stall")
    with Gateway(grace_seconds=0.05) as gateway, ThreadPoolExecutor() as pool:
        reply = pool.submit(gateway.chat, office.anns, stream=True)
        wait_until(lambda: provider.requests, what="the call")
        gateway.stop()
        assert "gateway_stopping" in reply.result().text
    assert use_of(office.ann, "requests") == (1,)


def test_without_its_database_it_says_so_and_recovers(gateway, office, monkeypatch):
    def fail(secret):
        raise OperationalError

    with monkeypatch.context() as patch:
        patch.setattr("gateway.server.callers.find_token", fail)
        assert error_of(gateway.chat(office.anns)) == (503, "database_unavailable")
    assert gateway.chat(office.anns).is_success
