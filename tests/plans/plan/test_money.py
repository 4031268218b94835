import pytest

from scenes.making import Api, signed_in
from studies.models import Reply
from studies.revisions import mark_changed
from tests.plans.plan.conftest import A, B, C, add_group, by_group
from tests.rankings.scenes import text_of

PRICES = {A: {"seat_price": 20}, B: {"input_price": 3, "output_price": 15}, C: {"seat_price": 30}}
VOLUME = {"monthly_messages": 400, "input_tokens": 2000, "output_tokens": 500}


def seats_at(**dollars):
    return {{"a": A, "b": B, "c": C}[letter]: {"seat_price": price} for letter, price in dollars.items()}


def test_costs_match_a_worked_example(company, manager):
    """A message to B costs (2,000 * $3 + 500 * $15) / 1,000,000 = $0.0135, so 400 of them cost $5.40.

    The plan is 12 * $20 + 8 * $5.40 = $283.20, or €254.88 at 0.9. Today is 20 * $30 = $600, or €540.
    """
    company.give_terms(prices=PRICES, todays_model=C, currency="eur", rate=0.9, **VOLUME)
    plan = company.plan()
    assert (plan["monthly_cost"], plan["currency"]) == (254.88, "EUR")
    figures = {
        option["name"]: (option["seats"], option["monthly_cost"], option["saving"]) for option in plan["options"]
    }
    assert figures == {
        "Recommended": ({A: 12, B: 8}, 254.88, 285.12),
        "One model for all": ({A: 20}, 360, 180),
        "Cheapest": ({B: 20}, 97.2, 442.8),
    }
    recommended, *others = (option["preferred"] for option in plan["options"])
    assert recommended > max(others) > 50
    assert "It costs €255 a month, which is €285 less than today." in text_of(manager, "plan/")
    assert company.study.contestants.get(name=A).seat_price == 20


def test_without_typical_tokens_each_models_own_replies_count(company):
    Reply.objects.filter(answer__contestant__name=B).update(input_tokens=1000, output_tokens=100)
    Reply.objects.filter(answer__contestant__name=A).update(cost=0.01)
    mark_changed(company.study.pk)
    company.give_terms(prices={B: PRICES[B]}, monthly_messages=100)
    assert company.plan()["monthly_cost"] == pytest.approx(12 * 100 * 0.01 + 8 * 100 * 0.0045)


def test_an_unknown_price_is_never_taken_to_be_nothing(company, manager):
    company.give_terms(prices=seats_at(a=20, c=1))
    plan = company.plan()
    assert (plan["models"], plan["monthly_cost"]) == ([A, B], None)
    assert f"The cost of {B} is unknown" in text_of(manager, "plan/")
    company.give_terms(budget=1000)
    assert company.plan()["models"] == [A]


def test_a_budget_limits_the_choice_and_the_page_says_so(company, manager):
    company.give_terms(prices=seats_at(a=10, b=50, c=5), budget=520)
    assert company.plan()["monthly_cost"] == 520
    company.give_terms(budget=519.99)
    plan = company.plan()
    assert (plan["models"], plan["monthly_cost"]) == ([A], 200)
    assert [option["name"] for option in plan["options"] if option["over_budget"]] == ["Without the budget"]
    assert f"limits the choice. Without it, the advice would be {A} for 12 people" in text_of(manager, "plan/")


def test_a_budget_that_nothing_fits_gives_the_cheapest(company):
    company.give_terms(prices=seats_at(a=10, b=50, c=5), budget=1)
    plan = company.plan()
    assert (plan["models"], plan["options"][0]["over_budget"]) == ([C], True)
    assert plan["reasons"][0] == "No plan with known prices fits the budget of $1, so this is the cheapest."


@pytest.mark.parametrize(("prices", "cheaper"), [({"a": 10, "b": 20}, A), ({"a": 20, "b": 10}, B)])
def test_a_group_that_likes_two_models_equally_gets_the_cheaper(company, prices, cheaper):
    add_group(company.study, "Split", [A, B, C], people=3, voters=3)
    others = add_group(company.study, "Other", [B, A, C], people=3, voters=3)
    for person in others:
        person.group = company.study.groups.get(name="Split")
        person.save()
    company.give_terms(prices=seats_at(**prices))
    assert by_group(company.plan())["Split"] == (cheaper, 6)


def test_what_is_paid_today_can_be_given_as_an_amount(company):
    company.give_terms(prices=seats_at(a=10, b=10), todays_cost=150)
    plan = company.plan()
    assert (plan["options"][0]["saving"], plan["options"][0]["preferred"]) == (-50, None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"currency": "euros"}, "three-letter code"),
        ({"currency": "EUR"}, "Say what one US dollar is in EUR"),
        ({"rate": 0.9}, "takes no rate"),
        ({"currency": "EUR", "rate": 0}, "rate"),
        ({"budget": -1}, "budget"),
        ({"budget": "lots"}, "budget"),
        ({"input_tokens": 5}, "both numbers of tokens"),
        ({"todays_model": "Nothing"}, "no model 'Nothing'"),
        ({"budget": 5, "prices": {A: {"input_price": 1}}}, "both token prices"),
        ({"bugdet": 5}, "bugdet"),
    ],
)
def test_bad_terms_are_refused_by_name_and_change_nothing(study, admin, change, cause):
    api = Api(admin)
    before = api.get("/studies/demo/plan/terms").json()
    reply = api.patch("/studies/demo/plan/terms", **change)
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)
    assert api.get("/studies/demo/plan/terms").json() == before


def test_the_page_saves_everything_or_keeps_what_was_typed(study, admin):
    first, second, _ = study.contestants.all()
    study.contestants.filter(pk=second.pk).update(seat_price=7)
    fields = {"currency": "GBP", "budget": "1234.5", f"model-{first.pk}-seat_price": "19.5"}
    refused = signed_in(admin).post("/studies/demo/setup/prices/", fields).text
    assert ("Nothing was saved" in refused, 'value="19.5"' in refused) == (True, True)
    assert study.contestants.get(pk=first.pk).seat_price is None
    signed_in(admin).post("/studies/demo/setup/prices/", fields | {"rate": "0.8"})
    assert list(study.contestants.values_list("seat_price", flat=True)) == [19.5, 7, None]
    assert "The budget is £1,234 a month" in text_of(admin, "setup/")


def test_a_favourite_that_lacks_only_a_price_is_not_said_to_cost_too_much(company):
    company.give_terms(prices={A: {"seat_price": 10}}, budget=1000)
    (reason,) = company.plan()["reasons"]
    assert reason.startswith(f"The budget of $1,000 rules out {B}, whose monthly cost is not known yet.")


def test_clearing_the_token_prices_clears_the_price_of_cached_tokens(company):
    company.study.contestants.filter(name=B).update(input_price=3, output_price=15, cached_input_price=1)
    company.give_terms(prices={B: {"input_price": 4}})
    assert company.study.contestants.get(name=B).cached_input_price == 1
    company.give_terms(prices={B: {"input_price": None, "output_price": None}})
    assert company.study.contestants.get(name=B).cached_input_price is None
