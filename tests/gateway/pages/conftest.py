import re

import pytest
from django.utils import timezone

from plans.models import DailyUse
from scenes.plans import adopt
from studies.contestants import add_contestant
from studies.models import Endpoint

ADDRESS = "http://gateway.invalid:8100"
SECRET = re.compile(r"palate_[\w-]{43}")


@pytest.fixture(autouse=True)
def _no_gateway(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    settings.GATEWAY_URL = ""


@pytest.fixture(autouse=True)
def _one_day(monkeypatch):
    """So that a month cannot end during a test."""
    today = timezone.localdate()
    monkeypatch.setattr(timezone, "localdate", lambda *_: today)


@pytest.fixture
def model(study):
    endpoint = Endpoint.objects.create(name="Server", base_url="http://models.invalid/v1")
    return add_contestant(study, "Nightjar-4", endpoint=endpoint, model_id="nightjar")


@pytest.fixture
def ready(study, model, admin, settings):
    settings.GATEWAY_URL = ADDRESS
    adopt(study, model, by=admin)


def add_use(person, model, *, day=None, **figures):
    DailyUse.objects.create(study=model.study, person=person, model=model, day=day or timezone.localdate(), **figures)


def words(reply):
    assert reply.status_code == 200
    return " ".join(re.sub("<[^>]+>", " ", reply.text).split())
