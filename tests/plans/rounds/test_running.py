"""Starting, stopping and mending a round."""

import pytest
from django.template.loader import render_to_string
from django.urls import reverse

from jobs.running import run_job
from judges.editing import add_judge
from plans.rounds.starting import start_round
from scenes.making import MODELS, Api, add_live_models, make_study, signed_in, vote_for
from scenes.providers.fake import Behaviour, FakeProvider
from studies.contestants import set_retired
from studies.head_start import set_head_start
from studies.lifecycle import close_study, delete_study, reopen_study
from studies.models import Contestant, Study
from tests.plans.rounds.company import (
    AGAINST_NEW,
    FOR_NEW,
    NEW,
    OLD,
    next_models,
    open_round,
    settle,
    upload_challenger,
    voted_study,
)
from voting.models import Round
from voting.rounds import votes_owed

CHALLENGE = "/studies/demo/setup/challenge/"
with_threads = pytest.mark.django_db(transaction=True)


@pytest.fixture
def study(admin, member):
    return voted_study(member)


@pytest.fixture
def provider():
    with FakeProvider({NEW: Behaviour("A fresh answer.")}) as provider:
        yield provider


def page_of(round_, person):
    return signed_in(person).get(f"/studies/demo/rounds/{round_.pk}/").text


def act(round_, person, action, **fields):
    return signed_in(person).post(f"/studies/demo/rounds/{round_.pk}/{action}/", fields, follow=True).text


def add_head_start(study, provider, behaviour):
    provider.models["scorer"] = behaviour
    endpoint = study.contestants.get(name=NEW).endpoint
    prices = {"input_price": 1000, "output_price": 0}
    judge = add_judge(
        study, "Scorer", "reward", by=None, endpoint=endpoint, model_id="scorer", route="pooling", **prices
    )
    set_head_start(study, judge.voter_id, by=None)
    return judge


@with_threads
def test_a_live_model_is_priced_then_answers_is_judged_and_is_voted_on(admin, member, colleague, study, provider):
    (challenger,) = add_live_models(study, provider)
    Contestant.objects.filter(pk=challenger.pk).update(input_price=0, output_price=100)
    judge = add_head_start(study, provider, Behaviour())
    browser = signed_in(admin)
    card = render_to_string("plans/rounds/setup_card.html", {"study": study, "user": admin})
    assert f"{NEW} came after people had voted" in card
    preview = browser.get(CHALLENGE).text
    assert "8 calls, for about $0.40." in preview
    assert "Head start from Scorer:</strong> 16 calls" in preview

    assert "Answers are being generated" in browser.post(CHALLENGE, {"model": challenger.pk}, follow=True).text
    assert not votes_owed(study)
    round_ = settle(Round.objects.get())
    assert (round_.state, challenger.answers.count(), judge.voter.votes.count()) == ("voting", 8, 8)
    assert len(provider.requests) == 8 + 16
    for person in (admin, member, colleague):
        vote_for(person, study, FOR_NEW, times=5)
    assert f"Everyone should switch to {NEW}." in page_of(settle(round_), admin)


@with_threads
def test_a_failure_is_shown_with_its_cause_and_the_round_goes_on_once_it_is_mended(admin, manager, study, provider):
    (challenger,) = add_live_models(study, provider)
    provider.api_key = "a key that Palate lacks"
    round_ = settle(start_round(challenger, by=admin))
    assert "Stopped calling Test server." in page_of(round_, admin)
    assert "Test server" not in page_of(round_, manager)
    assert "too little to go on with" in act(round_, admin, "resume", skip="")
    provider.api_key = ""
    act(round_, admin, "resume")
    assert settle(round_).state == "voting"


@with_threads
def test_the_spend_cap_stops_the_judge_and_people_can_be_asked_without_it(admin, member, study, provider):
    (challenger,) = add_live_models(study, provider)
    add_head_start(study, provider, Behaviour())
    round_ = start_round(challenger, by=admin)
    run_job(round_.job_id)
    Study.objects.update(spend_cap=0)
    page = page_of(settle(round_), admin)
    assert "has reached its spend cap" in page
    assert "Go on without the judge" in page
    act(round_, admin, "resume", skip="")
    assert next_models(member, study) == {NEW, OLD}


