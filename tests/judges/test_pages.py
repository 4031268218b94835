import pytest

from scenes.making import make_person, make_study, run_jobs, signed_in
from scenes.providers.fake import Behaviour
from studies.contestants import set_retired
from studies.models import Study
from tests.judges.scenes import by_length, judge_at, run, winners

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def client():
    return signed_in(make_person("admin", "admin"))


def test_a_cancelled_run_resumes_with_its_choices_and_failures_can_be_retried(client, provider):
    study = make_study(prompts=1)
    judge = judge_at(study, provider, Behaviour("<i>Hmm</i>"))
    baseline = study.contestants.first()
    url = f"/studies/demo/setup/judges/{judge.pk}/"
    choices = {"baseline": baseline.pk}
    assert "Cancel the run" in client.post(url, choices, follow=True).text
    assert "already at work" in client.post(url, choices, follow=True).text
    page = client.post(f"{url}cancel/", follow=True).text
    assert "Resume" in page
    assert "2 verdicts in 4 calls" in page
    client.post(url, choices)
    run_jobs()
    page = client.get(url).text
    assert "2 verdicts failed" in page
    assert "It begins: “&lt;i&gt;Hmm" in page
    provider.models["referee"] = Behaviour(by_length)
    client.post(url, {**choices, "retry": ""})
    run_jobs()
    assert len(winners(judge)) == 2
    assert "Only this many prompts: Enter a whole number" in client.get(url, {"prompts": "many"}).text
    set_retired(baseline, True)
    assert "1 verdict in 2 calls" in client.get(url).text


def test_a_reward_model_is_added_edited_and_removed(client, provider):
    study = make_study(prompts=1)
    judges = "/studies/demo/setup/judges"
    form = {"provider": "vllm", "base_url": provider.base_url, "model_id": "fake", "route": "pooling"}
    assert "scored a right answer 31" in client.post(f"{judges}/new-reward-model/", {**form, "test": "yes"}).text
    client.post(f"{judges}/new-reward-model/", form)
    pk = study.judges.get().pk
    page = client.post(f"{judges}/{pk}/edit/", {**form, "name": "Priced", "input_price": 2}, follow=True).text
    assert "<h1>Priced</h1>" in page
    assert "3 verdicts in 3 calls, for under $0.01" in page
    client.post(f"{judges}/{pk}/remove/")
    assert not study.voters.exists()


def test_an_endpoint_that_only_a_judge_uses_names_that_judge(client, provider):
    judge = judge_at(make_study(prompts=1), provider)
    page = client.get(f"/endpoints/{judge.endpoint_id}/").text
    assert f"/judges/{judge.pk}/edit/" in page
    assert "No study uses it" not in page
    assert "Remove the endpoint" not in page


def test_the_caps_error_leaves_a_judges_page_once_the_cap_is_raised(client, provider):
    judge = judge_at(make_study(prompts=2, spend_cap=0.25), provider, concurrency=1, input_price=1e5, output_price=1e5)
    run(judge)
    url = f"/studies/demo/setup/judges/{judge.pk}/"
    assert "reached its spend cap" in client.get(url).text
    Study.objects.update(spend_cap=None)
    assert "reached its spend cap" not in client.get(url).text
