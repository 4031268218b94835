import pytest


@pytest.fixture(autouse=True)
def _no_midnight(one_day):
    """A crawl would take a period that is fitted again for a difference between people."""
