import pytest

from providers import client, transport
from scenes.providers.fake import FakeProvider


@pytest.fixture
def provider():
    with FakeProvider() as running:
        yield running


@pytest.fixture(autouse=True)
def _fresh_and_quick_client(monkeypatch):
    monkeypatch.setattr(transport, "FIRST_BACKOFF_S", 0.001)
    monkeypatch.setattr(client, "_without_stream_options", set())
