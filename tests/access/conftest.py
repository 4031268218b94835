import pytest
from django.utils import timezone


@pytest.fixture(autouse=True)
def one_day(monkeypatch):
    """At midnight "the last 7 days" are fitted again, which a crawl would take for a difference between people."""
    today = timezone.localdate()
    monkeypatch.setattr(timezone, "localdate", lambda: today)
