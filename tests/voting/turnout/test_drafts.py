import pytest
from django.urls import get_resolver

from accounts.models import AuditEvent
from jobs.models import Job
from scenes.making import MODELS, Api, make_study, next_ballot, signed_in, vote_for
from studies.lifecycle import close_study
from studies.models import Study
from tests.access.scene import Scene
from tests.access.test_every_route import is_refusal, replies, walk
from tests.forms.sendings import STUDY
from tests.pages import collapse

SETUP = "/studies/demo/setup/"


def patch(person, **body):
    return Api(person).patch("/studies/demo", **body)


def test_the_page_offers_a_draft_and_scripts_get_an_open_study(admin):
    client = signed_in(admin)
    assert client.get("/new-study/").context["form"]["is_draft"].value() is True
    client.post("/new-study/", STUDY | {"name": "page", "is_draft": "on"})
    client.post("/new-study/", STUDY | {"name": "script"})
    assert Api(admin).post("/studies", name="api").json()["is_draft"] is False
    assert Api(admin).post("/studies", name="asked", is_draft=True).json()["is_draft"] is True
    assert set(Study.objects.filter(is_draft=True).values_list("slug", flat=True)) == {"page", "asked"}


def test_no_route_shows_a_draft_to_a_member_or_a_manager(db):
    scene = Scene()
    Study.objects.update(is_draft=True, name="Unannounced")
    parameters = dict(walk(get_resolver().url_patterns))
    for role in ("member", "manager"):
        for route, reply, text in replies(scene, role, parameters):
            assert "Unannounced" not in text, route
            if {"slug", "ballot_id"} & set(parameters[route]):
                assert is_refusal(reply), route


def test_an_admin_tries_a_draft_and_opens_it_with_their_votes_kept(admin, member):
    study = make_study(is_draft=True)
    vote_for(admin, study, MODELS, times=2)
    client = signed_in(admin)
    assert ">Draft<" in client.get("/studies/demo/vote/").text
    assert Api(member).get("/studies").json()["items"] == []

    client.post(f"{SETUP}open/")
    client.post(f"{SETUP}open/")

    assert signed_in(member).get("/studies/demo/vote/").status_code == 200
    assert study.votes.ranked().count() == 2
    assert AuditEvent.objects.filter(action="study opened").count() == 1


def test_a_study_can_go_back_only_until_someone_else_has_voted(admin, member, study):
    vote_for(admin, study, MODELS, times=1)
    waiting = next_ballot(member, study)
    assert patch(admin, is_draft=True).json()["is_draft"] is True
    assert signed_in(member).post(f"/ballots/{waiting.pk}/vote/", {"choice": "left"}).status_code == 404

    assert patch(admin, is_draft=False).json()["is_draft"] is False
    vote_for(member, study, MODELS, times=1)
    assert "cannot become a draft again" in patch(admin, is_draft=True, name="Renamed").text
    assert "cannot become a draft again" in collapse(signed_in(admin).post(f"{SETUP}draft/", follow=True).text)
    assert Study.objects.values_list("is_draft", "name").get() == (False, "Which model?")


def test_saving_the_settings_leaves_a_draft_a_draft(admin):
    make_study(is_draft=True)
    assert signed_in(admin).post(f"{SETUP}settings/", STUDY).status_code == 302
    assert patch(admin, name="Renamed").json()["is_draft"] is True


@pytest.mark.parametrize("is_draft", [True, False])
def test_no_mail_tells_of_a_draft(admin, member, settings, is_draft):
    settings.MAIL_ENABLED = True
    study = make_study(is_draft=is_draft)
    signed_in(admin).post(f"{SETUP}remind/")
    close_study(study, by=admin)
    assert Job.objects.filter(kind__startswith="mail.").count() == (0 if is_draft else 2)
