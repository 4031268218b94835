"""Battles that wait: for money that is set aside, for a model that has too many, or for their person's others."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import Mock, patch

import pytest
from celery.signals import worker_init
from django.db import connection
from django.utils import timezone

from jobs.leases import beat
from jobs.models import Job
from jobs.running import run_job
from scenes.making import MODELS, Api, run_jobs, signed_in
from scenes.providers.fake import Behaviour
from scenes.services import wait_until
from studies.contestants import add_contestant
from studies.lifecycle import delete_study
from studies.live import reservations
from studies.live.budget import spent
from studies.live.reservations import release, reserve
from studies.models import Contestant, Endpoint, Reservation, Study
from tests.voting.battling import HTMX, add_model, answered, start
from voting.blinding.battles import WAITING, WAITING_FOR_OWN
from voting.jobs import ANSWER_TASK, move_all_lines
from voting.lines import RUNNING_AT_ONCE
from voting.models import Battle
from voting.tasks.places import Callee, Places, places

A_DIME_A_WORD = 100_000


class Held:
    """Runs battles side by side, against models that answer only once they are let go."""

    def __init__(self, provider, threads):
        self.provider = provider
        self.threads = threads
        self.gate = threading.Event()
        self.runs = []
        provider.models.update(dict.fromkeys(MODELS[:2], Behaviour(self.answer)))

    def answer(self, messages):
        self.gate.wait(120)
        return "Done."

    def run(self, *, calls, waiting):
        """Until that many calls are under way, and that many battles wait with no job."""
        jobs = Job.objects.filter(kind=ANSWER_TASK.name, state=Job.State.QUEUED)
        runs = [self.threads.submit(_run, pk) for pk in jobs.values_list("pk", flat=True)]
        self.runs += runs
        wait_until(lambda: sum(run.done() for run in runs) >= waiting, seconds=60, what="the battles that wait")
        wait_until(lambda: len(self.provider.requests) >= calls, seconds=60, what="the calls")
        assert (len(self.provider.requests), Battle.objects.exclude(waits_in="").count()) == (calls, waiting)

    def finish(self):
        self.gate.set()
        for run in self.runs:
            run.result()
        run_woken()


def _run(job_id):
    try:
        run_job(job_id)
    finally:
        connection.close()


@pytest.fixture
def held(live_study, provider):
    with ThreadPoolExecutor(15) as threads:
        held = Held(provider, threads)
        yield held
        held.gate.set()


def cap_at(dollars, price=A_DIME_A_WORD):
    Study.objects.update(spend_cap=dollars)
    Contestant.objects.update(input_price=0, output_price=price)


def run_woken():
    """With no sweep, so a battle goes on only if whatever made room has woken it."""
    while job := Job.objects.filter(kind=ANSWER_TASK.name, state=Job.State.QUEUED).order_by("pk").first():
        run_job(job.pk)


def message_of(api, ballot):
    beat(["live"])
    return api.get(ballot).json()["task"]["message"]


def test_fifteen_tasks_at_once_spend_one_battle_under_a_cap_of_one_battle(api, live_study, held):
    cap_at(0.2)
    ballots = [start(api, f"Task {number}") for number in range(15)]
    held.run(calls=2, waiting=14)
    held.finish()

    assert spent(live_study) == pytest.approx(0.2)
    assert not Reservation.objects.filter(is_waiting=False).exists()
    unanswered = [task for ballot in ballots if (task := api.get(ballot).json()["task"])["unanswered"]]
    assert len(unanswered) == 14
    assert all("spend cap of $0.20" in task["message"] for task in unanswered)


def test_long_replies_after_short_ones_pass_the_cap_by_at_most_one_battle(api, live_study, held):
    cap_at(1, price=15)
    for contestant in live_study.contestants.all():
        contestant.calls.create(study=live_study, status="complete", input_tokens=10, output_tokens=10, cost=0)
    for _ in range(3):
        start(api)
    held.run(calls=2, waiting=2)  # A reply of 50,000 tokens would cost $0.75.


def test_tasks_follow_ups_and_retries_of_several_people_share_one_cap(api, colleague, live_study, held):
    held.gate.set()
    talking = answered(api)
    stopped = start(api)
    api.post(f"{stopped}/stop")
    held.gate.clear()
    cap_at(0.3)
    api.post(f"{talking}/follow-up", prompt="More")
    api.post(f"{stopped}/retry")
    start(Api(colleague))
    held.run(calls=4, waiting=2)
    held.finish()
    assert spent(live_study) == pytest.approx(0.4)


@pytest.mark.parametrize(("cap", "price"), [(None, A_DIME_A_WORD), (100, 15), (0.01, None), (0.01, 0)])
def test_first_calls_start_together_with_no_cap_a_roomy_one_or_no_price(api, held, cap, price):
    cap_at(cap, price)
    for _ in range(3):
        start(api)
    held.run(calls=6, waiting=0)


def test_a_task_behind_a_reservation_says_that_it_waits_and_then_goes_on(api, member, live_study):
    cap_at(5)
    (reservation,) = reserve(live_study.pk, [5])
    ballot = start(api)
    run_woken()

    assert message_of(api, ballot) == WAITING
    poll = signed_in(member).get(f"{ballot}/live/?round=1&since=0", headers=HTMX).text
    assert WAITING in poll
    assert not any(clue in poll for clue in (*MODELS, "spend cap"))
    release(reservation)
    run_woken()
    assert api.get(ballot).json()["ready"]


def test_a_waiting_task_can_be_stopped_and_tried_again(api, live_study, provider):
    cap_at(5)
    (reservation,) = reserve(live_study.pk, [5])
    ballot = start(api)
    run_woken()
    api.post(f"{ballot}/stop")
    release(reservation)
    run_woken()
    assert not provider.requests
    api.post(f"{ballot}/retry")
    assert not Battle.objects.get().waits_in
    run_woken()
    assert api.get(ballot).json()["ready"]


def test_a_stand_in_waits_for_money_too_and_the_other_sides_reply_is_kept(api, live_study, provider):
    ballot = start(api)
    add_model(live_study, provider, "Spare")
    cap_at(5)
    taken = []

    def fail_once_the_money_is_taken(messages):
        taken.extend(reserve(live_study.pk, [5], own=Reservation.objects.all()))
        connection.close()
        return ""

    provider.models[MODELS[0]] = Behaviour(fail_once_the_money_is_taken)
    run_woken()
    assert (message_of(api, ballot), provider.requests_for("Spare")) == (WAITING, [])
    release(*taken)
    run_woken()
    assert api.get(ballot).json()["ready"]
    assert sorted(request.model for request in provider.requests) == sorted([*MODELS[:2], "Spare"])


def test_a_persons_further_tasks_wait_for_their_earlier_ones_and_a_colleagues_do_not(api, colleague, held):
    *_, last = [start(api) for _ in range(RUNNING_AT_ONCE + 1)]
    start(Api(colleague))
    held.run(calls=2 * (RUNNING_AT_ONCE + 1), waiting=1)
    assert message_of(api, last) == WAITING_FOR_OWN
    held.finish()
    assert {battle.state for battle in Battle.objects.all()} == {"ready"}


def add_elsewhere(study, provider, *names):
    """Models that answer at once, on an endpoint of their own."""
    endpoint = Endpoint.objects.create(name="Elsewhere", base_url=provider.base_url)
    provider.models.update(dict.fromkeys(names, Behaviour()))
    return [add_contestant(study, name, endpoint=endpoint, model_id=name) for name in names]


def start_between(api, *contestants):
    with patch("voting.tasks.battles.unseen_contestants", return_value=[each.pk for each in contestants]):
        return start(api)


def test_a_person_whose_tasks_hang_on_one_endpoint_is_answered_by_another_in_the_same_study(
    api, live_study, provider, held
):
    silent = live_study.contestants.first()
    quick, brisk = add_elsewhere(live_study, provider, "Quick", "Brisk")
    for _ in range(RUNNING_AT_ONCE):
        start_between(api, silent, quick)
    held.run(calls=2 * RUNNING_AT_ONCE, waiting=0)
    wait_until(lambda: quick.answers.filter(usable_turns=1).count() == RUNNING_AT_ONCE, seconds=60, what="replies")
    behind = [start_between(api, silent, quick) for _ in range(RUNNING_AT_ONCE)]
    healthy = start_between(api, quick, brisk)
    run_woken()
    assert api.get(healthy).json()["ready"]
    assert {message_of(api, ballot) for ballot in behind} == {WAITING_FOR_OWN}
    held.finish()
    assert {battle.state for battle in Battle.objects.all()} == {"ready"}


def test_a_task_that_waits_for_a_silent_model_gets_a_stand_in_once_that_is_retired(
    api, live_study, provider, monkeypatch
):
    silent = live_study.contestants.first()
    monkeypatch.setattr(places, "threads", 2)
    monkeypatch.setattr(places, "_calls", {"a hanging battle": [Callee(silent.endpoint_id, silent.model_id)]})
    ballot = start(api)
    run_woken()
    assert message_of(api, ballot) == WAITING
    add_model(live_study, provider, "Spare")
    Contestant.objects.filter(pk=silent.pk).update(retired_at=timezone.now())
    move_all_lines()
    run_woken()
    assert api.get(ballot).json()["ready"]


def test_deleting_a_study_ends_its_waiting_tasks_and_leaves_no_reservation(api, live_study, provider):
    cap_at(5)
    runs = reserve(live_study.pk, [5])
    start(api)
    run_woken()
    delete_study(live_study, by=None)
    release(*runs)
    run_jobs()
    assert (len(provider.requests), Battle.objects.count(), Reservation.objects.count()) == (0, 0, 0)


def test_silent_models_get_half_the_places_and_a_task_to_others_is_answered_meanwhile(
    api, live_study, provider, held, monkeypatch
):
    monkeypatch.setattr(places, "threads", 128)  # So that it is put back.
    worker_init.send(Mock(concurrency=4))
    for _ in range(4):
        start(api)
    held.run(calls=4, waiting=2)
    assert message_of(api, f"/ballots/{Battle.objects.exclude(waits_in='')[0].pk}") == WAITING

    other = Study.objects.create(slug="other", name="Other")
    for name in ("Quick", "Brisk"):
        provider.models[name] = Behaviour()
        add_contestant(other, name, endpoint=Endpoint.objects.get(), model_id=name)
    healthy = api.post("/studies/other/tasks", prompt="Hello").json()["id"]
    run_job(Job.objects.get(key=f"task.answer:{healthy}").pk)
    assert api.get(f"/ballots/{healthy}").json()["ready"]
    held.finish()
    assert {battle.state for battle in Battle.objects.all()} == {"ready"}


def test_a_run_leaves_the_money_that_it_gives_back_to_a_task_however_long_that_has_waited(api, live_study):
    cap_at(5)
    runs = reserve(live_study.pk, [5])
    ballot = start(api)
    run_woken()
    Reservation.objects.filter(is_waiting=True).update(lapses_at=timezone.now())
    release(*runs)
    assert Reservation.objects.get(is_waiting=True).lapses_at > Job.objects.latest("pk").run_after
    run_woken()
    assert api.get(ballot).json()["ready"]
    assert not Reservation.objects.exists()


def test_a_run_does_not_stand_back_for_a_task_that_was_stopped(api, live_study):
    cap_at(5)
    runs = reserve(live_study.pk, [5])
    ballot = start(api)
    run_woken()
    api.post(f"{ballot}/stop")
    release(*runs)
    assert not Reservation.objects.exists()


def test_a_task_goes_on_if_the_money_came_back_just_before_it_joined_the_line(api, live_study, monkeypatch):
    cap_at(5)
    runs = reserve(live_study.pk, [5])
    monkeypatch.setattr(reservations, "_claim_precedence", lambda study_id: release(*runs))
    ballot = start(api)
    run_woken()
    assert api.get(ballot).json()["ready"]


def test_the_sweep_wakes_a_task_once_a_dead_workers_money_has_lapsed(api, live_study):
    cap_at(5)
    live_study.reservations.create(amount=5, lapses_at=timezone.now() + timedelta(hours=1))
    ballot = start(api)
    run_woken()
    live_study.reservations.update(lapses_at=timezone.now())
    run_jobs()
    assert api.get(ballot).json()["ready"]


@pytest.mark.parametrize("ending", ["stop", "delete"])
def test_ending_an_earlier_task_lets_the_persons_next_one_start(api, ending):
    first, *_ = [start(api) for _ in range(RUNNING_AT_ONCE)]
    Job.objects.all().delete()
    last = start(api)
    run_woken()
    assert message_of(api, last) == WAITING_FOR_OWN
    if ending == "stop":
        api.post(f"{first}/stop")
    else:
        api.client.delete(f"/api/v1{first}/task")
    run_woken()
    assert api.get(last).json()["ready"]


def test_only_the_first_in_a_line_is_woken(api, live_study):
    first, _ = start(api), start(api)
    Job.objects.all().delete()
    Battle.objects.update(waits_in="money:1")
    move_all_lines()
    assert [f"/ballots/{job.arguments['ballot_id']}" for job in Job.objects.all()] == [first]


def test_a_task_that_no_thread_has_taken_says_that_it_waits(api):
    ballot = start(api)
    Battle.objects.update(asked_at=timezone.now() - timedelta(minutes=1))
    assert message_of(api, ballot) == WAITING


@pytest.mark.parametrize("silent_models", [2, 10, 500])
def test_an_endpoint_with_any_number_of_silent_models_leaves_places_for_another(silent_models):
    shared = Places()
    for battle in range(1000):
        shared.take(object(), [Callee(1, str((2 * battle + side) % silent_models)) for side in range(2)])
    assert not any(shared.take(object(), [Callee(2, "a"), Callee(2, "b")]) for _ in range(10))


def test_a_model_that_has_answered_is_not_held_back_by_its_silent_opponent():
    shared = Places()
    silent, healthy = Callee(1, "silent"), Callee(2, "healthy")
    while not shared.take(battle := object(), [silent, healthy]):
        shared.end_call(battle, healthy)
    assert shared.take(object(), [healthy, Callee(2, "other")]) is None
