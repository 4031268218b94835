import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from gateway.kept.models import KeptPicture
from scenes.making import Api, add_answers, next_ballot, run_jobs
from studies.contestants import set_retired
from studies.live.versions import add_version
from studies.models import Study
from tests.gateway.kept.chatting import Desk, assistant, picture, system, tool_turn, user, words
from tests.voting.battling import BROKEN, HTMX, reading_worker
from voting.models import Ballot
from voting.tasks.familiar import prefer_unfamiliar

FAMILIAR = "may be familiar"
with_a_worker = pytest.mark.django_db(transaction=True)


def compare(desk, kept):
    desk.click("compare_kept", kept.pk)
    return Ballot.objects.latest("dealt_at")


def pair_of(ballot):
    ballot = Ballot.objects.get(pk=ballot.pk)
    return {ballot.left.contestant.name, ballot.right.contestant.name}


def page_of(desk, ballot):
    return desk.browser.get(reverse("ballot", args=[ballot.pk])).text


def retire(*models):
    for model in models:
        set_retired(model, True, by=None)


@with_a_worker
def test_two_other_models_get_the_whole_request_once_however_often_it_is_clicked(desk, provider):
    tools = [{"type": "function", "function": {"name": "weather"}}]
    messages = [system("Be brief."), user("Weather in Oslo?"), *tool_turn(), assistant("Sleet."), user("And a coat?")]
    desk.ask(*messages, tools=tools, by=1)
    kept = desk.ask(*messages, tools=tools)
    ballot = compare(desk, kept)
    assert desk.click("compare_kept", kept.pk).redirect_chain == [(reverse("ballot", args=[ballot.pk]), 302)]
    run_jobs()

    assert Ballot.objects.get().prompt.is_private
    assert pair_of(ballot) == {"Third", "Fourth"}
    assert len(provider.requests) == 2
    for request in provider.requests:
        sent = [(message["role"], message["content"]) for message in request.body["messages"]]
        assert sent == [(message["role"], message["content"] or "") for message in messages]
        assert request.body["messages"][2]["tool_calls"][0]["function"]["arguments"] == '{"city":"Oslo"}'
        assert request.body["tools"] == tools
    page = page_of(desk, ballot)
    assert FAMILIAR not in page
    assert "The 4 earlier messages that both models get" in page
    assert desk.texts() == []
    desk.browser.post(reverse("cast", args=[ballot.pk]), {"choice": "left"})
    before_sharing = desk.browser.get(reverse("share_task", args=[ballot.pk])).text
    assert all(text in before_sharing for text in ("passages from your documents", "Be brief.", "Sleet"))


@with_a_worker
def test_pictures_reach_the_models_that_take_them(desk, provider):
    kept = desk.ask(user([words("Which colour?"), picture()]))
    assert "Pictures cannot be sent here" in desk.click("compare_kept", kept.pk).text
    desk.study.contestants.exclude(name="Second").update(accepts_images=True)
    with reading_worker():
        ballot = compare(desk, kept)
    run_jobs()
    assert pair_of(ballot) == {"Third", "Fourth"}
    assert [part["type"] for part in provider.requests[0].body["messages"][0]["content"]] == ["image_url", "text"]
    assert not KeptPicture.objects.exists()


def test_versions_of_the_model_that_was_read_are_passed_over_too(desk):
    newer = add_version(desk.models[0], keep_both=True)
    newest = add_version(newer, keep_both=True)
    desk.models.append(newer)
    prompt = compare(desk, desk.ask("Draft a note", by=-1)).prompt
    everyone = [model.pk for model in (*desk.models, newest)]
    assert prefer_unfamiliar(prompt, everyone, needed=2) == everyone[1:4]


@with_a_worker
def test_with_too_few_others_the_page_says_so_and_names_no_model(desk):
    retire(desk.models[3])
    desk.ask("Draft a note", by=1)
    ballot = compare(desk, desk.ask("Draft a note"))
    run_jobs()
    assert "Third" in pair_of(ballot)
    page = page_of(desk, ballot)
    assert FAMILIAR in page
    assert not any(name in page for name in pair_of(ballot))
    assert Api(desk.person).get(f"/ballots/{ballot.pk}").json()["task"]["may_be_familiar"]


