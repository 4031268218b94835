from accounts.models import Group
from scenes.making import MODELS, Api, make_person, make_study, signed_in, vote_for
from studies.access import studies_joined
from studies.live.keys import key_of
from studies.models import Contestant, Endpoint, Study
from voting.models import Vote

SETTINGS = {"name": "Which model for support?", "target_votes": 20, "reveal": "at_close", "everyone": "on"}


def test_studies_with_one_name_get_different_slugs(admin):
    urls = [signed_in(admin).post("/new-study/", SETTINGS).url for _ in range(2)]
    assert urls == ["/studies/which-model-for-support/setup/", "/studies/which-model-for-support-2/setup/"]


def test_only_invited_groups_and_people_find_a_limited_study(member, colleague, manager):
    study = make_study(everyone=False)
    group = Group.objects.create(name="Support")
    study.groups.add(group)
    study.people.add(member)
    people = [member, make_person("agent", group=group), colleague, manager]
    assert [Api(person).post("/studies/demo/ballots").status_code for person in people] == [200, 200, 404, 403]
    assert study.name not in signed_in(colleague).get("/").text


def test_a_live_models_key_is_encrypted_and_never_shown(admin, study):
    form = {"name": "Local", "base_url": "http://127.0.0.1:9/v1", "model_id": "m", "key": "sk-planted"}
    page = signed_in(admin).post("/studies/demo/setup/models/new/", form, follow=True)
    endpoint = Endpoint.objects.get()
    assert "Added Local" in page.text
    assert "sk-planted" not in page.text + endpoint.encrypted_key
    assert key_of(endpoint) == "sk-planted"


def test_a_second_model_of_the_same_name_is_refused_whole(admin, study):
    form = {"name": MODELS[0].upper(), "base_url": "http://127.0.0.1:9/v1", "model_id": "m"}
    assert "already has a model" in signed_in(admin).post("/studies/demo/setup/models/new/", form).text
    assert not Endpoint.objects.exists()


def test_removing_a_study_needs_its_slug_and_leaves_other_studies_whole(admin, study):
    for each in (study, make_study("other")):
        vote_for(admin, each, MODELS, times=2)
    client = signed_in(admin)
    client.post("/studies/demo/setup/delete/", {"confirm": "yes"})
    assert Study.objects.count() == 2
    client.post("/studies/demo/setup/delete/", {"confirm": "demo"})
    assert (Study.objects.count(), Contestant.objects.count(), Vote.objects.count()) == (1, 3, 2)


def test_ticking_a_group_or_a_person_limits_a_study_though_everyone_stays_ticked(admin, member, colleague, study):
    group = Group.objects.create(name="Support")
    agent = make_person("agent", group=group)
    client = signed_in(admin)
    client.post("/new-study/", SETTINGS | {"groups": [group.pk]})
    client.post("/studies/demo/setup/settings/", SETTINGS | {"people": [member.pk]})
    assert [each.slug for each in studies_joined(agent)] == ["which-model-for-support"]
    assert [each.slug for each in studies_joined(member)] == ["demo"]
    assert not studies_joined(colleague)


def test_a_limited_study_opens_to_everyone_once_its_ticks_are_cleared(admin, member):
    study = make_study(everyone=False)
    study.people.add(admin)
    client = signed_in(admin)
    assert "Untick either" in client.post("/studies/demo/setup/settings/", SETTINGS | {"people": [admin.pk]}).text
    assert not studies_joined(member)
    client.post("/studies/demo/setup/settings/", SETTINGS)
    assert studies_joined(member)
