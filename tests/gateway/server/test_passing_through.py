import asyncio
import json
import socket
from functools import partial

import pytest

from gateway.preferences import set_preferences
from gateway.server import bodies, replies
from plans.instructions.trials import save_instructions
from scenes.providers import quirks
from scenes.providers.fake import Behaviour
from studies.live.keys import encrypt
from studies.models import Endpoint
from tests.gateway.server.conftest import HELLO, error_of, events_of, text_of
from voting.voters import voter_for

PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 300_000, "detail": "low"}}
UNTIDY = {
    "messages": [
        {"role": "user", "name": "ann", "content": [{"type": "text", "text": "Größe? 🙂\u2028\0"}, PICTURE]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": {"arguments": "{ }"}}]},
        {"role": "tool", "tool_call_id": "1", "content": "42"},
    ],
    "tools": [{"type": "function", "function": {"name": "size", "parameters": {"z": 1, "a": 2}}}],
    "response_format": {"type": "json_schema", "json_schema": {"name": "size", "strict": True}},
    "seed": 2**70,
    "temperature": 0.1,
    "not_invented_yet": {"nested": [None, False, 1.5e-9]},
}


def test_every_field_reaches_the_provider_unchanged_and_no_header_does(gateway, office, provider):
    provider.api_key = "sk-provider"
    Endpoint.objects.update(encrypted_key=encrypt("sk-provider"))
    headers = {"X-OpenWebUI-User-Email": office.ann.email, "Cookie": "session=1"}
    assert gateway.chat(office.service, headers, **UNTIDY).is_success
    (seen,) = provider.requests
    assert json.dumps(seen.body) == json.dumps({"model": "first", **UNTIDY})
    assert not {"cookie", "x-openwebui-user-email"} & set(seen.headers)


def test_a_streamed_tool_call_arrives_whole(gateway, office, provider):
    arguments = json.dumps({"city": "Zürich\u2028", "days": [1, 2]}, ensure_ascii=False)
    events = [quirks.delta(role="assistant"), *quirks.tool_call("weather", arguments), *quirks.CALLS_END]
    provider.models["first"] = Behaviour(events=events)
    with gateway.client(office.anns).chat.completions.stream(model="demo", messages=HELLO) as stream:
        (call,) = stream.get_final_completion().choices[0].message.tool_calls
    assert (call.id, call.function.name, call.function.arguments) == ("toolu_01Maker", "weather", arguments)


def test_the_first_token_is_passed_on_before_the_rest_is_written(gateway, office, provider):
    provider.models["first"] = Behaviour("Begun", quirk="stall")
    with gateway.client(office.anns).chat.completions.create(model="demo", messages=HELLO, stream=True) as stream:
        assert next(stream).choices[0].delta.content == "Begun"
        assert provider.active == 1


def test_token_counts_reach_only_a_client_that_asked_for_them(gateway, office):
    plain = events_of(gateway.chat(office.anns, stream=True))
    assert all(chunk["choices"] for chunk in plain[:-1])
    counted = events_of(gateway.chat(office.anns, stream=True, stream_options={"include_usage": True}))
    assert counted[:-2] == plain[:-1]
    assert counted[-2]["usage"] == {"prompt_tokens": 2, "completion_tokens": 3}


def test_every_way_of_ending_a_finished_stream_gives_the_whole_answer(gateway, office, provider, monkeypatch):
    monkeypatch.setattr("gateway.server.replies.USAGE_GRACE_S", 0.05)
    for quirk in (
        *("empty_choices", "missing_delta", "comments", "no_done", "no_usage", "open_after_stop", "open_after_done"),
        *("dropped_after_stop", "ignores_stream", "mislabelled_stream", "rejects_stream_options"),
    ):
        provider.models["first"] = Behaviour("All of it.", quirk=quirk)
        reply = gateway.chat(office.anns, stream=True)
        assert (text_of(reply), events_of(reply)[-1]) == ("All of it.", "[DONE]"), quirk


def test_the_studys_settings_hold_unless_the_client_gives_its_own(gateway, office, provider):
    office.change(office.first, settings={"temperature": 0.2, "max_tokens": 50}, extra_body={"top_k": 3, "n": 9})
    gateway.chat(office.anns)
    gateway.chat(office.anns, top_p=0.9, max_completion_tokens=7)
    Endpoint.objects.update(preset="openai")
    gateway.chat(office.anns, max_tokens=7, top_k=1)
    sent = [{name: value for name, value in seen.body.items() if name != "messages"} for seen in provider.requests]
    assert sent == [
        {"model": "first", "temperature": 0.2, "max_tokens": 50, "top_k": 3},
        {"model": "first", "top_p": 0.9, "max_completion_tokens": 7, "top_k": 3},
        {"model": "first", "temperature": 0.2, "max_completion_tokens": 7, "top_k": 1},
    ]


def test_a_null_from_the_client_leaves_the_studys_setting_in_force(gateway, office, provider):
    office.change(office.first, settings={"temperature": 0.2, "max_tokens": 50})
    gateway.chat(office.anns, max_tokens=None, top_p=None)
    Endpoint.objects.update(preset="openai")
    gateway.chat(office.anns, temperature=None, max_tokens=7, max_completion_tokens=None)
    usual = {"model": "first", "messages": HELLO, "temperature": 0.2}
    assert [seen.body for seen in provider.requests] == [
        usual | {"max_tokens": 50, "top_p": None},
        usual | {"max_completion_tokens": 7},
    ]


def test_an_extra_field_replaces_the_token_cap_as_it_does_in_votes(gateway, office, provider):
    Endpoint.objects.update(preset="openai")
    office.change(office.first, settings={"max_tokens": 50}, extra_body={"max_completion_tokens": 99})
    gateway.chat(office.anns)
    assert provider.requests[0].body == {"model": "first", "messages": HELLO, "max_completion_tokens": 99}


def test_a_whole_answer_that_ends_in_half_an_emoji_can_be_streamed(gateway, office, provider):
    whole = {"choices": [{"message": {"content": "Fine \ud83d"}}]}
    provider.models["first"] = Behaviour(response=(200, whole, {}))
    assert text_of(gateway.chat(office.anns, stream=True)) == "Fine \ud83d"


def test_a_slow_client_gets_the_end_of_its_stream(gateway, office, provider, monkeypatch):
    send_event = replies.Outlet.send_event

    async def send_slowly(outlet, data, *, is_last=False):
        if is_last:
            outlet._send = partial(after_a_wait, outlet._send)
        await send_event(outlet, data, is_last=is_last)

    async def after_a_wait(send, message):
        await asyncio.sleep(0.2)  # As uvicorn does, until the client has read what came before.
        await send(message)

    monkeypatch.setattr(replies, "USAGE_GRACE_S", 0.1)
    monkeypatch.setattr(replies.Outlet, "send_event", send_slowly)
    assert events_of(gateway.chat(office.anns, stream=True))[-1] == "[DONE]"


def test_saved_instructions_are_added_only_when_switched_on(gateway, office, provider):
    def sent(token=office.anns, **fields):
        gateway.chat(token, {"X-Palate-User": office.ann.email}, **fields)
        return provider.requests[-1].messages

    save_instructions(voter_for(office.ann, office.study), "Be brief.")
    assert sent() == HELLO
    set_preferences(office.ann.pk, office.study.pk, uses_instructions=True)
    assert sent() == sent(office.service) == [{"role": "system", "content": "Be brief."}, *HELLO]
    assert sent(office.bens) == HELLO

    office.change(office.first, system_prompt="You help.")
    own = [{"role": "developer", "content": "Use French."}, *HELLO]
    assert sent(messages=own) == [{"role": "developer", "content": "You help.\n\nBe brief.\n\nUse French."}, *HELLO]
    parts = sent(messages=[{"role": "system", "content": [{"type": "text", "text": "Use French."}]}, *HELLO])[0]
    assert [part["text"] for part in parts["content"]] == ["You help.\n\nBe brief.", "Use French."]

    office.ann.is_unverified = True  # Whoever typed her address may not be she.
    office.ann.save()
    assert sent(office.service)[0]["content"] == "You help."


def test_a_bad_request_is_refused_with_its_cause_and_goes_to_no_model(gateway, office, provider):
    headers = {"Authorization": f"Bearer {office.anns}"}
    for content, cause in [
        (b"", "not valid JSON"),
        (b'{"model": "\xff"}', "not valid JSON"),
        (b'{"model": "\\ud800"}', "not valid JSON"),
        (b'{"seed": NaN}', "not valid JSON"),
        (b"[" * 100_000, "recursion limit"),
        (b"[]", "JSON object"),
        (b'{"messages": [1]}', "`model`"),
        (b'{"model": "demo", "messages": []}', "`messages`"),
        (b'{"model": "demo", "messages": [1], "stream": "no"}', "`stream`"),
        (b'{"model": "demo", "messages": [1], "stream_options": 1}', "`stream_options`"),
    ]:
        refused = gateway.http.post("chat/completions", content=content, headers=headers)
        assert error_of(refused)[0] == 400
        assert cause in refused.json()["error"]["message"]
    assert error_of(gateway.http.post("chat/completions", json={})) == (401, "invalid_api_key")
    assert error_of(gateway.get("chat/completions", office.anns)) == (405, "unknown_route")
    assert error_of(gateway.http.post("embeddings", json={}, headers=headers)) == (404, "unknown_route")
    assert not provider.requests


@pytest.mark.parametrize("length", ["Content-Length: 999999999", "Transfer-Encoding: chunked"])
def test_a_request_over_the_limit_is_refused_before_it_has_all_arrived(gateway, office, monkeypatch, length):
    monkeypatch.setattr(bodies, "MAX_BYTES", 10)
    head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {office.anns}\r\n{length}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", gateway.port), timeout=60) as connection:
        connection.sendall(head.encode() + b"f\r\n" + b" " * 15 + b"\r\n")
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_tool_in_a_browser_may_call_it(gateway, office):
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization, x-stainless-os",
    }
    allowed = gateway.http.options("chat/completions", headers={"Origin": "https://chat.example.org", **asking})
    assert allowed.is_success
    reply = gateway.chat(office.anns, {"Origin": "https://chat.example.org"})
    assert reply.headers["Access-Control-Allow-Origin"] == "*"
    assert "Access-Control-Allow-Credentials" not in reply.headers
