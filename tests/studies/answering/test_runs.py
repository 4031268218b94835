import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from jobs.leases import lease_renewer
from jobs.running import run_job
from scenes.making import signed_in
from scenes.providers.fake import Behaviour, FakeProvider
from scenes.services import wait_until
from studies.answering import holds, pool
from studies.answering.planning import FAILURES, plan_answers
from studies.answering.runs import cancel_run, start_run
from studies.answering.writing import write_answer
from studies.lifecycle import delete_study
from studies.live.budget import OverBudget
from studies.live.slots import take_slot
from studies.models import Answer, Call, Prompt, Reply, Slot, Study
from tests.studies.answering.scenes import generate, prompt_set, serve, statuses

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def in_background():
    def call(action):
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as threads:
        yield lambda action: threads.submit(call, action)


def test_a_model_added_later_costs_only_its_own_answers(provider):
    provider.models["later"] = Behaviour()
    study = prompt_set(3)
    serve(study, provider)
    generate(study)
    serve(study, provider, "later")
    job = generate(study)
    assert (job.state, job.done, job.total, len(provider.requests_for("fake"))) == ("done", 3, 3, 3)
    assert study.prompts.filter(is_dealable=True).count() == 3
    assert plan_answers(study).calls == 0


def test_private_and_textless_prompts_are_never_sent(provider, member):
    study = prompt_set(1)
    study.prompts.create(turns=["Private"], author=member, is_private=True)
    study.prompts.create(turns=[], external_id="only an id")
    serve(study, provider)
    generate(study, prompt_ids=study.prompts.values_list("pk", flat=True))
    assert [request.messages[-1]["content"] for request in provider.requests] == ["Question 0?"]


def test_a_plan_counts_a_call_for_each_turn_and_says_which_costs_are_unknown(provider):
    study = prompt_set(0)
    long = study.prompts.create(turns=["x" * 400, "y" * 400])
    priced = serve(study, provider, "priced", input_price=1000, output_price=2000, settings={"max_tokens": 50})
    unpriced = serve(study, provider, "unpriced")
    # 100 tokens in, then 250 with the first exchange; 50 out, twice.
    assert plan_answers(study).describe() == "4 calls, for about $0.55, plus an unknown cost for unpriced."
    assert "2 calls, at an unknown cost" in plan_answers(study, contestant_ids=[unpriced.pk]).describe()
    study.prompts.create(turns=["Left out"])
    assert plan_answers(study, prompt_ids=[long.pk], contestant_ids=[priced.pk]).calls == 2


def test_failures_are_asked_for_again_only_on_request(provider):
    provider.models["fake"] = Behaviour(quirk="bad_request", times=2)
    study = prompt_set(3)
    contestant = serve(study, provider, concurrency=1)
    generate(study)
    assert (statuses(contestant), plan_answers(study).calls) == (["failed", "failed", "complete"], 0)
    generate(study, missing=False, retry=FAILURES)
    assert (statuses(contestant), len(provider.requests), Call.objects.count()) == (["complete"] * 3, 5, 5)


@pytest.mark.parametrize(
    ("behaviour", "fields", "calls", "words"),
    [
        (Behaviour(quirk="insufficient_quota"), {}, 1, "out of credit"),
        (Behaviour(), {"key": "sk-wrong-planted"}, 1, "not accepted"),
        (Behaviour(), {"key": "", "key_env": "ABSENT_KEY"}, 0, "ABSENT_KEY is not set"),
        (Behaviour(), {"model_id": "typo"}, 1, "does not know this model"),
        (Behaviour(quirk="rate_limit", retry_after="3600"), {}, 1, "rate limit"),
        (Behaviour(quirk="bad_request"), {}, 3, "3 failures in a row"),
    ],
)
def test_a_lasting_fault_stops_one_endpoint_and_not_the_others(provider, monkeypatch, behaviour, fields, calls, words):
    monkeypatch.setattr(holds, "FAILURES_IN_A_ROW", 3)
    study = prompt_set(5)
    with FakeProvider({"broken": behaviour}, api_key="sk-right") as broken:
        serve(study, broken, "broken", concurrency=1, **fields)
        healthy = serve(study, provider)
        job = generate(study)
    assert (job.state, len(broken.requests), statuses(healthy)) == ("failed", calls, ["complete"] * 5)
    assert words in job.message
    assert "planted" not in job.message + "".join(Reply.objects.values_list("error", flat=True))


def test_the_spend_cap_is_checked_before_each_turn_and_a_higher_cap_resumes(provider):
    provider.models["fake"] = Behaviour("One.")
    study = prompt_set(0, spend_cap=0.25)
    for number in range(3):
        study.prompts.create(turns=[f"First {number}", "Second"])
    contestant = serve(study, provider, concurrency=1, input_price=0, output_price=100_000)
    assert "spend cap of $0.25" in generate(study).message
    assert len(provider.requests) == 3
    with pytest.raises(OverBudget, match="spend cap"):
        start_run(study)
    study.spend_cap = 5
    study.save()
    generate(study)
    assert (len(provider.requests), [answer.usable_turns for answer in contestant.answers.all()]) == (6, [2, 2, 2])


