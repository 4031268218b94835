import pytest

from accounts.models import AuditEvent, Person
from accounts.tokens import find_token, issue_token
from gateway.allowances import Allowance, allowance_of
from gateway.models import Limits
from scenes.making import Api, make_person, signed_in
from studies.models import Study
from tests.gateway.pages.conftest import ADDRESS, SECRET, add_use, words


def test_without_a_gateway_the_page_says_how_to_start_one(admin):
    page = words(signed_in(admin).get("/gateway/"))
    assert "palate serve --gateway" in page
    assert "No study has an adopted plan yet" in page


def test_a_persons_limits_come_before_everyones_and_each_change_is_audited(admin, member, colleague):
    client = signed_in(admin)
    client.post("/gateway/limits/", {"monthly_dollars": "20", "requests_a_minute": "30"})
    client.post("/gateway/limits/person/", {"email": member.email.upper(), "monthly_dollars": "0"})
    assert allowance_of(colleague.pk) == Allowance(monthly_dollars=20, requests_a_minute=30)
    assert allowance_of(member.pk) == Allowance(monthly_dollars=0, requests_a_minute=30)
    assert f"{member.email} $0 50,000,000 30" in words(client.get("/gateway/"))
    assert 'value="0.0"' in client.get("/gateway/limits/person/", {"email": member.email}).text

    client.post("/gateway/limits/person/", {"email": member.email})
    assert allowance_of(member.pk) == allowance_of(colleague.pk)
    events = AuditEvent.objects.filter(action="gateway limits changed", actor=admin).order_by("pk")
    assert [event.person for event in events] == [None, member, member]


@pytest.mark.parametrize(
    "fields",
    [
        *({"monthly_dollars": amount} for amount in ("nan", "inf", "-1", "1e7")),
        {"monthly_tokens": "9" * 30},
        {"requests_a_minute": "1.5"},
        {"email": "nobody@example.org", "monthly_dollars": "5"},
        {"email": "a\0b", "monthly_dollars": "5"},
    ],
)
def test_a_bad_limit_is_refused_beside_its_field(admin, fields):
    reply = signed_in(admin).post("/gateway/limits/person/", {"email": admin.email} | fields)
    assert list(reply.context["form"].errors) == [next(iter(fields))]
    assert not Limits.objects.exists()


def test_a_script_changes_only_the_limits_that_it_sends(admin, member):
    api = Api(admin)
    own = f"/gateway/limits/{member.email}"
    api.patch("/gateway/limits", monthly_dollars=20)
    api.patch(own, monthly_tokens=0)
    changed = api.patch(own, requests_a_minute=5).json()
    assert changed["monthly_dollars"] is None
    assert changed["allowance"] == {"monthly_dollars": 20, "monthly_tokens": 0, "requests_a_minute": 5}
    assert api.get("/gateway/limits").json()["people"] == [member.email]
    for bad in ({"monthly_dollars": float("nan")}, {"monthly_tokens": -1}, {"monthly_tokens": True}, {"dollars": 1}):
        assert api.patch(own, **bad).status_code == 422
    assert api.get("/gateway/limits/nobody@example.org").status_code == 404
    api.patch(own, monthly_tokens=None, requests_a_minute=None)
    assert api.get("/gateway/limits").json()["people"] == []


def test_use_is_summed_by_person_and_by_model_and_an_unknown_cost_is_not_nothing(
    ready, model, admin, member, colleague
):
    add_use(member, model, requests=4, failures=1, input_tokens=900, output_tokens=100, cost=2.5, waiting_ms=2000)
    add_use(colleague, model, requests=6, unpriced=6, input_tokens=500, waiting_ms=18_000)
    reply = signed_in(admin).get("/gateway/")
    page = words(reply)
    assert f"{member.email} 4 1,000 $2.50 0.5 s 1" in page
    assert f"{colleague.email} 6 500 Unknown 3.0 s 0" in page
    assert "Nightjar-4 in demo 10 1,500 At least $2.50 2.0 s 1" in page
    assert model.name not in reply.text.partition('id="by-person"')[2]
    people = Api(admin).get("/gateway/use/people").json()["items"]
    assert [(row["email"], row["cost"]) for row in people] == [(member.email, 2.5), (colleague.email, None)]


def test_where_reports_are_withheld_a_model_with_few_users_is_not_named(ready, model, admin):
    def listed():
        return [(row["model"], row["requests"]) for row in Api(admin).get("/gateway/use/models").json()["items"]]

    Study.objects.update(personal_reports="private")
    for number in range(4):
        add_use(make_person(f"user{number}"), model, requests=1)
    assert listed() == [(None, 4)]
    assert model.name not in signed_in(admin).get("/gateway/").text
    add_use(admin, model, requests=1)
    assert listed() == [(model.name, 5)]


def test_any_admin_sees_and_revokes_a_service_token(ready, admin):
    maker = make_person("maker", "admin")
    reply = signed_in(maker).post("/gateway/tokens/new/", {"name": "<b>Chat</b>"})
    (secret,) = set(SECRET.findall(reply.text))
    assert "no-store" in reply["Cache-Control"]
    for setting in (f"OPENAI_API_BASE_URL={ADDRESS}/v1", f"OPENAI_API_KEY={secret}", "{{LIBRECHAT_USER_EMAIL}}"):
        assert setting in reply.text
    token = find_token(secret)
    assert token.scope == "service"

    client = signed_in(admin)
    assert "&lt;b&gt;Chat" in client.get("/gateway/").text
    Person.objects.filter(pk=maker.pk).update(role="member")
    assert "no longer an admin" in words(client.get("/gateway/"))
    Person.objects.filter(pk=maker.pk).update(role="admin")
    client.post(f"/gateway/tokens/{token.pk}/revoke/")
    assert find_token(secret) is None
    assert AuditEvent.objects.filter(action="token revoked", actor=admin, person=maker).exists()


def test_an_admin_cannot_revoke_somebodys_own_token_there(admin, member):
    secret = issue_token(member, name="mine", scope="gateway")
    assert signed_in(admin).post(f"/gateway/tokens/{member.tokens.get().pk}/revoke/").status_code == 404
    assert find_token(secret)
