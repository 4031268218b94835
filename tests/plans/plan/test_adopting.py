import csv
import io

import pytest

from accounts.models import AuditEvent
from accounts.people import change_group
from exchange.importing.linking import link_voter
from exchange.importing.storing.undoing import undo_import
from plans.adoption.present import present_models
from scenes.making import Api, add_answers, make_person, run_jobs, signed_in
from studies.contestants import set_retired
from studies.lifecycle import delete_study
from studies.models import Study
from tests.plans.plan.conftest import A, B, C, add_votes, by_group, seat_of
from tests.rankings.scenes import text_of
from voting.voters import voter_for


def recommendation(person):
    (item,) = Api(person).get("/studies/demo/recommendations").json()["items"]
    return item["model"], item["predicted_model"], item["adopted_model"]


def seat_list(reader):
    download = signed_in(reader).get("/studies/demo/plan/seats.csv").getvalue()
    return list(csv.DictReader(io.StringIO(download.decode("utf-8-sig"))))


@pytest.mark.parametrize("request_body", [{"data": "", "content_type": "application/json"}, {}])
def test_an_empty_body_adopts_the_recommended_plan_once(company, request_body):
    for _ in range(2):
        reply = company.api.client.generic("POST", "/api/v1/studies/demo/plan/adopt", **request_body)
        assert reply.json()["adopted"]["models"] == [A, B]
    assert company.study.adoptions.count() == AuditEvent.objects.filter(action="plan adopted").count() == 1


def test_people_see_their_model_and_recommendations_keep_their_meaning(company):
    voter, idle = company.legal[0], company.legal[-1]
    assert Api(idle).get("/studies/demo/recommendations").json()["count"] == 0
    voter_for(idle, company.study)
    assert (recommendation(voter), recommendation(idle)) == ((B, None, None), (None, B, None))
    assert "Your model is" not in text_of(idle, "me/")
    company.adopt(groups={"legal": C})
    assert (recommendation(voter), recommendation(idle)) == ((B, None, C), (None, B, C))
    assert f"Your model is {C}" in text_of(idle, "me/")


def test_overrides_are_recorded_and_reach_the_seat_list_as_text(company, admin, manager):
    chosen = company.sales[0]
    chosen.name = "=SUM(1)"
    chosen.save()
    adopted = company.adopt(people={chosen.email: C}).json()["adopted"]
    assert (seat_of(chosen, adopted), adopted["objections"]) == ((C, "override"), [])
    rows = seat_list(admin)
    assert len(rows) == 20
    assert {"name": "'=SUM(1)", "email": chosen.email, "group": "Sales", "model": C, "basis": "override"} in rows
    manager.managed_groups.add(company.legal[0].group)
    assert {row["group"] for row in seat_list(manager)} == {"Legal"}


def test_the_form_offers_earlier_overrides_again_and_names_a_mistake(company, admin):
    client = signed_in(admin)
    model = company.study.contestants.get(name=C)
    rows = {"people-TOTAL_FORMS": 1, "people-INITIAL_FORMS": 0, "people-0-model": model.pk}
    refused = client.post("/studies/demo/plan/adopt/", rows | {"people-0-who": "nobody@example.org"})
    assert "Nobody in this study has the address" in refused.text
    assert not company.study.adoptions.exists()
    client.post("/studies/demo/plan/adopt/", rows | {"people-0-who": " SALES0@example.org "})
    assert seat_of(company.sales[0], company.plan()["adopted"]) == (C, "override")
    assert "Review and adopt" in text_of(admin, "plan/")
    assert 'name="people-0-who" value="sales0@example.org"' in client.get("/studies/demo/plan/adopt/").text


def test_a_plan_that_changed_since_it_was_read_is_not_adopted(company, admin):
    client = signed_in(admin)
    seen = client.get("/studies/demo/plan/").context["fingerprint"]
    set_retired(company.study.contestants.get(name=B), True)
    assert "The plan changed while you were reading it" in client.post("/studies/demo/plan/adopt/", {"seen": seen}).text
    assert not company.study.adoptions.exists()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"groups": {"Nowhere": A}}, "no group 'Nowhere'"),
        ({"groups": {"Legal": "Nothing"}}, "no model 'Nothing'"),
        ({"people": {"who@example.org": A}}, "Nobody in this study"),
    ],
)
def test_a_bad_override_is_named(company, body, cause):
    reply = company.adopt(**body)
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)


