import json

import pytest
from django.core.exceptions import ValidationError
from django.db import connection

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from judges.editing import edit_judge, remove_judge
from judges.judging import planning
from judges.judging.planning import Scope, plan_verdicts
from judges.profiles import add_profile
from judges.trust import habits
from scenes.making import MODELS, add_answers, make_study, signed_in
from scenes.providers.fake import Behaviour
from studies.contestants import add_contestant
from studies.lifecycle import delete_study
from studies.live.budget import spent
from studies.live.keys import encrypt_headers
from studies.models import Study
from tests.judges.scenes import by_length, judge_at, run, winners
from voting.tasks.privacy import erase_task

pytestmark = pytest.mark.django_db(transaction=True)
SHORT, MIDDLE, LONG = MODELS


@pytest.fixture
def pair():
    return make_study(prompts=2, models=[SHORT, LONG])


def answer(prompt, contestant, text):
    stored = prompt.answers.create(contestant=contestant, status="complete", usable_turns=1)
    stored.replies.create(turn=1, status="complete", text=text)


def test_each_pair_is_judged_in_both_orders_and_stays_out_of_peoples_rankings(provider):
    study = make_study(prompts=2)
    judge = judge_at(study, provider)
    assert plan_verdicts(judge, Scope()).describe() == "6 verdicts in 12 calls, at an unknown cost: no prices are set."
    job = run(judge)
    assert (job.state, job.done, job.total) == ("done", 12, 12)
    assert winners(judge, source="judge", dimension="", turns=1) == sorted([LONG] * 4 + [MIDDLE] * 2)
    assert habits.position_counts(judge.voter) == (6, 6)
    assert study.calls.filter(purpose="judge", contestant=None).count() == 12
    assert not study.votes.ranked().exists()
    assert provider.requests[0].body["response_format"]["type"] == "json_schema"


def test_a_profile_is_judged_one_dimension_at_a_time(pair, provider):
    judge = judge_at(pair, provider, profile=add_profile(pair, ["Length: concise", "Tone: friendly"]))
    run(judge)
    assert winners(judge, dimension="Length: concise") == [SHORT] * 2
    assert winners(judge, dimension="Tone: friendly") == [LONG] * 2
    told = [request.messages[0]["content"] for request in provider.requests]
    assert all(("Be concise" in text) != ("Be friendly" in text) and "Answer 0" not in text for text in told)


def test_a_judge_that_always_picks_the_first_answer_yields_only_ties_and_is_flagged(provider, admin):
    study = make_study(prompts=2)
    judge = judge_at(study, provider, Behaviour('{"verdict": "A"}'))
    run(judge)
    assert winners(judge) == ["tie"] * 6
    assert habits.position_counts(judge.voter) == (12, 0)
    page = signed_in(admin).get(f"/studies/demo/setup/judges/{judge.pk}/")
    assert "favours the answer shown first: 12 of its 12" in page.text


@pytest.mark.parametrize(
    "fault", [{"text": "Both have their merits."}, {"quirk": "bad_request"}, {"quirk": "mid_stream_error"}]
)
def test_an_unreadable_verdict_or_an_error_is_a_failure_until_it_is_retried(pair, provider, fault):
    judge = judge_at(pair, provider, Behaviour(**{"text": '{"verdict": "A"}', **fault}))
    run(judge)
    assert (winners(judge), habits.failure_count(judge.voter), habits.position_counts(judge.voter)) == ([], 4, None)
    assert not plan_verdicts(judge, Scope()).calls
    provider.models["referee"] = Behaviour(by_length)
    run(judge, retry=True)
    assert (winners(judge), habits.failure_count(judge.voter)) == ([LONG] * 2, 0)


def test_a_server_that_rejects_constrained_output_is_asked_without_it(pair, provider):
    judge = judge_at(pair, provider, Behaviour(by_length, quirk="bad_request", times=1), concurrency=1)
    run(judge)
    assert winners(judge) == [LONG] * 2
    assert ["response_format" in request.body for request in provider.requests] == [True, False, False, False, False]


def test_a_run_after_a_crash_repeats_no_stored_call(pair, provider):
    judge = judge_at(pair, provider)
    run(judge)
    judge.voter.votes.all().delete()
    judge.opinions.last().delete()
    run(judge)
    assert (winners(judge), len(provider.requests)) == ([LONG] * 2, 5)


def test_the_spend_cap_stops_a_run_and_raising_it_lets_it_resume(pair, provider):
    judge = judge_at(pair, provider, concurrency=1, input_price=10_000, output_price=0)
    estimate = plan_verdicts(judge, Scope()).cost
    Study.objects.update(spend_cap=0.01)
    assert "spend cap" in run(judge).message
    assert (len(provider.requests), winners(judge)) == (1, [])
    Study.objects.update(spend_cap=None)
    run(judge)
    assert (len(provider.requests), winners(judge)) == (4, [LONG] * 2)
    assert 0.5 < estimate / spent(pair) < 2


