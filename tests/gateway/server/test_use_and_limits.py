import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from django.db import OperationalError
from django.utils import timezone

from gateway.jobs import forget_paces
from gateway.models import Limits, Pace, present_minute
from gateway.server import admission, ledger, recording
from plans.models import DailyUse
from scenes.providers.fake import Behaviour
from scenes.services import wait_until
from studies.models import Study
from tests.gateway.server.conftest import Gateway, error_of, use_of

COST = 0.008  # Two tokens in and three out, at the office's prices.


@pytest.fixture(autouse=True)
def _one_day(monkeypatch):
    """A test may run over the turn of a month."""
    monkeypatch.setattr(timezone, "localdate", lambda: date(2026, 12, 15))


def test_tokens_cost_and_time_are_summed_for_each_person(gateway, office, provider):
    provider.models["first"].first_token_delay = 0.02
    gateway.chat(office.anns)
    gateway.chat(office.anns, stream=True)
    gateway.chat(office.service, {"X-Palate-User": office.ben.email})
    gateway.stop()
    use = DailyUse.objects.get(person=office.ann)
    assert (use.model, use.requests, use.input_tokens, use.output_tokens) == (office.first, 2, 4, 6)
    assert (use.cost, use.estimated, use.unpriced) == (pytest.approx(2 * COST), 0, 0)
    assert use.total_ms >= use.waiting_ms >= 40
    assert DailyUse.objects.get(person=office.ben).model == office.second
    assert office.ann.tokens.get().last_used_at


def test_missing_counts_are_estimated_and_a_missing_price_is_not_zero(gateway, office, provider):
    provider.models["first"] = Behaviour("x" * 400, quirk="no_usage")
    office.change(office.first, input_price=None)
    picture = {"type": "image_url", "image_url": {"url": "data:," + "A" * 10**6}}
    gateway.chat(office.anns, stream=True, messages=[{"role": "user", "content": [picture]}])
    gateway.stop()
    assert use_of(office.ann, "estimated", "unpriced", "output_tokens") == (1, 1, 100)
    assert 1000 <= DailyUse.objects.get().input_tokens < 1100


@pytest.mark.parametrize("limit", [{"monthly_dollars": 2.5 * COST}, {"monthly_tokens": 12}])
def test_the_request_after_the_allowance_is_refused_until_an_admin_raises_it(gateway, office, limit):
    Limits.objects.create(**limit)
    last_month = date(2026, 11, 30)
    DailyUse.objects.create(study=office.study, person=office.ann, day=last_month, cost=99, input_tokens=10**9)
    replies = [gateway.chat(office.anns, stream=True) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert error_of(replies[-1]) == (429, "insufficient_quota")
    assert "starts again on 1 January" in replies[-1].text
    assert gateway.chat(office.bens).is_success
    Limits.objects.create(person=office.ann, monthly_dollars=1, monthly_tokens=1000)
    assert gateway.chat(office.anns).is_success


def test_requests_under_way_count_against_the_allowance(gateway, office, provider):
    Limits.objects.create(monthly_tokens=100)
    provider.models["first"] = Behaviour(quirk="stall")
    long = [{"role": "user", "content": "word " * 100}]
    with gateway.client(office.anns).chat.completions.create(model="demo", messages=long, stream=True):
        refused = gateway.chat(office.anns)
    assert error_of(refused) == (429, "rate_limit_exceeded")
    assert "under way" in refused.text


def test_a_burst_gets_exactly_the_rate_limit_and_the_next_minute_is_free(gateway, office, monkeypatch):
    Limits.objects.create(requests_a_minute=5)
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda _: gateway.chat(office.anns), range(12)))
    refused = [reply for reply in replies if not reply.is_success]
    assert [error_of(reply) for reply in refused] == [(429, "rate_limit_exceeded")] * 7
    assert 1 <= int(refused[0].headers["Retry-After"]) <= 60
    assert gateway.chat(office.bens).is_success
    monkeypatch.setattr(admission, "present_minute", lambda: 1001)
    assert gateway.chat(office.anns).is_success


def test_gateways_side_by_side_share_the_limits_and_the_sums(gateway, office):
    Limits.objects.create(requests_a_minute=3)
    with Gateway() as other:
        assert gateway.chat(office.anns).is_success
        assert gateway.chat(office.anns).is_success
        wait_until(Pace.objects.filter(requests=2).exists, what="the first gateway's count")
        assert [other.chat(office.anns).status_code for _ in range(2)] == [200, 429]
    gateway.stop()
    assert DailyUse.objects.get().requests == 3


@pytest.mark.parametrize("fault", [OperationalError, MemoryError])
def test_use_that_cannot_be_stored_yet_still_counts_and_is_stored_once(gateway, office, monkeypatch, fault):
    has_failed = threading.Event()

    def fail(meters):
        has_failed.set()
        raise fault

    Limits.objects.create(monthly_tokens=5)
    monkeypatch.setattr(ledger, "RETRY_SECONDS", 0.01)
    with monkeypatch.context() as patch:
        patch.setattr(recording, "add_use", fail)
        assert [gateway.chat(office.anns).status_code for _ in range(2)] == [200, 429]
        assert has_failed.wait(60)
    wait_until(DailyUse.objects.exists, what="the write")
    gateway.stop()
    assert use_of(office.ann, "requests") == (1,)


def test_a_study_that_is_deleted_during_an_answer_gains_no_row(gateway, office, provider):
    provider.models["first"] = Behaviour(quirk="stall")
    messages = [{"role": "user", "content": "Hi"}]
    with gateway.client(office.anns).chat.completions.create(model="demo", messages=messages, stream=True):
        Study.objects.update(deleted_at=timezone.now())
    gateway.stop()
    assert not DailyUse.objects.exists()


def test_counts_of_past_minutes_are_forgotten(member):
    for minute in (present_minute() - 2, present_minute() + 5):
        kept = Pace.objects.create(gateway=ledger.uuid4(), person=member, minute=minute, requests=1)
    forget_paces()
    assert Pace.objects.get() == kept
