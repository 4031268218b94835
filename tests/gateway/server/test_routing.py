from base64 import b64encode
from urllib.parse import unquote

import pytest
from django.utils import timezone

from accounts.groups import find_or_create_group
from accounts.models import Person
from accounts.people import set_active
from accounts.tokens import revoke_token
from gateway.routing import models_for
from gateway.server import directory
from plans.models import Adoption, Seating
from scenes.making import Api, make_person
from scenes.services import wait_until
from studies.contestants import add_contestant, set_retired
from studies.live.versions import add_version
from studies.models import Endpoint, Study
from tests.gateway.server.conftest import HELLO, Gateway, error_of, text_of
from voting.models import Voter
from voting.voters import voter_for


def test_two_people_with_different_models_reach_different_models(gateway, office):
    for token, model in [(office.anns, "first"), (office.bens, "second")]:
        raw = gateway.client(token).chat.completions.with_raw_response.create(model="demo", messages=HELLO)
        assert raw.parse().choices[0].message.content == f"From the {model}."
        assert raw.headers["X-Palate-Model"] == model


def test_a_new_plan_a_revoked_token_and_a_deactivation_hold_from_the_next_request(gateway, office, monkeypatch):
    monkeypatch.setattr(directory, "OLDEST_SECONDS", 3600)
    assert text_of(gateway.chat(office.anns)) == "From the first."
    office.adopt(office.third)
    assert text_of(gateway.chat(office.anns)) == "From the third."
    revoke_token(office.ann.tokens.get())
    assert error_of(gateway.chat(office.anns)) == (401, "invalid_api_key")

    as_ben = {"X-Palate-User": office.ben.email}
    assert gateway.chat(office.bens).is_success
    assert gateway.chat(office.service, as_ben).is_success
    set_active(office.ben, False, by=office.admin)
    assert error_of(gateway.chat(office.bens)) == (401, "invalid_api_key")
    assert error_of(gateway.chat(office.service, as_ben)) == (403, "unknown_person")


def test_a_changed_model_and_a_removal_from_the_study_are_read_in_the_background(office, monkeypatch):
    monkeypatch.setattr(directory, "OLDEST_SECONDS", 3600)
    monkeypatch.setattr(directory, "READ_EVERY_SECONDS", 0.05)
    with Gateway() as gateway:
        assert text_of(gateway.chat(office.anns)) == "From the first."
        office.change(office.first, model_id="third")
        wait_until(lambda: text_of(gateway.chat(office.anns)) == "From the third.")
        Study.objects.update(everyone=False)
        wait_until(lambda: gateway.chat(office.anns).status_code == 404)
        office.study.people.add(office.ann)
        assert gateway.chat(office.anns).is_success


def test_only_studies_that_could_answer_the_person_are_listed(gateway, office):
    for slug, fields in {"draft": {"is_draft": True}, "others": {"everyone": False}, "uploaded": {}}.items():
        study = Study.objects.create(slug=slug, name=slug, **fields)
        model = add_contestant(study, "model", endpoint=None if slug == "uploaded" else office.first.endpoint)
        Seating.objects.create(
            adoption=Adoption.objects.create(study=study, adopted_by=office.admin, votes=0), model=model
        )
    Study.objects.create(slug="undecided", name="Undecided")

    client = gateway.client(office.anns)
    assert [model.id for model in client.models.list()] == ["demo"]
    assert client.models.retrieve("demo").id == "demo"
    assert {model.id for model in gateway.client(office.service).models.list()} == {"demo", "others"}
    for slug in ("draft", "others", "gpt-4o", "a\0b", "x" * 5000):
        refused = gateway.chat(office.anns, model=slug)
        assert error_of(refused) == (404, "model_not_found")
        assert refused.json()["error"]["message"].endswith("give one of these: demo.")
    assert error_of(gateway.get("models/others", office.anns)) == (404, "model_not_found")
    assert error_of(gateway.chat(office.anns, model="undecided")) == (400, "no_plan_adopted")
    assert error_of(gateway.chat(office.anns, model="uploaded")) == (400, "no_live_model")


def test_a_closed_study_still_routes_and_a_deleted_one_does_not(gateway, office):
    Study.objects.update(closed_at=timezone.now())
    assert gateway.chat(office.anns).is_success
    Study.objects.update(deleted_at=timezone.now())
    assert error_of(gateway.chat(office.anns)) == (404, "model_not_found")


def test_any_name_of_a_model_fits_into_the_header(gateway, office):
    office.change(office.first, name="模型 100%\r\nSet-Cookie: a=b")
    reply = gateway.chat(office.anns)
    assert unquote(reply.headers["X-Palate-Model"]) == "模型 100%\r\nSet-Cookie: a=b"
    assert "set-cookie" not in reply.headers