def test_a_baseline_meets_each_model_and_a_later_model_costs_only_its_own(pair, provider):
    judge = judge_at(pair, provider)
    baseline = pair.contestants.first().pk
    run(judge, baseline_id=baseline)
    add_answers(pair, range(2), [MIDDLE])
    assert len(plan_verdicts(judge, Scope(baseline, prompts=1)).calls) == 2
    assert not plan_verdicts(judge, Scope(baseline, [pair.contestants.get(name=LONG).pk])).calls
    run(judge, baseline_id=baseline)
    assert (winners(judge), len(provider.requests)) == ([LONG, LONG, MIDDLE, MIDDLE], 8)


@pytest.mark.parametrize("route", ["classify", "pooling", "predict", "rerank"])
def test_a_reward_model_scores_each_answer_once_and_the_higher_wins(provider, route):
    study = make_study(prompts=1)
    provider.models.clear()
    judge = judge_at(study, provider, Behaviour(score=lambda _, text: min(len(text), 20)), kind="reward", route=route)
    run(judge)
    assert (winners(judge), len(provider.requests)) == (sorted([MIDDLE, LONG, "tie"]), 3)
    assert habits.position_counts(judge.voter) is None


@pytest.mark.parametrize("kind", [{}, {"kind": "reward", "route": "classify"}])
def test_private_tasks_personal_variants_and_names_never_reach_a_judge(pair, provider, member, kind):
    task = pair.prompts.create(turns=["PLANTED task"], author=member, is_private=True)
    shared = pair.prompts.create(turns=["Who are you?"])
    own = add_contestant(pair, "Mine", owner=member)
    for contestant in pair.contestants.all():
        answer(task, contestant, "PLANTED answer")
        answer(shared, contestant, "PLANTED variant" if contestant == own else f"This is {contestant} speaking.")
    judge = judge_at(pair, provider, **kind)
    run(judge)
    run(judge, baseline_id=own.pk, contestant_ids=[each.pk for each in pair.contestants.all()])
    sent = json.dumps([request.body for request in provider.requests])
    assert len(winners(judge)) == 3
    assert "This is [hidden] speaking" in sent
    assert not any(word in sent for word in ("PLANTED", SHORT, LONG))


def test_a_shared_task_that_is_erased_during_a_run_is_sent_no_more_and_leaves_no_quote(provider, member):
    study = make_study(prompts=0)
    task = study.prompts.create(turns=["PLANTED task"], author=member)
    for name in (SHORT, LONG):
        answer(task, add_contestant(study, name), "An answer")

    def erase(messages):
        erase_task(task)
        connection.close()
        return "I cannot judge PLANTED task."

    judge = judge_at(study, provider, Behaviour(erase), concurrency=1)
    run(judge)
    assert len(provider.requests) == 1
    assert not judge.opinions.exists()


def test_a_conversation_is_judged_over_the_turns_that_both_answers_have(provider):
    study = make_study(prompts=0)
    prompt = PromptRow(turns=("One?", "Two?"), context=(("system", "Be kind."),))
    replies = {SHORT: ("Long first.", "No."), MIDDLE: ("Yes.",), LONG: ("Hm.", "Long second.")}
    store_bundle(study, Bundle(answers=[AnswerRow(prompt, *each, "") for each in replies.items()]), name="talks")
    judge = judge_at(study, provider)
    run(judge)
    assert (winners(judge, turns=2), winners(judge, turns=1)) == ([LONG], [MIDDLE, SHORT])
    assert all("Be kind." in request.messages[1]["content"] for request in provider.requests)


def test_a_run_that_is_too_large_is_refused(pair, provider, monkeypatch):
    monkeypatch.setattr(planning, "MAX_COMPARISONS", 1)
    assert "Choose a baseline, or fewer" in run(judge_at(pair, provider)).message
    assert not provider.requests


def test_a_judge_with_verdicts_keeps_its_model_and_goes_with_them(pair, provider):
    judge = judge_at(pair, provider)
    other = judge_at(pair, provider, name="other", profile=add_profile(pair, ["Tone: blunt"]))
    run(judge)
    run(other)
    with pytest.raises(ValidationError, match="Add another judge"):
        edit_judge(judge, "referee", by=None, model_id="larger")
    with pytest.raises(ValidationError, match="already has a judge named 'other'"):
        edit_judge(judge, "other", by=None)
    remove_judge(edit_judge(judge, "Renamed", by=None, settings={"max_tokens": 50}), by=None)
    assert set(pair.votes.values_list("voter", flat=True)) == {pair.voters.get().pk} == {other.voter_id}
    delete_study(pair, by=None)
    assert not Study.objects.exists()


def test_a_judges_headers_do_not_follow_its_endpoint_to_another_address(pair, provider):
    judge = judge_at(pair, provider, encrypted_headers=encrypt_headers({"X-Token": "secret"}))
    run(judge, prompts=1)
    judge.endpoint.base_url += "?moved=1"
    judge.endpoint.save()
    run(judge)
    assert ["x-token" in request.headers for request in provider.requests] == [True, True, False, False]
