import pytest

from gateway.kept.forgetting import set_keeping
from scenes.making import add_live_models, make_study
from scenes.plans import adopt
from scenes.providers.fake import Behaviour, FakeProvider
from tests.gateway.kept.chatting import Desk


@pytest.fixture
def provider():
    names = ("Usual", "Second", "Third", "Fourth")
    with FakeProvider({name: Behaviour(f"Draft number {place}.") for place, name in enumerate(names)}) as provider:
        yield provider


@pytest.fixture
def desk(provider, member, admin):
    """A member who keeps their requests, in a study of four live models whose plan gives everyone the first."""
    study = make_study(prompts=0)
    models = add_live_models(study, provider)
    adopt(study, models[0], by=admin)
    set_keeping(member.pk, study.pk, is_on=True)
    return Desk(member, study, models)