@with_a_worker
def test_a_failed_model_gives_way_to_an_unread_one_first(desk, provider):
    retire(desk.models[3])
    ballot = compare(desk, desk.ask("Draft a note"))
    set_retired(desk.models[3], False, by=None)
    provider.models["Second"] = BROKEN
    run_jobs()
    assert pair_of(ballot) == {"Third", "Fourth"}
    assert FAMILIAR not in page_of(desk, ballot)


@with_a_worker
def test_if_the_read_model_has_to_stand_in_on_a_second_try_the_last_poll_says_so(desk, provider):
    retire(desk.models[3])
    ballot = compare(desk, desk.ask("Draft a note"))
    desk.browser.post(reverse("stop_task", args=[ballot.pk]))
    provider.models["Second"] = BROKEN
    desk.browser.post(reverse("retry_task", args=[ballot.pk]))
    run_jobs()
    assert pair_of(ballot) == {"Usual", "Third"}
    assert FAMILIAR in desk.browser.get(reverse("live_answers", args=[ballot.pk]), {"round": 2}, headers=HTMX).text


@with_a_worker
@pytest.mark.parametrize("how", ["two more models", "the same request again"])
def test_a_further_comparison_knows_what_has_been_read(desk, how):
    first = compare(desk, desk.ask("Draft a note"))
    run_jobs()
    desk.browser.post(reverse("cast", args=[first.pk]), {"choice": "left"})
    if how == "two more models":
        desk.browser.post(reverse("rematch", args=[first.pk]))
    else:
        compare(desk, desk.ask("Draft a note"))
    run_jobs()
    second = Ballot.objects.exclude(pk=first.pk).get()
    assert pair_of(second) - pair_of(first) - {"Usual"}
    assert FAMILIAR in page_of(desk, second)


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"closed_at": timezone.now()}, "Voting in this study has closed"), ({"daily_limit": 0}, "switched off")],
)
def test_where_no_task_can_start_the_page_says_why_and_the_request_stays(desk, change, reason):
    kept = desk.ask("Draft a note")
    Study.objects.update(**change)
    assert reason in desk.page()
    assert "Get two answers" not in desk.page() + desk.page("vote")
    assert reason in desk.click("compare_kept", kept.pk).text
    assert desk.texts() == ["Draft a note"]
    assert not Ballot.objects.exists()


def test_the_daily_limit_holds_but_a_second_click_still_finds_its_task(desk):
    Study.objects.update(daily_limit=1)
    first = desk.ask("Draft a note")
    ballot = compare(desk, first)
    assert "daily limit of 1" in desk.click("compare_kept", desk.ask("Plan a trip").pk).text
    assert str(ballot.pk) in desk.click("compare_kept", first.pk).redirect_chain[0][0]
    assert "has become a task" in desk.click("delete_kept_request", first.pk).text


def test_nobody_else_can_see_use_or_delete_a_request(desk, admin):
    kept = desk.ask("Draft a note")
    other = Desk(admin, desk.study, desk.models)
    assert "Draft a note" not in other.page() + other.page("vote")
    assert "no longer kept" in other.click("compare_kept", kept.pk).text
    other.click("delete_kept_request", kept.pk)
    other.click("delete_kept_requests")
    other.click("switch_keeping", keep="off")
    assert desk.texts() == ["Draft a note"]
    assert not Ballot.objects.exists()


def test_the_vote_page_offers_the_latest_as_text_and_the_next_pair_does_not_look_for_them(desk):
    add_answers(desk.study, range(2), ("Zebulon", "Marzipan"))
    for subject in ("oldest", "older", "newer", "<b>newest</b>"):
        desk.ask(f"Explain {subject}")
    page = desk.page("vote")
    assert "Explain &lt;b&gt;newest" in page
    assert "Explain oldest" not in page
    cast = reverse("cast", args=[next_ballot(desk.person, desk.study).pk])
    with CaptureQueriesContext(connection) as queries:
        assert "data-ballot" in desk.browser.post(cast, {"choice": "left"}, headers=HTMX).text
    assert not [query for query in queries if "kept_" in query["sql"] or "plans_adoption" in query["sql"]]


def test_nothing_is_offered_before_a_plan_is_adopted(desk):
    desk.click("switch_keeping", keep="off")
    assert "Daily work" in desk.page("vote")
    desk.study.adoptions.all().delete()
    assert "Daily work" not in desk.page("vote")
    assert "Keep my requests" not in desk.page()
    assert "no adopted plan" in desk.click("switch_keeping", keep="on").text
    assert desk.ask("Draft a note") is None