def test_the_page_reports_the_cap_as_it_stands_and_not_as_the_last_run_met_it(provider, admin):
    provider.models["fake"] = Behaviour("One.")
    study = prompt_set(5, spend_cap=0.25)
    serve(study, provider, concurrency=1, input_price=0, output_price=100_000)
    generate(study)

    def page_at(cap):
        Study.objects.update(spend_cap=cap)
        return signed_in(admin).get("/studies/set/setup/generate/").text

    assert "reached its spend cap of $0.25" in page_at(0.25)
    assert "reached its spend cap of $0.26" in page_at(0.26)
    assert "reached its spend cap" not in page_at(5)
    assert "can now go on" in page_at(5)


def test_runs_in_two_studies_share_an_endpoints_limit_and_take_turns(provider, in_background, monkeypatch):
    monkeypatch.setattr(pool, "TURN_S", 0.1)
    contenders = set()

    def contend(run, endpoint_id):
        contenders.add(run.job.pk)
        return take_slot(run, endpoint_id)

    def answer_once_both_have_begun(messages):
        wait_until(lambda: len(contenders) == 2, what="the second run")
        return "Done."

    monkeypatch.setattr(pool, "take_slot", contend)
    provider.models |= {name: Behaviour(answer_once_both_have_begun, first_token_delay=0.3) for name in "ab"}
    jobs = []
    for name in "ab":
        study = prompt_set(6, name)
        serve(study, provider, name, concurrency=2)
        jobs.append(start_run(study))
    for future in [in_background(lambda job=job: run_job(job.pk)) for job in jobs]:
        future.result()
    assert (provider.peak_concurrency, Reply.objects.count(), Slot.objects.count()) == (2, 12, 0)
    assert {request.model for request in provider.requests[:6]} == {"a", "b"}


def test_a_run_lets_voting_and_own_tasks_go_on_and_resumes_after_a_cancel(provider, in_background, member):
    release = threading.Event()

    def hold_the_third(messages):
        release.wait(30 * ("2" in messages[-1]["content"]))
        return "Done."

    provider.models = {name: Behaviour(hold_the_third) for name in "ab"}
    study = prompt_set(4)
    first, _ = (serve(study, provider, name, concurrency=1) for name in "ab")
    job = start_run(study)
    running = in_background(lambda: run_job(job.pk))
    wait_until(lambda: len(provider.requests) == 5)
    assert study.prompts.filter(is_dealable=True).count() == 2

    task = study.prompts.create(turns=["Mine"], author=member, is_private=True).answers.create(contestant=first)
    assert write_answer(task, should_stop=lambda: False).text == "Done."

    cancel_run(study)
    lease_renewer.check(renew=False)
    running.result()
    job.refresh_from_db()
    assert (job.state, job.done, job.total) == ("cancelled", 4, 8)
    release.set()
    assert (generate(study).total, set(Answer.objects.values_list("status", flat=True))) == (4, {"complete"})


def test_nothing_is_stored_for_a_task_that_was_erased_during_the_call(provider, member):
    provider.models["fake"] = Behaviour("Private reply.", quirk="reasoning")
    study = prompt_set(0)
    task = study.prompts.create(turns=["Mine", "More"], author=member, is_private=True)
    answer = task.answers.create(contestant=serve(study, provider))

    write_answer(answer, should_stop=bool, on_text=lambda *_: Prompt.objects.update(erased_at=timezone.now(), turns=[]))

    assert (Reply.objects.count(), Call.objects.get().purpose, len(provider.requests)) == (0, "own_task", 1)


def test_a_reply_that_another_worker_stored_first_is_kept(provider):
    study = prompt_set(1)
    answer = study.prompts.get().answers.create(contestant=serve(study, provider))
    first = {"answer": answer, "turn": 1, "status": "complete", "text": "Voted on."}
    write_answer(answer, should_stop=bool, on_text=lambda *_: Reply.objects.get_or_create(**first))
    assert Reply.objects.get().text == "Voted on."


def test_a_study_can_be_removed_in_the_middle_of_a_run(provider, in_background):
    provider.models["fake"] = Behaviour(first_token_delay=30)
    study = prompt_set(3)
    serve(study, provider, concurrency=1)
    job = start_run(study)
    running = in_background(lambda: run_job(job.pk))
    wait_until(lambda: provider.requests)
    delete_study(study, by=None)
    lease_renewer.check(renew=False)
    running.result()
    job.refresh_from_db()
    assert (job.state, Study.objects.count(), len(provider.requests)) == ("cancelled", 0, 1)
