import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import Bundle, VoteRow, Winner
from rankings.models import Analysis
from scenes.making import MODELS, Api, add_answers, make_person, run_jobs, signed_in, vote_for
from studies.contestants import set_retired
from tests.plans.plan.conftest import A, B, C, add_group, add_votes, by_group, seat_of
from tests.rankings.scenes import text_of

CLOSE = "Too close to call"


def give_sales_a_taste(company, ratings, error):
    analysis = Analysis.objects.get()
    tastes = analysis.parts["plan"]["tastes"]
    name_of = {str(model.pk): model.name for model in company.study.contestants.all()}
    taste = tastes["groups"][str(company.sales[0].group_id)]
    taste["ratings"] = [ratings[name_of[model]] for model in tastes["models"]]
    taste["errors"] = [[error] * 3] * 3
    analysis.save()


def test_each_group_gets_its_model_and_non_voters_follow_it(company, manager):
    plan = company.plan()
    assert (plan["votes"], plan["models"], plan["monthly_cost"]) == (180, [A, B], None)
    assert by_group(plan) == {"Legal": (B, 8), "Sales": (A, 12)}
    assert len(plan["people"]) == 20
    assert seat_of(company.legal[0], plan) == (B, "votes")
    assert seat_of(company.legal[-1], plan) == (B, "group")
    page = text_of(manager, "plan/")
    assert f"Get two models: {A} for 12 people and {B} for 8 people." in page
    assert f"{company.legal[-1]} {B} No votes: follows their group" in page


def test_trade_offs_and_a_frozen_report_give_the_plans_advice(company, admin, member):
    advice = company.plan()["summary"]
    assert advice in text_of(company.sales[0], "team/decision/")
    signed_in(admin).post("/studies/demo/team/share/freeze/")
    run_jobs()
    company.study.people.add(member)
    assert company.plan()["summary"] != advice
    assert advice in text_of(admin, f"frozen/{company.study.frozen_reports.get().pk}/")


def test_someone_who_clearly_differs_from_their_group_is_an_exception(company, manager):
    odd = company.sales[-1]
    add_votes(company.study, odd, [B, C, A], count=48)
    plan = company.plan()
    assert seat_of(odd, plan) == (B, "exception")
    assert [group["exceptions"] for group in plan["groups"]] == [0, 1]
    assert f"{odd} prefers {B} to their group’s model" in text_of(manager, "plan/")


def test_a_group_with_too_few_voters_follows_the_team(company):
    few = add_group(company.study, "Board", [A, B, C], people=3, voters=1)
    plan = company.plan()
    assert plan["groups"][0] == {"name": "Board", "model": A, "people": 3, "exceptions": 0, "follows_team": True}
    assert seat_of(few[-1], plan) == (A, "team")


def test_a_withheld_person_follows_their_group_and_a_group_under_the_floor_the_team(company):
    odd = company.sales[-1]
    add_votes(company.study, odd, [B, C, A], count=24)
    assert seat_of(odd, company.plan()) == (B, "exception")
    company.patch("", personal_reports="private")
    plan = company.plan()
    assert seat_of(odd, plan) == seat_of(company.sales[-2], plan) == (A, "group")
    assert {seat_of(person, plan)[1] for person in company.legal} == {"team"}
    assert [group["follows_team"] for group in plan["groups"]] == [True, False]


def test_someone_who_opts_in_can_be_an_exception(company):
    odd = company.sales[-1]
    add_votes(company.study, odd, [B, C, A], count=48)
    company.patch("", personal_reports="opt_in")
    assert seat_of(odd, company.plan()) == (A, "group")
    odd.voters.update(shares_report=True)
    assert seat_of(odd, company.plan()) == (B, "exception")


def test_a_manager_of_one_group_sees_every_group_but_only_their_own_people(company, manager):
    manager.managed_groups.add(company.legal[0].group)
    plan = Api(manager).get("/studies/demo/plan").json()
    assert by_group(plan) == by_group(company.plan())
    assert {seat["group"] for seat in plan["people"]} == {"Legal"}
    assert "sales0" not in text_of(manager, "plan/")


def test_a_retired_model_leaves_the_plan_before_any_job_runs(company):
    set_retired(company.study.contestants.get(name=B), True)
    assert company.api.get("/studies/demo/plan").json()["models"] == [A]


