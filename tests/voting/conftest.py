import pytest

from scenes.making import MODELS, Api, add_live_models, make_study
from scenes.providers.fake import Behaviour, FakeProvider


@pytest.fixture
def provider():
    drafts = {
        MODELS[0]: Behaviour(lambda messages: f"First draft of {messages[-1]['content']}"),
        MODELS[1]: Behaviour(lambda messages: f"Second draft of {messages[-1]['content']}"),
    }
    with FakeProvider(drafts) as provider:
        yield provider


@pytest.fixture
def live_study(transactional_db, provider):
    study = make_study(prompts=0)
    add_live_models(study, provider)
    return study


@pytest.fixture
def api(live_study, member):
    return Api(member)
