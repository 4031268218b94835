import datetime
import ipaddress
import socket
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from providers import transport
from providers.calls import CallError, Fault, Target
from providers.diagnosis import Diagnosis, check_connection, list_models
from scenes.providers import quirks
from scenes.providers.fake import Behaviour, FakeProvider
from tests.providers.deadlines import deadline_for


@pytest.fixture
def self_signed(tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=Test")
    dates = datetime.datetime(2020, 1, 1), datetime.datetime(2100, 1, 1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates).add_extension(address, critical=False)
    certificate = draft.sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "server.pem").write_bytes(secret + certificate.public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.pem")
    return context


def test_a_working_model_passes(provider):
    assert check_connection(provider.target()) == Diagnosis(True, "Connected, and the model answers.", None, (), "fake")


def test_an_endpoint_with_no_model_yet_is_checked_by_its_list(provider):
    assert check_connection(provider.target("")).message == "Connected. The server lists 1 model."


def test_a_name_that_does_not_resolve_is_called_so(provider, monkeypatch):
    def not_found(*arguments, **options):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", not_found)
    target = provider.target(base_url=provider.base_url.replace("127.0.0.1", "localhost"))
    assert check_connection(target).fault is Fault.DNS


def test_a_closed_port_is_called_refused():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        diagnosis = check_connection(Target(f"http://127.0.0.1:{reserved.getsockname()[1]}/v1", "", "fake"))
    assert diagnosis.fault is Fault.UNREACHABLE
    assert "container" in diagnosis.message


def test_an_untrusted_certificate_is_named(self_signed):
    with FakeProvider(tls=self_signed) as provider:
        diagnosis = check_connection(provider.target())
    assert diagnosis.fault is Fault.TLS
    assert "certificate was not accepted" in diagnosis.message


def test_a_companys_own_certificate_can_be_trusted(self_signed, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "server.pem"))
    monkeypatch.setattr(transport, "_by_process", {})
    with FakeProvider(tls=self_signed) as provider:
        assert check_connection(provider.target()).ok


def test_https_to_a_plain_server_is_a_tls_fault(provider):
    assert check_connection(provider.target(base_url=provider.base_url.replace("http", "https"))).fault is Fault.TLS


@pytest.mark.parametrize(
    "url",
    ["", "localhost:1", "ftp://127.0.0.1", "http://", "http://127.0.0.1:99999", "http://<resource>", "http://[::"],
)
def test_a_malformed_url_is_refused(url):
    assert check_connection(Target(url, "", "fake")).fault is Fault.BAD_URL


def test_a_wrong_or_missing_key_is_named_but_not_repeated(provider):
    provider.api_key = "sk-right"
    diagnosis = check_connection(provider.target(api_key="sk-wrong"))
    assert diagnosis.fault is Fault.WRONG_KEY
    assert "sk-wrong" not in diagnosis.message
    assert check_connection(provider.target(api_key="")).message.endswith("No key was given.")


@pytest.mark.parametrize("key", ["", "sk-right"])
@pytest.mark.parametrize("path", ["", "/api", "/v1/v1"])
def test_a_wrong_path_gets_the_right_one_without_the_key_going_there(provider, path, key):
    provider.api_key = key
    diagnosis = check_connection(provider.target(base_url=provider.root_url + path))
    assert diagnosis.fault is Fault.WRONG_PATH
    assert diagnosis.message.endswith(f"Try {provider.base_url}")
    assert "authorization" not in provider.requests[-1].headers


def test_a_full_chat_url_is_recognised(provider):
    diagnosis = check_connection(provider.target(base_url=f"{provider.base_url}/chat/completions"))
    assert diagnosis.message.endswith("Leave /chat/completions off the base URL.")


def test_an_unknown_model_gets_the_nearest_names(provider):
    provider.models = {"alpha-large": Behaviour(), "zeta": Behaviour()}
    diagnosis = check_connection(provider.target("alpha-lrage"))
    assert diagnosis.fault is Fault.UNKNOWN_MODEL
    assert diagnosis.message.endswith("alpha-large, zeta.")