def test_a_model_without_votes_is_named_as_left_out(company, manager):
    add_answers(company.study, range(4), ["Newcomer"])
    assert company.plan()["models"] == [A, B]
    assert "Left out, as not compared enough with the rest: Newcomer." in text_of(manager, "plan/")


def test_voters_from_a_file_count_once(company, admin):
    assert "not linked" not in text_of(admin, "plan/")
    names = ["Outside voter", company.sales[-1].email.upper(), ""]
    rows = [VoteRow(A, B, Winner.MODEL_A, key=f"file-{name}", where="", voter=name) for name in names]
    store_bundle(company.study, Bundle(votes=rows), name="more")
    plan = company.plan()
    assert len(plan["people"]) == 21
    assert {"email": None, "name": "Outside voter", "group": "", "model": A, "basis": "votes"} in plan["people"]
    for page in ("plan/", "people/"):
        assert "the address of an account, but are not linked to it: 1." in text_of(admin, page)


def test_an_analysis_from_before_plans_is_not_called_a_lack_of_votes(company):
    analysis = Analysis.objects.get()
    del analysis.parts["plan"]
    analysis.recipe = "an earlier one"
    analysis.save()
    assert "being worked out" in company.api.get("/studies/demo/plan").json()["summary"]
    assert company.plan()["models"] == [A, B]


@pytest.mark.parametrize(
    ("gap", "error", "certainty"), [(40, 20, "Clear"), (12, 5, "Likely"), (8, 3, CLOSE), (20, 60, CLOSE)]
)
def test_the_plan_and_the_teams_pages_call_the_same_choices_close(company, admin, gap, error, certainty):
    give_sales_a_taste(company, {A: gap, B: 0, C: -300}, error)
    company.give_terms(prices={A: {"seat_price": 1}, B: {"seat_price": 2}, C: {"seat_price": 2}})
    assert f"Sales 12 people {A} {certainty}" in text_of(admin, "plan/")
    for page in ("team/", "people/"):
        assert (CLOSE in text_of(admin, page)) == (certainty == CLOSE)


def test_the_plan_says_why_a_group_does_without_its_leader(company, admin):
    give_sales_a_taste(company, {A: -300, B: 0, C: 20}, error=60)
    page = text_of(admin, "plan/")
    assert f"Sales 12 people {B} About as good, with fewer models Preferred 47 times in 100 to {C}" in page
    assert "For 12 people, the favourite is not far enough ahead to be worth a further model." in page


def test_a_new_leader_is_not_argued_against_before_the_plan_has_weighed_it(company, admin):
    add_answers(company.study, range(4), ["Fresh"])
    for person in company.sales[:6] + company.legal[:4]:
        add_votes(company.study, person, ["Fresh", A, B], count=24)
    earlier_parts = Analysis.objects.get().parts
    assert company.plan()["models"] == ["Fresh"]
    Analysis.objects.update(parts=earlier_parts)
    assert "Fresh has just taken the lead in the team’s ranking" in text_of(admin, "plan/")


def test_no_votes_give_no_plan_and_a_few_give_a_guess(study, admin):
    run_jobs()
    plan = Api(admin).get("/studies/demo/plan").json()
    assert (plan["votes"], plan["models"], plan["people"], plan["monthly_cost"]) == (0, [], [], None)
    assert "There is no plan yet" in text_of(admin, "plan/")
    assert Api(admin).post("/studies/demo/plan/adopt").status_code == 409
    vote_for(admin, study, MODELS, times=5)
    run_jobs()
    assert Api(admin).get("/studies/demo/plan").json()["too_early"]
    assert f"Too few votes to decide. After 5 votes, the guess is {A} for everyone." in text_of(admin, "plan/")


def test_queries_do_not_grow_with_people(company, admin):
    def queries():
        company.adopt()
        client = signed_in(admin)
        with CaptureQueriesContext(connection) as captured:
            assert "Get two" in client.get("/studies/demo/plan/").text
        return len(captured)

    before = queries()
    for number in range(10):
        add_votes(company.study, make_person(f"more{number}", group=company.legal[0].group), [B, A, C], count=6)
    assert queries() == before
