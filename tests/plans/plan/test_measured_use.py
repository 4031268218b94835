from datetime import date, timedelta

import pytest
from django.utils import timezone

from accounts.people import set_active
from plans.models import DailyUse
from plans.money.volume import Evidence, measure_volume
from scenes.making import make_person
from studies.models import Contestant, Endpoint
from tests.plans.plan.conftest import A, B
from tests.plans.plan.test_money import PRICES, VOLUME
from tests.rankings.scenes import text_of

TODAY = date(2026, 3, 2)


@pytest.fixture(autouse=True)
def today(monkeypatch):
    """Fixed, so that midnight cannot pass during a test."""
    monkeypatch.setattr(timezone, "localdate", lambda *_: TODAY)


def work(study, people, *, days, requests=20, until=0):
    """On each working day, from `days` days ago to `until` days ago."""
    rows = []
    tokens = {"input_tokens": 4000 * requests, "cached_tokens": 3000 * requests, "output_tokens": 300 * requests}
    for ago in range(until, days + 1):
        day = timezone.localdate() - timedelta(days=ago)
        if day.weekday() < 5:
            rows += [DailyUse(study=study, person=each, day=day, requests=requests, **tokens) for each in people]
    DailyUse.objects.bulk_create(rows)


def make_people(count):
    return [make_person(f"person{number}") for number in range(count)]


@pytest.mark.parametrize("weekday", range(7))
def test_neither_weekends_nor_a_late_start_change_the_monthly_figure(study, monkeypatch, weekday):
    monkeypatch.setattr(timezone, "localdate", lambda: TODAY + timedelta(days=weekday))
    *measured, newest = make_people(4)
    for person, days in zip(measured, (90, 17, 10), strict=True):
        work(study, [person], days=days)
    work(study, [newest], days=5, requests=5000)
    volume = measure_volume(study)
    assert (volume.monthly_messages, volume.input_tokens, volume.output_tokens) == (435, 4000, 300)
    assert volume.evidence == Evidence(people=3, requests=700, weeks=4)


def test_a_holiday_lowers_the_rate_and_is_not_taken_for_a_late_start(study):
    people = make_people(3)
    work(study, people, days=60, until=29)
    work(study, people, days=14)
    assert measure_volume(study).monthly_messages == 217


@pytest.mark.parametrize(
    ("headcount", "users", "use", "is_measured"),
    [
        (1, 1, {"days": 7}, True),
        (3, 3, {"days": 6}, False),
        (3, 3, {"days": 7, "requests": 6}, False),
        (3, 2, {"days": 28}, False),
        (15, 3, {"days": 28}, True),
        (16, 3, {"days": 28}, False),
        (3, 3, {"days": 28, "until": 7}, True),
        (3, 3, {"days": 28, "until": 8}, False),
    ],
)
def test_thin_or_stale_evidence_prices_nobody(study, headcount, users, use, is_measured):
    work(study, make_people(headcount)[:users], **use)
    assert (measure_volume(study) is not None) == is_measured


def test_leavers_do_not_count_and_it_takes_two_queries(study, django_assert_num_queries):
    leaver, *others = make_people(4)
    work(study, [leaver], days=28, requests=900)
    work(study, others, days=28)
    set_active(leaver, False, by=None)
    with django_assert_num_queries(2):
        assert measure_volume(study).monthly_messages == 435


def test_measured_use_replaces_the_guess_until_it_stops(company, admin):
    """A message to B costs (1,000 * $3 + 3,000 * $0.30 + 300 * $15) / 1,000,000 = $0.0084, so 435 cost $3.654."""
    company.give_terms(prices=PRICES, **VOLUME)
    endpoint = Endpoint.objects.create(name="Server", base_url="http://models.invalid/v1")
    Contestant.objects.filter(name=B).update(endpoint=endpoint, model_id="b", cached_input_price=0.3)
    work(company.study, company.sales[:4], days=14)

    plan = company.adopt().json()
    assert plan["options"][0]["seats"] == {A: 12, B: 8}
    assert plan["monthly_cost"] == plan["adopted"]["monthly_cost"] == round(12 * 20 + 8 * 3.654, 2)
    assert plan["volume"]["basis"] == "measured"
    assert plan["volume"]["evidence"] == {"people": 4, "requests": 800, "weeks": 2}
    for page in ("plan/", "setup/prices/"):
        assert "from 800 requests by 4 people through the gateway in the last 2 weeks" in text_of(admin, page)
    assert company.give_terms(budget=900).items() >= VOLUME.items()

    DailyUse.objects.filter(day__gte=TODAY - timedelta(days=7)).delete()
    plan = company.plan()
    assert plan["monthly_cost"] == 283.2
    assert plan["volume"] == {"basis": "given", "cached_tokens": 0, "evidence": None, **VOLUME}
    assert "assume 400 messages" in text_of(admin, "plan/")