@pytest.mark.parametrize("header", ["X-OpenWebUI-User-Email", "X-Palate-User"])
def test_a_header_names_the_person_only_with_a_service_token(gateway, office, header):
    as_ben = {header: "Ben@Example.org"}
    assert text_of(gateway.chat(office.service, as_ben)) == "From the second."
    assert text_of(gateway.chat(office.anns, as_ben)) == "From the first."


def test_an_address_beyond_ascii_is_found_however_the_chat_server_spells_it(gateway, office):
    Person.objects.filter(pk=office.ben.pk).update(email="ben@büro.example")
    in_utf8 = "ben@büro.example".encode()
    for spelling in (in_utf8, b"ben@b\xfcro.example", b"ben@b%C3%BCro.example", b"b64:" + b64encode(in_utf8)):
        assert text_of(gateway.chat(office.service, {"X-Palate-User": spelling})) == "From the second."
    for nonsense in ("b64:!", "b64:a", "ben@%00"):
        assert gateway.chat(office.service, {"X-Palate-User": nonsense}).status_code == 403


def test_open_webui_gets_one_list_of_models_for_everyone(gateway, office):
    Study.objects.update(everyone=False)
    assert gateway.get("models", office.service, {"X-Palate-User": office.ann.email}).json()["data"] == []
    for address in (office.ann.email, "stranger@example.org"):
        listed = gateway.get("models", office.service, {"X-OpenWebUI-User-Email": address}).json()["data"]
        assert [model["id"] for model in listed] == ["demo"]
    assert gateway.get("models", office.anns, {"X-OpenWebUI-User-Email": office.ann.email}).json()["data"] == []
    assert gateway.chat(office.service, {"X-OpenWebUI-User-Email": office.ann.email}).status_code == 404


def test_a_service_token_needs_one_person_and_an_admin_behind_it(gateway, office):
    for nobody in ({}, {"X-Palate-User": ""}, {"X-Palate-User": "{{LIBRECHAT_USER_EMAIL}}"}):
        assert error_of(gateway.chat(office.service, nobody)) == (400, "person_not_named")
        assert gateway.get("models", office.service, nobody).is_success
    both = {"X-Palate-User": office.ann.email, "X-OpenWebUI-User-Email": office.ben.email}
    assert error_of(gateway.chat(office.service, both)) == (400, "several_people_named")
    office.admin.role = "manager"
    office.admin.save()
    assert error_of(gateway.get("models", office.service)) == (401, "invalid_api_key")


def test_tokens_for_the_gateway_open_nothing_in_the_api(office):
    api = Api(office.ann)
    assert api.get("/studies").status_code == 200
    for token in (office.anns, office.service):
        refused = api.client.get("/api/v1/studies", headers={"Authorization": f"Bearer {token}"})
        assert refused.status_code == 403
        assert "gateway alone" in refused.json()["detail"]


def test_the_order_is_own_then_group_then_team_then_the_rest(office):
    legal = find_or_create_group("Legal")
    lawyer = make_person("lawyer", group=legal)
    partner = make_person("partner", group=legal)
    office.adopt(office.first, groups={legal: office.second}, people={partner: office.third})
    assert models_for(partner, office.study) == [office.third, office.second, office.first]
    assert models_for(lawyer, office.study) == [office.second, office.first, office.third]
    assert models_for(office.ann, office.study) == [office.first, office.second, office.third]


def test_a_linked_voter_brings_their_model(office):
    imported = office.study.voters.create(kind=Voter.Kind.IMPORTED, linked_to=voter_for(office.ann, office.study))
    Seating.objects.create(adoption=office.study.adoptions.first(), voter=imported, model=office.third)
    assert models_for(office.ann, office.study)[0] == office.third


def test_an_edited_model_is_followed_and_a_retired_one_is_passed_over(office):
    newer = add_version(office.first, by=office.admin, system_prompt="Be brief.")
    assert models_for(office.ann, office.study) == [newer, office.second]
    set_retired(newer, True, by=office.admin)
    assert models_for(office.ann, office.study) == [office.second]


def test_nothing_goes_to_an_address_that_was_given_up_while_the_study_was_closed(gateway, office, provider):
    given_up = Endpoint.objects.create(name="Old", base_url=f"{provider.root_url}/old")
    office.change(office.first, endpoint=given_up, moves_to=office.first.endpoint)
    assert text_of(gateway.chat(office.anns)) == "From the first."
    assert [request.path for request in provider.requests] == ["/v1/chat/completions"]
