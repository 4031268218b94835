"""A setting that cannot be used gets one line that names it."""

import os
import runpy
from unittest import mock

import pytest
from django.core.exceptions import ImproperlyConfigured

from scenes.needs import ROOT


@pytest.fixture
def load(tmp_path):
    def load(**variables):
        with mock.patch.dict(os.environ, {"PALATE_DATA": str(tmp_path), **variables}, clear=True):
            return runpy.run_path(str(ROOT / "palate" / "settings.py"))

    return load


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PALATE_TIME_ZONE", "CEST"),
        ("PALATE_TIME_ZONE", "Europe"),
        ("PALATE_TIME_ZONE", "../UTC"),
        ("PALATE_TIME_ZONE", "+02:00"),
        ("PALATE_RETENTION_DAYS", "30 days"),
        ("PALATE_PROXIES", "-1"),
        ("PALATE_LOG_LEVEL", "verbose"),
        ("PALATE_URL", "http://palate.example.org:99999"),
        ("PALATE_OIDC_URL", "login.example.org"),
        ("PALATE_EMAIL_URL", "mail.example.org"),
        ("PALATE_EMAIL_URL", "smtp://user:planted/word@mail.example.org"),
        ("PALATE_EMAIL_FROM", "Palate, the team"),
        ("PALATE_DATA", __file__),
        ("DATABASE_URL", "mysql://user:planted@db.example.org/palate"),
        ("DATABASE_URL", "postgres://user:planted/word@db.example.org/palate"),
        ("REDIS_URL", "cache.example.org:6379"),
        ("REDIS_URL", "http://cache.example.org"),
        ("REDIS_URL", "redis://:planted/word@cache.example.org"),
    ],
)
def test_a_bad_value_is_named_without_its_password(load, name, value):
    with pytest.raises(ImproperlyConfigured, match=f"^Set {name} to .*$") as refusal:
        load(**{"PALATE_EMAIL_URL": "smtp://mail.example.org", name: value})
    assert "planted" not in str(refusal.value)


def test_ordinary_values_are_read(load):
    loaded = load(
        PALATE_TIME_ZONE="Europe/Berlin",
        PALATE_EMBEDDINGS="False",
        PALATE_RETENTION_DAYS=" 30",
        PALATE_LOG_LEVEL="info",
        PALATE_ALLOWED_HOSTS=".example.org, laptop:8000,[2001:db8::7]",
        PALATE_EMAIL_URL="smtp+tls://user:a%2Fb@mail.example.org:587",
        PALATE_EMAIL_FROM="Palate <palate@example.org>",
    )
    assert (loaded["TIME_ZONE"], loaded["EMBEDDINGS"], loaded["RETENTION_DAYS"]) == ("Europe/Berlin", False, 30)
    assert loaded["LOGGING"]["root"]["level"] == "INFO"
    assert loaded["ALLOWED_HOSTS"][-3:] == [".example.org", "laptop", "[2001:db8::7]"]
    assert loaded["EMAIL_HOST_PASSWORD"] == "a/b"


@pytest.mark.parametrize(
    ("name", "value", "setting", "expected"),
    [
        ("PALATE_DEBUG", "2", "DEBUG", True),
        ("PALATE_EMBEDDINGS", "disabled", "EMBEDDINGS", False),
        ("PALATE_RETENTION_DAYS", "1_000", "RETENTION_DAYS", 1000),
        ("PALATE_RETENTION_DAYS", "-30", "RETENTION_DAYS", 0),
        ("PALATE_RETENTION_DAYS", "9999999", "RETENTION_DAYS", 700_000),
        ("PALATE_HSTS_SECONDS", "9999999999", "SECURE_HSTS_SECONDS", 9_999_999_999),
    ],
)
def test_unusual_switches_and_numbers_are_read(load, caplog, name, value, setting, expected):
    assert load(PALATE_URL="https://palate.example.org", **{name: value})[setting] == expected
    assert not caplog.messages


@pytest.mark.parametrize(
    "url",
    [
        "amqp://user:word@one.example.org//;amqp://user:word@other.example.org//",
        "rediss://cache.example.org:6380/0?ssl_cert_reqs=required",
        "redis+socket:///run/redis.sock",
        "sqla+postgresql+psycopg://db.example.org/broker",
        "sqla+sqlite:////srv/broker.sqlite3",
    ],
)
def test_any_broker_of_celerys_is_taken(load, url):
    assert load(REDIS_URL=url)["BROKER_URL"] == url


@pytest.mark.parametrize("sender", ["palate", "palate@example.org (Palate)", '"Votes <3" <palate@example.org>'])
def test_any_sender_that_can_be_written_is_taken(load, sender):
    assert load(PALATE_EMAIL_URL="smtp://mail.example.org", PALATE_EMAIL_FROM=sender)["DEFAULT_FROM_EMAIL"] == sender


def test_a_database_may_be_named_by_its_service(load):
    assert load(DATABASE_URL="postgres:///?service=palate")["DATABASES"]["default"]["OPTIONS"]["service"] == "palate"


def test_doubtful_values_with_which_palate_can_run_are_named_in_warnings(load, caplog):
    loaded = load(PALATE_EMBEDDINGS="of", PALATE_ALLOWED_HOSTS="https://palate.example.org,laptop")
    assert (loaded["EMBEDDINGS"], loaded["ALLOWED_HOSTS"][-1]) == (False, "laptop")
    hosts, switch = caplog.messages
    assert "Set PALATE_ALLOWED_HOSTS to host names" in hosts
    assert switch == "palate: Set PALATE_EMBEDDINGS to on or off. 'of' counts as off."


@pytest.mark.parametrize("content", [b"", b"\n", b"\xff\xfe"])
def test_a_damaged_secret_key_is_neither_used_nor_replaced(load, tmp_path, content):
    (tmp_path / "secret-key").write_bytes(content)
    with pytest.raises(ImproperlyConfigured, match="secret-key is empty or damaged"):
        load()
    assert (tmp_path / "secret-key").read_bytes() == content


def test_one_switch_turns_off_all_that_a_transaction_pooler_cannot_carry(load):
    database = load(DATABASE_URL="postgres://db.example.org/palate", PALATE_PREPARE="off")["DATABASES"]["default"]
    assert database["DISABLE_SERVER_SIDE_CURSORS"]
    assert database["OPTIONS"]["prepare_threshold"] is None
