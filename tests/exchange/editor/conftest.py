import pytest

from scenes.making import Api, signed_in


@pytest.fixture
def browser(admin):
    return signed_in(admin)


@pytest.fixture
def api(admin):
    return Api(admin)


@pytest.fixture
def prompt(study):
    """One with answers."""
    return study.prompts.earliest("pk")
