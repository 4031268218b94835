import gc
import random

import pytest
from django.core.cache import caches
from django.db.models.signals import post_migrate
from django.utils import timezone

from scenes.installation import installation_under_test
from scenes.making import make_person, make_study
from scenes.providers.llama import minilm_scorer, smollm_135m, smollm_360m  # noqa: F401
from studies.live import reservations
from voting.ballots import pairing


def pytest_configure():
    gc.set_threshold(20_000)  # As in the `palate` command.


def pytest_sessionstart():
    # Palate uses none of Django's permissions, which would be written again each time a test empties the database.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    # Begun last, a file that starts whole installations would leave the other worker idle.
    slow_files = {item.path for item in items if {"palate", "site"} & set(item.fixturenames)}
    items.sort(key=lambda item: item.path not in slow_files)


def pytest_collection_finish():
    gc.freeze()  # Or every full collection would walk all the imported code again.


def pytest_make_parametrize_id(val, argname):
    # Archives hold the time they were made, and parallel workers must agree on every test's name.
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def _fresh_rate_limits():
    caches["process"].clear()


@pytest.fixture(autouse=True)
def _seeded_dealing(monkeypatch):
    """What a few votes show depends on the pairs that were dealt."""
    random.seed(0)
    monkeypatch.setattr(pairing, "_random", random.Random(0))


@pytest.fixture(autouse=True)
def _no_reservation_outlives_its_test():
    """Or a thread would go on renewing it, in the database of whichever test runs then."""
    yield
    renewer = reservations._renewer
    renewer.discard(renewer._held.copy())


@pytest.fixture
def one_day(monkeypatch):
    """For tests of periods such as "the last 7 days", which are fitted again at midnight."""
    today = timezone.localdate()
    monkeypatch.setattr(timezone, "localdate", lambda: today)


@pytest.fixture
def admin(db):
    return make_person("admin", "admin")


@pytest.fixture
def manager(db):
    return make_person("manager", "manager")


@pytest.fixture
def member(db):
    return make_person("member")


@pytest.fixture
def colleague(db):
    return make_person("colleague")


@pytest.fixture
def study(db):
    return make_study()


@pytest.fixture
def palate(tmp_path):
    """A new installation in processes of its own. Call `serve()` to start it."""
    with installation_under_test(tmp_path / "palate") as installation:
        yield installation
