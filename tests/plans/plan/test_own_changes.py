"""An adopted plan that departs from the advice."""

from accounts.groups import delete_group
from scenes.making import make_person, signed_in
from tests.plans.plan.conftest import A, B, C, add_votes, seat_of
from tests.rankings.scenes import text_of


def test_a_newcomer_in_no_group_gets_a_model_that_was_bought(company):
    company.adopt(groups={"Sales": C, "Legal": C})
    newcomer = make_person("newcomer")
    company.study.people.add(newcomer)
    adopted = company.plan()["adopted"]
    assert (seat_of(newcomer, adopted), adopted["models"]) == ((C, "team"), [C])


def test_the_form_remembers_that_exceptions_were_dropped(company, admin):
    def is_ticked():
        return signed_in(admin).get("/studies/demo/plan/adopt/").context["groups"]["drops_exceptions"].value()

    add_votes(company.study, company.sales[-1], [B, C, A], count=48)
    company.adopt()
    assert not is_ticked()
    company.adopt(exceptions=False)
    assert is_ticked()


def test_it_is_priced_beside_the_options_and_held_to_the_budget(company, manager):
    prices = {A: {"seat_price": 10}, B: {"seat_price": 10}, C: {"seat_price": 50}}
    company.give_terms(prices=prices, budget=300)
    assert not company.adopt().json()["adopted"]["over_budget"]
    assert "Over budget" not in text_of(manager, "plan/")
    adopted = company.adopt(groups={"Legal": C}).json()["adopted"]
    assert (adopted["monthly_cost"], adopted["over_budget"]) == (520, True)
    assert f"Adopted Over budget {A} for 12 {C} for 8 $520" in text_of(manager, "plan/")


def test_the_page_says_when_deleting_a_group_has_changed_seats(company, admin):
    company.adopt()
    delete_group(company.sales[0].group, by=admin)  # They had the team's model anyway.
    assert "has been deleted" not in text_of(admin, "plan/")
    delete_group(company.legal[0].group, by=admin)
    assert "One of its groups has been deleted" in text_of(admin, "plan/")
