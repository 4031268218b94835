from datetime import timedelta

import pytest
from django.utils import timezone

from jobs.leases import beat, claim, lease_renewer
from jobs.models import Job
from scenes.making import MODELS, run_jobs, signed_in
from scenes.providers.fake import Behaviour
from scenes.services import wait_until
from studies.answering.writing import write_answer
from studies.models import Call
from tests.voting.battling import BROKEN, add_model, answered, start, worker
from voting.blinding.battles import FAILED, NO_WORKER
from voting.models import Ballot, Battle, Vote


@pytest.mark.parametrize("fault", [BROKEN, Behaviour(""), Behaviour(quirk="mid_stream_error")])
def test_another_model_quietly_takes_a_side_that_fails_on_the_first_turn(api, live_study, provider, fault):
    ballot = start(api)
    provider.models[MODELS[0]] = fault
    add_model(live_study, provider, "Spare")
    run_jobs()

    assert api.get(ballot).json()["task"]["message"] == ""
    assert set(api.post(f"{ballot}/vote", choice="left").json()["models"].values()) == {MODELS[1], "Spare"}
    assert Call.objects.exclude(status="complete").get().contestant.name == MODELS[0]


def test_with_no_stand_in_the_message_is_neutral_and_a_retry_works(api, member, provider):
    working = provider.models[MODELS[0]]
    provider.models[MODELS[0]] = BROKEN
    ballot = answered(api)

    seen = api.get(ballot).json()
    assert (seen["left"], seen["right"], seen["ready"], seen["task"]["message"]) == ("", "", False, FAILED)
    page = signed_in(member).post(f"{ballot}/vote/", {"choice": "left"}, follow=True).text
    assert "my note" in page
    assert not any(clue in page for clue in ("Second draft", "Zebulon"))
    assert not Vote.objects.exists()

    provider.models[MODELS[0]] = working
    api.post(f"{ballot}/retry")
    run_jobs()
    assert api.get(ballot).json()["ready"]


def test_after_a_failed_follow_up_the_models_stay_and_the_vote_is_on_the_completed_turn(api, live_study, provider):
    ballot = answered(api)
    add_model(live_study, provider, "Spare")
    provider.models[MODELS[0]] = BROKEN
    api.post(f"{ballot}/follow-up", prompt="shorter")
    run_jobs()

    seen = api.get(ballot).json()
    assert (seen["prompt"], seen["ready"], seen["task"]["unanswered"]) == ("my note", True, "shorter")
    assert set(api.post(f"{ballot}/vote", choice="left").json()["models"].values()) == set(MODELS[:2])
    assert Vote.objects.get().turns == 1


def test_a_reworded_message_never_gets_the_reply_to_the_old_one(api, provider):
    working = provider.models[MODELS[0]]
    provider.models[MODELS[0]] = Behaviour(response=BROKEN.response, first_token_delay=0.3)
    ballot = answered(api, "old words")
    provider.models[MODELS[0]] = working
    api.post(f"{ballot}/follow-up", prompt="new words")
    run_jobs()

    seen = api.get(ballot).json()
    assert {seen["left"], seen["right"]} == {"First draft of new words", "Second draft of new words"}


def test_stop_hangs_up_on_both_models(api, provider):
    provider.models.update(dict.fromkeys(MODELS[:2], Behaviour(first_token_delay=60)))
    ballot = start(api)
    with worker():
        wait_until(lambda: len(provider.requests) == 2, seconds=20, what="both calls")
        assert api.post(f"{ballot}/stop").json()["task"]["status"] == "stopped"
        lease_renewer.check(renew=False)
    assert all(request.hung_up.wait(5) for request in provider.requests)
    assert list(Call.objects.values_list("status", flat=True)) == ["cancelled"] * 2
    assert api.get(ballot).json()["task"]["status"] == "stopped"


def test_a_dead_workers_battle_is_picked_up_without_asking_again_for_a_stored_reply(api, provider):
    ballot = start(api)
    claim(Job.objects.get(kind="task.answer").pk)
    write_answer(Ballot.objects.get().left, should_stop=lambda: False)
    Job.objects.filter(kind="task.answer").update(lease_until=timezone.now())
    run_jobs()
    assert (api.get(ballot).json()["ready"], len(provider.requests)) == (True, 2)


def test_the_waiting_person_is_told_when_no_worker_runs_and_the_wait_has_an_end(api, provider):
    ballot = start(api)
    assert api.get(ballot).json()["task"]["message"] == NO_WORKER
    beat(["live"])
    Battle.objects.update(asked_at=timezone.now() + timedelta(minutes=1))
    assert api.get(ballot).json()["task"]["message"] == ""

    start(api, "one that nobody watches")
    Battle.objects.update(asked_at=timezone.now() - timedelta(minutes=11))
    assert api.get(ballot).json()["task"]["message"] == FAILED
    run_jobs()
    assert {battle.state for battle in Battle.objects.all()} == {"failed"}
    assert not provider.requests