def test_someone_who_joins_or_moves_later_follows_their_group(company, admin):
    company.adopt()
    legal = company.legal[0].group
    joiner = make_person("joiner", group=legal)
    change_group(company.sales[-1], legal, by=admin)
    adopted = company.plan()["adopted"]
    assert seat_of(joiner, adopted) == seat_of(company.sales[-1], adopted) == (B, "group")


def test_later_votes_speak_against_the_plan_but_an_override_is_no_news(company, manager):
    assert company.adopt(groups={"Sales": B}).json()["adopted"]["objections"] == []
    for person in company.legal:
        add_votes(company.study, person, [C, A, B], count=48)
    objection = f"The votes now clearly favour {C} over {B} for Legal."
    assert company.plan()["adopted"]["objections"] == [objection]
    assert objection in text_of(manager, "plan/")
    assert seat_of(company.legal[0], company.plan()["adopted"]) == (B, "group")


def test_the_teams_votes_are_no_objection_for_a_group_that_privacy_has_put_under_the_floor(company):
    for person in company.sales[6:]:
        add_votes(company.study, person, [A, C, B], count=48)
    company.adopt()
    assert company.patch("", personal_reports="private").status_code == 200
    plan = company.plan()
    assert (by_group(plan)["Legal"][0], seat_of(company.legal[0], plan["adopted"])[0]) == (A, B)
    assert plan["adopted"]["objections"] == []


def test_a_new_exception_and_a_retired_model_are_objections(company):
    company.adopt()
    add_votes(company.study, company.sales[-1], [B, C, A], count=48)
    assert "1 person would now clearly do better" in company.plan()["adopted"]["objections"][0]
    assert company.adopt(exceptions=False).json()["adopted"]["objections"] == []
    set_retired(company.study.contestants.get(name=B), True)
    assert f"It gives people {B}, which this study has retired" in company.plan()["adopted"]["objections"][0]


def test_an_adopted_exception_ends_when_reports_become_private(company):
    odd = company.sales[-1]
    add_votes(company.study, odd, [B, C, A], count=48)
    assert seat_of(odd, company.adopt().json()["adopted"]) == (B, "exception")
    company.patch("", personal_reports="private")
    assert seat_of(odd, company.plan()["adopted"]) == (A, "group")


def test_the_present_model_is_the_adopted_one_else_todays_else_the_advised(company):
    def present():
        run_jobs()
        return present_models(company.study)[company.legal[-1].pk].name

    assert present() == B
    company.give_terms(todays_model=C)
    assert present() == C
    company.adopt(groups={"Legal": A})
    assert present() == A


def test_whoever_lost_their_adopted_model_with_its_import_has_todays_else_the_advised(company, admin):
    def present():
        run_jobs()
        models = present_models(company.study)
        return models[company.sales[0].pk].name, models[company.legal[0].pk].name

    add_answers(company.study, range(4), ["Passing"])
    company.adopt(groups={"Sales": B, "Legal": "Passing"})
    undo_import(company.study.contestants.get(name="Passing").batch, by=admin)
    assert present() == (B, B)
    company.give_terms(todays_model=C)
    assert present() == (B, C)


def test_an_imported_voters_own_model_goes_to_the_account_that_they_are_linked_to(company, admin):
    person = company.legal[0]
    voter = company.study.voters.get(linked_to__person=person)
    link_voter(voter, None, by=admin)
    company.adopt(people={voter.name: C})
    link_voter(voter, person, by=admin)
    assert seat_of(person, company.plan()["adopted"]) == (C, "override")
    assert recommendation(person)[2] == C
    assert f"Your model is {C}" in text_of(person, "me/")


def test_a_study_with_an_adopted_plan_can_be_deleted(company, admin):
    company.give_terms(todays_model=C)
    company.adopt(people={company.sales[0].email: C})
    delete_study(company.study, by=admin)
    assert not Study.objects.exists()
