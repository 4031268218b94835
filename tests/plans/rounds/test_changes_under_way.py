"""What an admin changes elsewhere in the study while a round runs."""

import pytest

from jobs.running import run_job
from judges.editing import add_judge
from plans.rounds.running import advance, cancel_round, end_round
from plans.rounds.starting import start_round
from scenes.making import Api, add_answers, add_live_models, make_person, signed_in, vote_for
from scenes.providers.fake import Behaviour, FakeProvider
from studies.contestants import set_retired
from studies.head_start import set_head_start
from studies.live.versions import edit_live_model
from studies.models import Study
from tests.plans.rounds.company import FOR_NEW, NEW, open_round, settle, voted_study
from tests.plans.rounds.test_running import add_head_start, page_of, with_threads
from voting.models import Round


@pytest.fixture
def study(admin):
    return voted_study(admin)


@pytest.fixture
def provider():
    with FakeProvider({NEW: Behaviour("A fresh answer.")}) as provider:
        yield provider


def answered_round(study, provider):
    """Its answers are written, and its judge comes next."""
    (challenger,) = add_live_models(study, provider)
    add_head_start(study, provider, Behaviour())
    round_ = start_round(challenger, by=None)
    run_job(round_.job_id)
    return round_


@pytest.mark.parametrize("name", ["Incumbent", NEW])
def test_the_import_of_one_of_its_models_is_undone_only_once_it_is_over(admin, study, name):
    add_answers(study, range(8), ["Incumbent"])
    Api(admin).patch("/studies/demo/plan/terms", todays_model="Incumbent")
    round_ = open_round(study)
    client = Api(admin).client
    address = f"/api/v1/studies/demo/imports/{study.contestants.get(name=name).batch_id}"
    refused = client.delete(address)
    assert refused.status_code == 422
    assert f"End or cancel the round with {NEW} first" in refused.json()["detail"]
    cancel_round(round_, by=admin)
    assert client.delete(address).status_code == 204


def test_the_study_cannot_become_a_draft(admin, study):
    round_ = open_round(study)
    assert "Make it a draft again" not in signed_in(admin).get("/studies/demo/setup/").text
    assert "A round is under way" in Api(admin).patch("/studies/demo", is_draft=True).json()["detail"]
    cancel_round(round_, by=admin)
    assert Api(admin).patch("/studies/demo", is_draft=True).status_code == 200


@with_threads
def test_a_new_version_of_its_model_cancels_a_round_that_waits_for_an_admin(admin, study, provider):
    round_ = answered_round(study, provider)
    Study.objects.update(spend_cap=0)
    assert settle(round_).problem
    edit_live_model(round_.challenger, NEW, by=admin, system_prompt="Be brief.")
    assert settle(round_).state == Round.State.CANCELLED


@with_threads
def test_another_head_start_does_not_stop_it(study, provider):
    round_ = answered_round(study, provider)
    advance(round_)
    endpoint = round_.challenger.endpoint
    other = add_judge(study, "Other", "reward", by=None, endpoint=endpoint, model_id="scorer", route="pooling")
    set_head_start(study, other.voter_id, by=None)
    settle(round_)
    assert (round_.state, round_.problem) == (Round.State.VOTING, "")


@with_threads
def test_cancelling_it_stops_a_judge_that_no_longer_gives_the_head_start(study, provider):
    round_ = answered_round(study, provider)
    advance(round_)
    set_head_start(study, None, by=None)
    cancel_round(round_, by=None)
    settle(round_)
    assert provider.requests_for("scorer") == []


def test_a_switch_to_a_retired_model_says_why_the_plan_leaves_it_out(admin, study):
    voters = [make_person(f"voter{number}") for number in range(4)]
    round_ = open_round(study)
    for person in voters:
        vote_for(person, study, FOR_NEW, times=5)
    end_round(round_, by=admin)
    note = f"{NEW} is retired, so the plan gives it to nobody."
    assert note not in page_of(settle(round_), admin)
    set_retired(round_.challenger, True)
    assert note in page_of(round_, admin)
    assert note in signed_in(admin).get("/studies/demo/plan/").text
