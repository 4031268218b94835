from datetime import timedelta

import pytest
from django.apps import apps
from django.utils import timezone

from scenes.making import Api, run_jobs, signed_in
from studies.models import Prompt
from studies.revisions import mark_changed
from tests.access.roles import SECRET
from tests.access.scene import Scene
from voting.models import Vote, Voter


@pytest.fixture
def scene(db):
    return Scene()


def tables_holding(word):
    return {model._meta.label for model in apps.get_models() if word in str(list(model.objects.values())).lower()}


def team_ranking(scene):
    mark_changed(scene.study.pk)
    run_jobs()
    team = Api(scene.people["admin"]).get("/studies/demo/rankings/team").json()
    return team["votes"], team["bradley_terry"], [entry["model"] for entry in team["ranking"]]


def test_anonymising_leaves_no_trace_of_a_person_and_keeps_the_rankings_whole(scene):
    member = scene.people["member"]
    member.name = "Quizzical"
    member.save()
    Voter.objects.create(study=scene.study, kind="imported", name="quizzical.q", linked_to=member.voters.get())
    Voter.objects.create(study=scene.study, kind="imported", name=member.email.title())  # As an export names them.
    Vote.objects.filter(voter__person=member).update(comment="Signed, Quizzical")
    before = team_ranking(scene)
    assert all(map(tables_holding, (SECRET, "quizzical", member.email)))

    admin = signed_in(scene.people["admin"])
    admin.post(f"/people/{member.pk}/anonymise/")

    assert team_ranking(scene) == before
    assert [tables_holding(word) for word in (SECRET, "quizzical", "member@example.org")] == [set()] * 3
    assert f"Person anonymised: Former colleague {member.pk}" in admin.get("/audit/").text


def test_private_tasks_are_erased_after_the_retention_period_and_their_votes_stay(scene, settings):
    settings.RETENTION_DAYS = 30
    before = team_ranking(scene)
    assert "studies.Prompt" in tables_holding(SECRET)

    Prompt.objects.update(created_at=timezone.now() - timedelta(days=31))
    run_jobs()

    assert not tables_holding(SECRET) & {"studies.Prompt", "studies.Reply", "voting.Vote", "voting.Battle"}
    assert not Prompt.objects.filter(is_private=False, erased_at__isnull=False).exists()
    assert team_ranking(scene) == before
