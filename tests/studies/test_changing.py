import pytest

from accounts.models import AuditEvent, Group
from accounts.people import set_active
from scenes.making import Api, make_person
from studies.access import takes_part


@pytest.fixture
def patch(admin, study):
    client = Api(admin).client

    def send(**body):
        reply = client.patch(f"/api/v1/studies/{study.slug}", body, content_type="application/json")
        study.refresh_from_db()
        return reply

    return send


def test_only_what_is_sent_changes(patch, study):
    patch(hide_results=True, spend_cap=5, description="Be honest.", reveal="after_vote")
    changed = patch(name=" Which one? ", target_votes=7, daily_limit=0).json()
    assert (changed["name"], changed["target_votes"], changed["daily_limit"]) == ("Which one?", 7, 0)
    assert (study.hide_results, study.spend_cap, study.description) == (True, 5, "Be honest.")
    assert (study.reveal, study.everyone) == ("after_vote", True)
    assert patch().json() == changed
    assert patch(spend_cap=None).json()["spend_cap"] is None
    assert AuditEvent.objects.filter(action="spend cap changed").count() == 2


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"name": " "}, "name: This field is required."),
        ({"name": None}, "name: "),
        ({"name": "a\0b"}, "name: Null characters"),
        ({"description": "x" * 2001}, "description: Ensure this value has at most 2000"),
        ({"target_votes": 0}, "target_votes: Ensure this value is greater"),
        ({"target_votes": True}, "target_votes: "),
        ({"spend_cap": float("inf")}, "spend_cap: "),
        ({"slug": "other"}, "slug: Extra inputs"),
        ({"groups": ["Nobody"]}, "There is no group"),
        ({"everyone": True, "people": ["admin@example.org"]}, "either everyone"),
        ({"head_start": "Nobody"}, "no judge"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(patch, study, body, cause):
    reply = patch(hide_results=True, **body)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]
    assert not study.hide_results


def test_naming_anyone_limits_a_study_and_only_everyone_opens_it(patch, study, member):
    lawyer = make_person("lawyer", group=Group.objects.create(name="Legal"))
    patch(groups=["legal "])
    assert (takes_part(lawyer, study), takes_part(member, study)) == (True, False)
    assert patch(people=[member.email]).json()["groups"] == ["Legal"]
    patch(groups=[], people=[])
    assert not takes_part(member, study)
    patch(people=[lawyer.email])
    assert patch(everyone=True).json()["people"] == []
    assert takes_part(member, study)


def test_another_change_keeps_the_place_of_someone_who_is_away(patch, study, member, admin):
    patch(people=[member.email])
    set_active(member, False, by=admin)
    assert patch(name="Renamed").json()["people"] == [member.email]
