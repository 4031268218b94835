"""What is sent, and what never is."""

import pytest

from providers import transport
from providers.calls import Fault, Outcome
from providers.client import complete
from providers.conversations import Conversation
from providers.presets import PRESETS
from scenes.providers import quirks
from scenes.providers.fake import Behaviour, FakeProvider

HELLO = Conversation.from_question("Hello there")
HELLO_SENT = {"role": "user", "content": "Hello there"}
KEY = "sk-planted-0123456789"


def test_no_setting_is_sent_that_the_admin_did_not_choose(provider):
    complete(provider.target(settings={"temperature": None}), HELLO)
    expected = {"model": "fake", "messages": [HELLO_SENT], "stream": True, "stream_options": {"include_usage": True}}
    assert provider.requests[0].body == expected


def test_a_contestants_prompt_settings_fields_and_headers_are_sent(provider):
    target = provider.target(
        system_prompt="Be brief.",
        settings={"temperature": 0},
        extra_body={"top_k": 4, "model": "other", "stream": False, "n": 9, "stream_options": None},
        headers={"X-Team": "sales"},
    )
    complete(target, HELLO)
    messages = [{"role": "system", "content": "Be brief."}, HELLO_SENT]
    [request] = provider.requests
    assert request.body == {"model": "fake", "messages": messages, "stream": True, "temperature": 0, "top_k": 4}
    assert request.headers["x-team"] == "sales"


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_names_the_token_cap_and_the_key_its_own_way(provider, preset):
    complete(provider.target(preset=preset, api_key=f" {KEY}\n", settings={"max_tokens": 50}), HELLO)
    [request] = provider.requests
    cap = "max_completion_tokens" if preset in ("openai", "azure") else "max_tokens"
    assert {name: value for name, value in request.body.items() if "tokens" in name} == {cap: 50}
    carriers = {name: value for name, value in request.headers.items() if KEY in value}
    assert carriers == ({"api-key": KEY} if preset == "azure" else {"authorization": f"Bearer {KEY}"})


@pytest.mark.parametrize(
    ("base", "path"),
    [
        ("", "/chat/completions"),
        ("/v1beta/openai/", "/v1beta/openai/chat/completions"),
        ("/a%2Fb/#part", "/a%2Fb/chat/completions"),
        ("/deployments/a?api-version=1", "/deployments/a/chat/completions?api-version=1"),
    ],
)
def test_a_base_url_is_used_as_given(provider, base, path):
    complete(provider.target(base_url=provider.root_url + base), HELLO)
    assert [request.path for request in provider.requests] == [path]


@pytest.mark.parametrize("key", ["", KEY])
def test_openais_environment_variables_reach_no_server(provider, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: ambient\nAuthorization: Bearer ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", provider.base_url)
    assert complete(provider.target(api_key=key), HELLO).outcome is Outcome.COMPLETE
    assert complete(provider.target(base_url=""), HELLO).fault is Fault.BAD_URL
    [request] = provider.requests
    assert "ambient" not in str(request.headers)
    assert request.headers.get("authorization") == (f"Bearer {KEY}" if key else None)


def test_a_redirect_is_not_followed(provider):
    with FakeProvider() as elsewhere:
        provider.models["fake"].response = (307, "", {"Location": f"{elsewhere.base_url}/chat/completions"})
        result = complete(provider.target(api_key=KEY), HELLO)
    assert elsewhere.base_url in result.error
    assert elsewhere.requests == []


def test_one_calls_cookie_does_not_travel_with_the_next(provider):
    provider.models["fake"] = Behaviour(response=(400, {}, {"Set-Cookie": "account=first; Path=/"}), times=1)
    complete(provider.target(), HELLO)
    complete(provider.target(), HELLO)
    assert "cookie" not in provider.requests[1].headers


def test_secrets_stay_out_of_errors_reprs_and_logs(provider, caplog):
    caplog.set_level("INFO")
    provider.models["fake"].response = quirks.error(400, f"{'x' * 270} gateway-secret {KEY} is bad")
    target = provider.target(api_key=KEY, headers={"X-Gateway": "Bearer gateway-secret"})
    result = complete(target, HELLO)
    assert "[hidden] [hidden]" in result.error
    for secret in ("sk-planted", "gateway-secret"):
        assert secret not in f"{result!r} {target!r} {caplog.text}"


@pytest.mark.parametrize(
    "fields", [{"api_key": "sk-a\nb"}, {"api_key": "sk-é"}, {"headers": {"a b": "c"}}, {"headers": {"a": "b\r\nc: d"}}]
)
def test_a_key_or_header_that_cannot_be_sent_is_refused_first(provider, fields):
    assert complete(provider.target(**fields), HELLO).fault is Fault.BAD_HEADER
    assert provider.requests == []


def test_a_prompt_with_a_lone_surrogate_is_still_sent(provider):
    complete(provider.target(), Conversation.from_question("a\ud800b"))
    assert provider.requests[0].messages[0]["content"] == "a\ufffdb"


def test_a_server_that_rejects_stream_options_is_offered_them_once(provider):
    provider.models["fake"].quirk = "rejects_stream_options"
    assert [complete(provider.target(), HELLO).outcome for _ in range(2)] == [Outcome.COMPLETE] * 2
    assert ["stream_options" in request.body for request in provider.requests] == [True, False, False]


def test_a_request_carries_no_header_but_the_usual_ones(provider):
    complete(provider.target(), HELLO)
    [request] = provider.requests
    usual = {"host", "accept", "accept-encoding", "connection", "user-agent", "content-type", "content-length"}
    assert set(request.headers) == usual
    assert request.headers["accept-encoding"] == "identity"
    assert request.headers["content-type"] == "application/json"


@pytest.mark.parametrize("is_exempt", [False, True])
def test_the_environments_proxy_is_used_unless_the_host_is_exempt(provider, monkeypatch, is_exempt):
    monkeypatch.setattr(transport, "_by_process", {})
    with FakeProvider() as proxy:
        monkeypatch.setenv("http_proxy", proxy.root_url)
        monkeypatch.setenv("no_proxy", "127.0.0.1" if is_exempt else "")
        complete(provider.target(), HELLO, attempts=1)
    proxied = [request.path for request in proxy.requests]
    assert proxied == ([] if is_exempt else [f"{provider.base_url}/chat/completions"])
    assert len(provider.requests) == is_exempt
