import pytest

from scenes.making import MODELS, make_study
from scenes.providers.fake import Behaviour
from scenes.providers.quirks import gemini_quota
from studies.answering import holds
from studies.models import Reply
from tests.judges.scenes import by_length, judge_at, run, winners

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def study():
    return make_study(prompts=2, models=MODELS[:2])


@pytest.mark.parametrize("fields", [{}, {"kind": "reward", "route": "classify"}])
def test_a_judge_that_is_told_to_wait_loses_no_verdict(study, provider, monkeypatch, fields):
    monkeypatch.setattr(holds, "SHORTEST_PAUSE_S", 0.01)
    judge = judge_at(study, provider, Behaviour(by_length, response=gemini_quota("0.02s"), times=4), **fields)
    assert (run(judge).state, len(winners(judge))) == ("done", 2)
    assert not judge.opinions.filter(value=None).exists()


@pytest.mark.parametrize(
    ("quirk", "words"), [("anthropic_spend_cap", "out of credit"), ("responses_only", "Choose another model")]
)
def test_a_lasting_fault_stops_a_judge_after_one_call(study, provider, quirk, words):
    job = run(judge_at(study, provider, Behaviour(quirk=quirk), concurrency=1))
    assert (job.state, len(provider.requests)) == ("failed", 1)
    assert words in job.message


def test_a_judge_that_could_not_read_both_answers_gives_no_verdict(study, provider):
    Reply.objects.update(text="word " * 3000)
    judge = judge_at(study, provider, Behaviour(by_length, context=4096))
    run(judge)
    assert winners(judge) == []
    assert "did not read all of it" in judge.opinions.first().error