@pytest.mark.parametrize(
    ("behaviour", "fault"),
    [
        (Behaviour(quirk="html"), Fault.WEB_PAGE),
        (Behaviour(quirk="insufficient_quota"), Fault.NO_CREDIT),
        (Behaviour(quirk="rate_limit"), Fault.RATE_LIMITED),
        (Behaviour(quirk="keep_alive"), Fault.TIMEOUT),
        (Behaviour(response=quirks.error(403, "Region not supported")), Fault.FORBIDDEN),
        (Behaviour(response=quirks.error(400, "API key not valid. Please pass a valid API key.")), Fault.WRONG_KEY),
        (Behaviour(response=quirks.error(404, "No deployment", "DeploymentNotFound")), Fault.UNKNOWN_MODEL),
        (Behaviour(response=(404, {"error": "model 'x' not found"}, {})), Fault.UNKNOWN_MODEL),
        (Behaviour(response=quirks.error(400, "'temperature' is not supported with this model.")), Fault.REJECTED),
    ],
)
def test_each_fault_is_named_after_a_single_attempt(provider, behaviour, fault, monkeypatch):
    provider.models["fake"] = behaviour
    diagnosis = check_connection(provider.target(), deadline_s=deadline_for(provider, "fake", monkeypatch))
    assert (diagnosis.ok, diagnosis.fault, len(provider.requests_for("fake"))) == (False, fault, 1)
    assert diagnosis.message.startswith(fault.advice)


@pytest.mark.parametrize(
    ("behaviour", "warning"),
    [
        (Behaviour(served_model="fallback"), "“fallback” answered"),
        (Behaviour(quirk="no_usage"), "costs will be unknown"),
        (Behaviour(quirk="length"), "token cap"),
        (Behaviour(quirk="stall"), "slow"),
        (Behaviour(quirk="unopened_think"), "held back"),
    ],
)
def test_a_working_model_can_come_with_a_warning(provider, behaviour, warning, monkeypatch):
    provider.models["fake"] = behaviour
    diagnosis = check_connection(provider.target(), deadline_s=deadline_for(provider, "fake", monkeypatch))
    assert diagnosis.ok
    assert warning in " ".join(diagnosis.warnings)
    assert diagnosis.unopened_reasoning == (behaviour.quirk == "unopened_think")


def test_a_cap_too_small_for_the_reasoning_fails_the_check(provider):
    provider.models["fake"].quirk = "reasoning_uses_cap"
    diagnosis = check_connection(provider.target())
    assert not diagnosis.ok
    assert "Reasoning used up the token cap" in diagnosis.message


def test_a_model_that_rambles_is_stopped_and_passes(provider):
    provider.models["fake"] = Behaviour("x" * 5000, quirk="stall")
    assert check_connection(provider.target()).ok
    assert provider.requests[0].hung_up.wait(5)


def test_models_are_listed_in_order_and_without_geminis_prefix(provider):
    provider.models = {"models/b": Behaviour(), "models/a": Behaviour()}
    assert list_models(provider.target()) == ["models/a", "models/b"]
    assert list_models(provider.target(preset="gemini")) == ["a", "b"]


def test_anthropics_list_is_asked_for_in_its_own_way(provider):
    list_models(provider.target(preset="anthropic", api_key="sk-ant"))
    [request] = provider.requests
    assert (request.path, request.headers["x-api-key"]) == ("/v1/models?limit=1000", "sk-ant")
    assert "anthropic-version" in request.headers


def test_a_server_with_no_list_says_so_but_still_passes_the_check(provider):
    provider.lists_models = False
    with pytest.raises(CallError, match="no such API"):
        list_models(provider.target())
    assert check_connection(provider.target()).ok


def test_a_server_that_closes_used_connections_unannounced_fails_no_call(provider):
    provider.drops_used_connections = True
    assert list_models(provider.target()) == ["fake"]
    assert check_connection(provider.target()).ok
    assert list_models(provider.target()) == ["fake"]
