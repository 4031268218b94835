import pytest
from django.utils import timezone

from scenes.making import MODELS, run_jobs
from scenes.providers.fake import Behaviour, FakeProvider
from studies.contestants import add_contestant
from studies.models import Call, Endpoint, Study
from tests.voting.battling import add_model, answered, start
from voting.tasks.resting import REST, prefer_working


@pytest.fixture
def working(db):
    """Records calls, and gives the models then preferred. Models a and b share an endpoint, and c has its own."""
    study = Study.objects.create(slug="s", name="S")
    shared = Endpoint.objects.create(name="shared")
    endpoints = {"a": shared, "b": shared, "c": Endpoint.objects.create(name="own")}
    ids = {name: add_contestant(study, name, endpoint=at, model_id=name).pk for name, at in endpoints.items()}

    def after(*calls, needed=1):
        for name, status, fault in calls:
            study.calls.create(contestant_id=ids[name], purpose="own_task", status=status, fault=fault)
        preferred = prefer_working(study.pk, list(ids.values()), needed=needed)
        return "".join(name for name, pk in ids.items() if pk in preferred)

    return after


@pytest.mark.parametrize(
    ("fault", "left"),
    [("too_long", "abc"), ("rejected", "abc"), ("model_unavailable", "bc"), ("unreachable", "c"), ("no_credit", "c")],
)
def test_only_what_a_fault_concerns_is_passed_over(working, fault, left):
    assert working(("a", "failed", fault)) == left


def test_a_fault_that_the_reply_pinned_on_one_model_spares_its_endpoint(working):
    working(("a", "failed", "no_credit"))
    Call.objects.update(concern="model")
    assert working() == "bc"


def test_an_answer_ends_a_rest_and_a_stopped_call_does_not(working):
    assert working(("a", "failed", "no_credit"), ("a", "cancelled", "")) == "c"
    assert working(("b", "complete", "")) == "bc"
    assert working(("a", "complete", "")) == "abc"


def test_a_rest_ends_by_itself(working):
    assert working(("a", "cancelled", "rate_limited")) == "bc"
    Call.objects.update(at=timezone.now() - REST * 2)
    assert working() == "abc"


def test_resting_models_are_still_asked_when_too_few_others_are_left(working):
    assert working(("a", "failed", "no_credit"), needed=2) == "abc"


def test_a_stand_in_comes_from_an_account_that_still_has_money(api, live_study, provider):
    ballot = start(api)
    broke = {f"broke-{number}": Behaviour(quirk="openrouter_budget") for number in range(8)}
    add_model(live_study, provider, "Spare")
    with FakeProvider({MODELS[0]: Behaviour(quirk="openrouter_budget"), **broke}) as empty:
        account = Endpoint.objects.create(name="empty", base_url=empty.base_url)
        live_study.contestants.filter(name=MODELS[0]).update(endpoint=account)
        for name in broke:
            add_contestant(live_study, name, endpoint=account, model_id=name)
        run_jobs()
    assert len(empty.requests) == 1
    assert live_study.calls.get(fault="no_credit").concern == "money"
    assert set(api.post(f"{ballot}/vote", choice="left").json()["models"].values()) == {MODELS[1], "Spare"}


def test_later_tasks_pass_over_a_model_that_is_gone(api, live_study, provider):
    start(api)
    provider.models[MODELS[0]] = Behaviour(quirk="no_endpoints")
    add_model(live_study, provider, "Spare")
    run_jobs()
    for number in range(3):
        assert api.get(answered(api, f"note {number}")).json()["ready"]
    assert len(provider.requests_for(MODELS[0])) == 1