def test_a_model_that_is_added_from_the_challenge_leads_back_and_any_other_points_there(admin, study, provider):
    browser = signed_in(admin)
    fields = {"provider": "custom", "base_url": provider.base_url, "model_id": NEW}
    page = browser.post(f"{reverse('add_model', args=['demo'])}?then=challenge", fields, follow=True)
    assert f"What a round with {NEW} takes" in page.text
    page = browser.post(reverse("add_model", args=["demo"]), fields | {"name": "<b>"}, follow=True)
    assert f'Added &lt;b&gt;. To ask people for votes on it, <a href="{CHALLENGE}?model=' in page.text


@pytest.mark.parametrize(
    ("change", "model", "prompts", "reason"),
    [
        ({"closed_at": "2026-01-01T00:00Z"}, NEW, 8, "This study is closed. Reopen it"),
        ({"is_draft": True}, NEW, 8, "This study is a draft"),
        ({}, NEW, 4, "this one would have 4"),
        ({}, OLD, 8, f"{OLD} is everyone’s present model"),
    ],
)
def test_what_keeps_a_round_from_starting_is_named(admin, study, change, model, prompts, reason):
    upload_challenger(study, prompts=prompts)
    Study.objects.update(**change)
    script = Api(admin)
    reply = script.post("/studies/demo/challenge", model=model)
    assert reply.status_code == 409
    assert reason in reply.json()["detail"]
    assert reason in script.get("/studies/demo/challenge/estimate", model=model).json()["obstacle"]
    assert reason in signed_in(admin).get(CHALLENGE, {"model": study.contestants.get(name=model).pk}).text
    assert not Round.objects.exists()


def test_a_study_without_votes_and_an_unknown_model_are_refused(admin):
    make_study(prompts=8)
    script = Api(admin)
    assert "Nobody has a model to challenge yet" in script.post("/studies/demo/challenge", model=OLD).json()["detail"]
    assert script.post("/studies/demo/challenge", model="Nothing").status_code == 422
    assert "is not in this study" in signed_in(admin).get(CHALLENGE, {"model": "x"}).text


def test_there_is_one_round_at_a_time_and_a_cancelled_one_keeps_its_votes(admin, member, study):
    round_ = open_round(study)
    script = Api(admin)
    assert script.post("/studies/demo/challenge", model=NEW.upper()).json()["id"] == round_.pk
    assert "is under way" in script.post("/studies/demo/challenge", model=MODELS[1]).json()["detail"]
    vote_for(member, study, AGAINST_NEW, times=2)
    assert "was cancelled" in act(round_, admin, "cancel")
    assert (votes_owed(study), study.votes.ranked().count(), settle(round_).verdicts.count()) == ({}, 14, 0)
    assert script.post(f"/studies/demo/rounds/{round_.pk}/end").status_code == 409
    assert script.post("/studies/demo/challenge", model=NEW).json()["state"] == "voting"


@pytest.mark.parametrize("way", ["end", "close", "retire"])
def test_a_round_ends_on_the_votes_so_far(admin, member, study, way):
    round_ = open_round(study)
    vote_for(member, study, FOR_NEW, times=5)
    if way == "end":
        act(round_, admin, "end")
    elif way == "close":
        close_study(study, by=admin)
    else:
        set_retired(round_.challenger, True)
    settle(round_)
    assert (round_.state, round_.people_asked, round_.people_done, round_.votes) == ("ended", 2, 1, 5)
    assert "Too few people have compared it" in page_of(round_, admin)
    assert "has already ended" in act(round_, admin, "cancel")


def test_closing_a_study_cancels_a_round_that_has_asked_nobody(admin, study, provider):
    (challenger,) = add_live_models(study, provider)
    round_ = start_round(challenger, by=admin)
    assert "can only be cancelled" in act(round_, admin, "end")
    close_study(study, by=admin)
    assert (settle(round_).state, provider.requests) == ("cancelled", [])
    reopen_study(study, by=admin)
    assert "they may remember" in signed_in(admin).get(CHALLENGE).text


def test_a_study_is_deleted_with_its_round(admin, study):
    open_round(study)
    delete_study(study, by=admin)
    assert not Round.objects.exists()
