from uuid import UUID

import pytest

from exchange.exports.own_data import own_records
from plans.instructions.models import Instructions
from plans.instructions.trials import matching_models
from scenes.making import Api, run_jobs, signed_in
from scenes.providers.fake import Behaviour
from studies.contestants import add_contestant, set_retired
from studies.live.versions import edit_live_model
from studies.models import Endpoint
from voting.ballots.casting import cast_vote, get_ballot

PAGE = "/studies/demo/me/instructions/"
SERVED = ["vanilla", "soup/concise", "guided/concise", "guided/thorough", "guided/concise+simple"]


@pytest.fixture
def models(voted, provider):
    endpoint = Endpoint.objects.create(name="Steering server", base_url=provider.base_url)
    provider.models |= {name: Behaviour(f"Answer number {place}.") for place, name in enumerate(SERVED)}
    return {name: add_contestant(voted, name, endpoint=endpoint, model_id=name) for name in SERVED}


def vote_for_steered(person, response):
    run_jobs()
    ballot = get_ballot(person, UUID(response.url.split("/")[-2]))
    page = signed_in(person).get(response.url).text
    assert "steered to your taste" in page
    assert "guided" not in page
    cast_vote(ballot, "left" if ballot.left.contestant.owner else "right")
    return signed_in(person).get(response.url).text


def test_a_member_who_likes_short_answers_tests_the_concise_model_against_the_plain_one(models, member, provider):
    browser = signed_in(member)
    page = browser.get(PAGE).text
    assert [f'"Test {name}"' in page for name in SERVED] == [False, True, True, False, False]
    guided = models["guided/concise"].pk
    revealed = vote_for_steered(member, browser.post(PAGE, {"steered": guided, "text": "Not to be saved."}))
    assert f'name="steered" value="{guided}"' in revealed
    vote_for_steered(member, browser.post(f"{PAGE}test/", {"steered": guided}))
    assert {request.model for request in provider.requests} == {"vanilla", "guided/concise"}
    assert {request.messages[0]["role"] for request in provider.requests} == {"user"}
    assert "Against vanilla, guided/concise won 2," in browser.get(PAGE).text
    assert not Instructions.objects.exists()
    assert {"type": "trial", "study": "demo", "text": "", "steered": "guided/concise"} in own_records(member)

    browser.post(PAGE, {"action": "save", "text": ""})
    [advice] = Api(member).get("/studies/demo/recommendations").json()["items"]
    assert (advice["votes"], advice["test"]) == (12, None)


def test_the_models_that_cover_most_of_a_taste_are_offered_with_guidance_first(models, voted):
    def offered(*taste):
        return [str(each.name) for each in matching_models(voted, set(taste))]

    assert offered("concise") == ["guided/concise", "soup/concise"]
    assert offered("concise", "simple") == ["guided/concise+simple"]
    assert offered("thorough", "simple") == ["guided/thorough"]
    assert offered("simple") == offered() == []
    set_retired(models["vanilla"], True)
    assert offered("concise") == []


def test_a_model_that_is_not_on_offer_is_refused(models, member, colleague, provider):
    set_retired(models["soup/concise"], True)
    attempts = [(member, "guided/thorough"), (member, "soup/concise"), (colleague, "guided/concise")]
    for person, name in attempts:
        page = signed_in(person).post(PAGE, {"steered": models[name].pk, "task": "My task"}).text
        assert "no longer in use, or no longer matches" in page
        assert "My task" in page
    run_jobs()
    assert not provider.requests


@pytest.mark.parametrize("change", [{"system_prompt": "Be rude."}, {"settings": {"max_tokens": 5}}])
def test_a_model_is_offered_only_if_steering_is_all_that_sets_it_apart(models, voted, change):
    edit_live_model(models["guided/concise"], "guided/concise", by=None, **change)
    assert [str(each.name) for each in matching_models(voted, {"concise"})] == ["soup/concise"]


def test_each_model_says_where_the_task_goes(models, voted, member, provider):
    other = Endpoint.objects.create(name="Another server", base_url=f"{provider.base_url}/other")
    for name in ("vanilla", "guided/concise"):
        add_contestant(voted, f"Large {name}", endpoint=other, model_id=name)
    page = signed_in(member).get(PAGE).text
    assert page.count("The task is sent to Steering server.") == 2
    assert page.count("The task is sent to Another server.") == 1


def test_a_test_stays_with_the_model_as_it_was_before_an_edit(models, member):
    browser = signed_in(member)
    vote_for_steered(member, browser.post(PAGE, {"steered": models["guided/concise"].pk}))
    edit_live_model(models["guided/concise"], "tuned/concise", by=None, model_id="tuned/concise")
    page = browser.get(PAGE).text
    assert "Against vanilla, guided/concise won 1," in page
    assert "tuned/concise won" not in page


def test_a_test_that_is_under_way_stays_with_the_model_as_it_was(models, member):
    browser = signed_in(member)
    started = browser.post(PAGE, {"steered": models["guided/concise"].pk})
    edit_live_model(models["guided/concise"], "tuned/concise", by=None, model_id="tuned/concise")
    set_retired(models["guided/concise"], False)
    assert "Against vanilla, guided/concise won 1," in vote_for_steered(member, started)


def test_a_steered_model_gets_no_follow_up_while_it_is_retired(models, member):
    started = signed_in(member).post(PAGE, {"steered": models["guided/concise"].pk})
    run_jobs()
    follow_up = f"{started.url}follow-up"
    set_retired(models["guided/concise"], True)
    assert "no longer available" in Api(member).post(follow_up, prompt="And then?").text
    set_retired(models["guided/concise"], False)
    assert Api(member).post(follow_up, prompt="And then?").status_code == 200
