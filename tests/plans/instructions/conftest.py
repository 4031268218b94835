import pytest

from scenes.making import MODELS, make_study, run_jobs, vote_for
from scenes.providers.fake import Behaviour, FakeProvider
from studies.models import Endpoint

BRIEF, WORDY = "Yes.", "Well, it depends on a great many things, but on the whole I would say yes."


def obedient(messages):
    return BRIEF if messages[0]["role"] == "system" and "Be brief" in messages[0]["content"] else WORDY


@pytest.fixture
def provider():
    with FakeProvider({name: Behaviour(obedient) for name in MODELS}) as provider:
        yield provider


@pytest.fixture
def voted(transactional_db, provider, member):
    """Every model is live, and the member has always picked the shorter answer."""
    study = make_study(prompts=8)
    endpoint = Endpoint.objects.create(name="Test server", base_url=provider.base_url)
    for name in MODELS:
        study.contestants.filter(name=name).update(endpoint=endpoint, model_id=name)
    vote_for(member, study, MODELS, times=12)
    run_jobs()
    return study
