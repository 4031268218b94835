from accounts.models import Group
from palate.example.study import create_example_study
from scenes.making import Api, run_jobs, signed_in
from studies.models import Study


def test_the_example_shows_a_whole_plan_and_leaves_nothing_behind(admin, member):
    client = signed_in(admin)
    assert "Try the example study" in client.get("/").text
    assert "Simulated" in client.post("/example/", follow=True).text
    run_jobs()

    study = create_example_study()
    assert (study.prompts.count(), study.topics.count(), study.contestants.count()) == (24, 4, 4)
    plan = Api(admin).post("/studies/example/plan/adopt").json()
    assert len(plan["models"]) == 3
    assert {seat["basis"] for seat in plan["people"]} == {"exception", "votes", "group", "team"}
    assert plan["options"][0]["saving"] > 0

    member.group = Group.objects.get(name="Legal (simulated)")
    member.save()
    client.post("/studies/example/setup/delete/")
    assert not Study.objects.exists()
    assert list(Group.objects.all()) == [member.group]
