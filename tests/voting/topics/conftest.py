import pytest

from accounts.models import Group
from scenes.making import MODELS, make_person
from studies.models import Study
from tests.voting.ballots.scenes import add_tasks


@pytest.fixture
def study(db):
    """Each prompt offers one pair. Those on horror are the shortest, and so the dealer's favourites."""
    study = Study.objects.create(slug="demo", name="Which model?")
    add_tasks(study, "Law", 3, words=400, models=MODELS[:2])
    add_tasks(study, "Horror", 3, words=10, models=MODELS[:2])
    return study


@pytest.fixture
def legal(db):
    return Group.objects.create(name="Legal")


@pytest.fixture
def lawyer(legal):
    return make_person("lawyer", group=legal)
