"""Money that is set aside for calls under way."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import InterfaceError, connection
from django.utils import timezone

from providers.calls import Completion, Outcome
from studies.live import reservations
from studies.live.budget import OverBudget, check_budget, spent
from studies.live.calling import call_model
from studies.live.ceilings import ceiling_of
from studies.live.reservations import NoRoom, release, reserve
from studies.models import Call, Endpoint, LiveModel, Reservation, Study

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def study():
    yield Study.objects.create(slug="capped", name="Capped", spend_cap=0.2)
    release(*Reservation.objects.all())


def priced(price, name="fake", **fields):
    return LiveModel(Endpoint(base_url="http://127.0.0.1/v1"), name, input_price=price, output_price=price, **fields)


def call(study, model, tokens, **options):
    completion = Completion(Outcome.COMPLETE, text="Done.", input_tokens=0, output_tokens=tokens)
    return call_model(model, lambda target: completion, study_id=study.pk, purpose=Call.Purpose.JUDGE, **options)


def ceiling(study, model, prompt_tokens=0):
    return ceiling_of(model, study_id=study.pk, contestant_id=None, prompt_tokens=prompt_tokens)


@pytest.mark.parametrize(("price", "tokens"), [(100_000, 1), (10, 10_000), (0.01, 10_000_000)])
def test_first_calls_made_at_once_stop_at_the_cap_whatever_the_price(study, price, tokens):
    together = threading.Barrier(6)

    def try_call(_):
        together.wait()
        try:
            return call(study, priced(price), tokens).was_sent
        except OverBudget:
            return False
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as threads:
        assert sum(threads.map(try_call, range(6))) == 2
    assert spent(study) == pytest.approx(0.2)


def test_ten_calls_of_ten_cents_reach_a_cap_of_a_dollar(study):
    study.spend_cap = 1
    Call.objects.bulk_create(Call(study=study, cost=0.1) for _ in range(10))
    with pytest.raises(OverBudget):
        check_budget(study)


def test_a_call_behind_a_reservation_waits_until_it_is_stopped_and_is_not_refused(study):
    reserve(study.pk, [1])
    check_budget(study)
    result = call(study, priced(1), 1, should_stop=iter([False, True]).__next__)
    assert (result.was_sent, result.completion.outcome, Call.objects.count()) == (False, Outcome.CANCELLED, 0)


def test_a_dead_workers_reservation_lapses(study):
    left_behind = study.reservations.create(amount=1, lapses_at=timezone.now() + timedelta(hours=1))
    with pytest.raises(NoRoom):
        reserve(study.pk, [1])
    study.reservations.update(lapses_at=timezone.now())
    assert call(study, priced(1), 1).was_sent
    assert not Reservation.objects.filter(pk=left_behind.pk).exists()


def test_a_living_workers_reservation_is_renewed(study):
    reserve(study.pk, [1])
    study.reservations.update(lapses_at=timezone.now())
    reservations._renewer.renew()
    with pytest.raises(NoRoom):
        reserve(study.pk, [1])


def test_renewing_goes_on_after_any_failure(monkeypatch):
    monkeypatch.setattr(reservations, "RENEW_EVERY_SECONDS", 0)
    renewer = reservations._Renewer()
    failures = [InterfaceError()]
    has_renewed = threading.Event()

    def renew():
        if failures:
            raise failures.pop()
        renewer.discard([1])
        has_renewed.set()

    monkeypatch.setattr(renewer, "renew", renew)
    renewer.add([1])
    assert has_renewed.wait(60)


def test_a_call_that_raises_gives_its_reservation_back(study):
    with pytest.raises(ZeroDivisionError):
        call_model(priced(1), lambda target: 1 / 0, study_id=study.pk, purpose=Call.Purpose.JUDGE)
    assert not Reservation.objects.exists()


def test_a_run_stands_back_for_a_task_that_waits(study, monkeypatch):
    monkeypatch.setattr(reservations, "PRECEDENCE", timedelta(hours=1))
    runs = reserve(study.pk, [1])
    with pytest.raises(NoRoom):
        reserve(study.pk, [1, 1], is_watched=True)
    study.reservations.filter(pk=runs[0].pk).delete()
    with pytest.raises(NoRoom):
        reserve(study.pk, [1])
    release(*reserve(study.pk, [1, 1], is_watched=True))
    assert all(reserve(study.pk, [1]))
    release(*runs)


def test_the_amount_falls_once_a_model_is_known_but_allows_for_a_long_reply_and_a_long_prompt(study):
    model = priced(10)
    assert ceiling(study, model) == pytest.approx(2.56)
    call(study, model, 5)
    assert ceiling(study, model) == pytest.approx(1.28)
    assert ceiling(study, model, prompt_tokens=500_000) > 5
    assert ceiling(study, priced(10, settings={"max_tokens": 100})) == pytest.approx(0.001)
    assert ceiling(study, priced(10, "another")) == pytest.approx(2.56)


def test_a_server_that_ignores_the_token_cap_is_taken_at_its_longest_reply(study):
    model = priced(10, settings={"max_tokens": 100})
    call(study, model, 10_000)
    assert ceiling(study, model) == pytest.approx(0.1)
