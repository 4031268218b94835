"""A run pauses or stops only what a fault concerns."""

import pytest

from providers.calls import Completion, Fault, Outcome
from scenes.providers.fake import Behaviour, FakeProvider
from scenes.providers.quirks import error, gemini_quota
from studies.answering import holds
from studies.live.health import health_by_contestant
from studies.models import Endpoint
from tests.studies.answering.scenes import generate, prompt_set, serve, statuses

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(holds, "SHORTEST_PAUSE_S", 0.01)
    monkeypatch.setattr(holds, "GUESSED_PAUSES_S", (0.01, 0.01))


def neighbours(provider, troubled, prompts=3):
    """A troubled model and a sound one on one endpoint, which takes a call at a time."""
    provider.models = {"troubled": troubled, "sound": Behaviour()}
    study = prompt_set(prompts)
    return study, *(serve(study, provider, name, concurrency=1) for name in provider.models)


@pytest.mark.parametrize("quirk", ["no_endpoints", "responses_only", "gemini_daily_quota"])
def test_one_models_fault_stops_that_model_and_does_not_blame_the_url(provider, quirk):
    study, troubled, sound = neighbours(provider, Behaviour(quirk=quirk))
    job = generate(study)
    assert (job.state, statuses(troubled), statuses(sound)) == ("failed", ["failed"], ["complete"] * 3)
    assert job.message.startswith("Stopped asking troubled.")
    assert "URL" not in job.message


@pytest.mark.parametrize("quirk", ["anthropic_spend_cap", "openrouter_budget"])
def test_spent_money_stops_its_endpoint_at_once_and_no_other(provider, quirk):
    study, *_ = neighbours(provider, Behaviour(quirk=quirk))
    provider.models["sound"] = Behaviour(quirk=quirk)
    with FakeProvider() as elsewhere:
        other = serve(study, elsewhere)
        job = generate(study)
    assert (len(provider.requests), statuses(other)) == (1, ["complete"] * 3)
    assert "out of credit" in job.message


@pytest.mark.parametrize(
    "limit",
    [
        Behaviour(response=gemini_quota("0.05s"), times=4),
        Behaviour(quirk="payment_required", retry_after="0.05", times=4),
    ],
)
def test_a_limit_that_names_a_wait_costs_no_answer_and_counts_as_no_failure(provider, limit):
    study, troubled, sound = neighbours(provider, limit)
    job = generate(study)
    assert (job.state, job.done, job.total, job.message) == ("done", 6, 6, "")
    assert statuses(troubled) + statuses(sound) == ["complete"] * 6
    assert health_by_contestant(study)[troubled.pk].failures == 0


def test_a_server_that_only_ever_asks_for_waits_is_given_up_on(provider, monkeypatch):
    monkeypatch.setattr(holds, "PAUSES_IN_A_ROW", 2)
    study, _, sound = neighbours(provider, Behaviour(response=gemini_quota("0s")))
    assert "Stopped asking troubled after 2 waits in a row" in generate(study).message
    assert statuses(sound) == ["complete"] * 3


def test_a_limit_that_names_no_wait_is_waited_out_once_the_model_has_answered(provider):
    def answer_and_reach_the_limit(messages):
        provider.models["troubled"] = Behaviour(response=error(429, "Slow down."), times=4)
        return "Done."

    study, troubled, _ = neighbours(provider, Behaviour(answer_and_reach_the_limit))
    assert (generate(study).state, statuses(troubled)) == ("done", ["complete"] * 3)


def test_guessed_waits_run_out(monkeypatch):
    monkeypatch.setattr(holds.Holds, "_is_waiting", lambda self, held: False)
    held = holds.Holds()
    endpoint = Endpoint(pk=1)
    limited = Completion(Outcome.FAILED, fault=Fault.RATE_LIMITED)
    assert not held.note(endpoint, "a", limited)
    held.note(endpoint, "a", Completion(Outcome.COMPLETE))
    assert [held.note(endpoint, "a", limited) for _ in range(3)] == [True, True, False]


def test_one_models_wait_pauses_no_other():
    held = holds.Holds()
    endpoint = Endpoint(pk=1)
    held.note(endpoint, "a", Completion(Outcome.CANCELLED, fault=Fault.RATE_LIMITED, retry_after_s=290))
    assert (held.is_paused(endpoint, "a"), held.is_paused(endpoint, "b")) == (True, False)
    assert held.describe_pauses() == ["Waiting for a, which is limited or busy. The run goes on by itself."]


def test_a_bare_404_is_the_models_once_its_endpoint_has_answered():
    held = holds.Holds()
    endpoint = Endpoint(pk=1)
    held.note(endpoint, "a", Completion(Outcome.COMPLETE))
    held.note(endpoint, "b", Completion(Outcome.FAILED, fault=Fault.WRONG_PATH))
    assert (held.is_stopped(endpoint, "a"), held.is_stopped(endpoint, "b")) == (False, True)


def test_a_bare_404_that_comes_before_any_answer_stops_only_its_model(provider):
    study, troubled, sound = neighbours(provider, Behaviour(response=error(404, "404 page not found")))
    assert generate(study).message.startswith("Stopped asking troubled.")
    assert (statuses(troubled), statuses(sound)) == (["failed"], ["complete"] * 3)


def test_a_bare_404_for_a_second_model_stops_an_endpoint_that_has_never_answered():
    held = holds.Holds()
    endpoint = Endpoint(pk=1)
    stopped = []
    for model in "aab":
        held.note(endpoint, model, Completion(Outcome.FAILED, fault=Fault.WRONG_PATH))
        stopped.append(held.is_stopped(endpoint, "c"))
    assert stopped == [False, False, True]


def test_a_prompt_that_the_server_cuts_fails_alone(provider, monkeypatch):
    monkeypatch.setattr(holds, "FAILURES_IN_A_ROW", 1)
    provider.models["fake"] = Behaviour(context=4096)
    study = prompt_set(0)
    for text in ("word " * 9000, "Short?"):
        study.prompts.create(turns=[text])
    contestant = serve(study, provider, preset="ollama", concurrency=1)
    assert (generate(study).state, statuses(contestant)) == ("done", ["failed", "complete"])
