from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from scenes.making import MODELS, Api, add_answers, next_ballot, run_jobs, signed_in
from scenes.providers.fake import Behaviour
from studies.contestants import set_retired
from studies.models import Call, Contestant, Prompt, Study
from tests.voting.battling import HTMX, add_model, answered, start
from voting.models import Battle, TaskMessage, Vote
from voting.tasks.battles import start_task
from voting.tasks.messages import MAX_MESSAGE_CHARACTERS
from voting.voters import voter_for

NEW_TASK = "/studies/demo/task/"


def test_a_member_votes_on_their_own_task_and_then_sees_names_time_cost_and_reasoning(
    live_study, member, colleague, provider
):
    provider.models[MODELS[0]] = Behaviour(f"<think>Pondering.</think>I am {MODELS[0]}. First draft.")
    Contestant.objects.filter(name=MODELS[0]).update(input_price=1000, output_price=0)
    client = signed_in(member)
    assert "Test server" in client.get(NEW_TASK).text
    ballot = client.post(NEW_TASK, {"prompt": "my note"}).url
    assert "are writing" in client.get(ballot).text
    run_jobs()

    last_poll = client.get(f"{ballot}live/?round=1&since=0", headers=HTMX)
    assert last_poll.status_code == 286
    for before in (client.get(ballot).text, last_poll.text, Api(member).get(ballot[:-1]).text):
        assert "First draft." in before
        assert "Second draft" in before
        assert not any(clue in before for clue in (*MODELS, "Pondering", "latency", "cost"))
    after = client.post(f"{ballot}vote/", {"choice": "left"}, follow=True).text
    assert all(fact in after for fact in (*MODELS[:2], "Pondering.", "$0.0020", "cost unknown", "Too few models"))
    assert next_ballot(colleague, live_study) is None


def test_a_follow_up_goes_to_the_same_two_models_each_with_its_own_history(api, provider):
    ballot = answered(api)
    writing = api.post(f"{ballot}/follow-up", prompt="shorter").json()
    assert (writing["ready"], writing["prompt"], len(writing["earlier"])) == (False, "shorter", 1)
    assert api.post(f"{ballot}/follow-up", prompt="shorter").status_code == 200
    assert api.post(f"{ballot}/follow-up", prompt="longer").status_code == 409
    assert api.post(f"{ballot}/vote", choice="left").status_code == 409
    run_jobs()

    done = api.get(ballot).json()
    assert done["left"] == done["earlier"][0]["left"].replace("my note", "shorter")
    sent = [message["content"] for message in provider.requests_for(MODELS[0])[-1].messages]
    assert (sent, len(provider.requests)) == (["my note", "First draft of my note", "shorter"], 4)
    api.post(f"{ballot}/vote", choice="tie")
    assert Vote.objects.get().turns == 2
    assert [turn["left"]["cost"] for turn in api.get(ballot).json()["task"]["replies"]] == [None, None]
    assert api.post(f"{ballot}/follow-up", prompt="more").status_code == 409


def test_a_double_submit_starts_one_battle_but_an_edited_text_starts_another(api):
    assert start(api, key="k") == start(api, key="k") != start(api, "edited", key="k")
    assert (Battle.objects.count(), TaskMessage.objects.count()) == (2, 2)


def test_two_more_models_answer_the_whole_conversation_and_none_is_met_twice(api, live_study, provider):
    first = answered(api)
    api.post(f"{first}/follow-up", prompt="shorter")
    run_jobs()
    assert api.post(f"{first}/rematch").status_code == 409
    api.post(f"{first}/vote", choice="left")
    add_model(live_study, provider, "Third")
    assert "Fewer than two" in api.post(f"{first}/rematch").text
    add_model(live_study, provider, "Fourth")

    (second,) = {f"/ballots/{api.post(f'{first}/rematch').json()['id']}" for _ in range(2)}
    run_jobs()
    assert [api.get(second).json()[field] for field in ("prompt", "ready")] == ["shorter", True]
    assert set(api.post(f"{second}/vote", choice="left").json()["models"].values()) == {"Third", "Fourth"}


def test_a_retired_model_is_not_dealt_and_gets_no_follow_up(api, live_study, provider):
    set_retired(add_model(live_study, provider, "Old"), True)
    ballot, *_ = [answered(api) for _ in range(3)]
    assert not provider.requests_for("Old")
    set_retired(live_study.contestants.first(), True)
    assert "no longer available" in api.post(f"{ballot}/follow-up", prompt="more").text
    assert api.post("/studies/demo/tasks", prompt="more").status_code == 409
    assert api.post(f"{ballot}/vote", choice="left").status_code == 200


def test_the_daily_limit_counts_follow_ups_and_deleted_tasks_for_each_person(api, colleague):
    Study.objects.update(daily_limit=2)
    ballot = answered(api)
    api.post(f"{ballot}/follow-up", prompt="shorter")
    api.client.delete(f"/api/v1{ballot}/task")

    refusal = api.post("/studies/demo/tasks", prompt="more")
    assert refusal.status_code == 429
    assert "daily limit of 2" in refusal.text
    assert Prompt.objects.count() == 1
    start(Api(colleague))
    TaskMessage.objects.update(sent_at=timezone.now() - timedelta(hours=25))
    start(api)


def test_the_spend_cap_stops_new_messages_but_not_the_vote(api, live_study, member, provider):
    ballot = answered(api)
    Study.objects.update(spend_cap=1)
    Call.objects.update(cost=0.5)
    for page in (NEW_TASK, f"{ballot}/follow-up/"):
        refusal = signed_in(member).post(page, {"prompt": "Keep these words"}).text
        assert "spend cap" in refusal
        assert "Keep these words" in refusal
    assert api.post(f"{ballot}/vote", choice="left").status_code == 200
    assert len(provider.requests) == 2


@pytest.mark.parametrize(
    ("text", "reason"), [(" \n", "Type a"), ("x" * (MAX_MESSAGE_CHARACTERS + 1), "100,000")], ids=len
)
def test_an_empty_or_overlong_task_is_refused(api, text, reason):
    refusal = api.post("/studies/demo/tasks", prompt=text)
    assert (refusal.status_code, reason in refusal.text) == (422, True)


def test_an_attached_file_follows_the_message_and_a_bad_one_keeps_the_text(live_study, member):
    client = signed_in(member)
    refusal = client.post(NEW_TASK, {"prompt": "Sum it up", "file": SimpleUploadedFile("a.txt", b"")}).text
    assert "a.txt is empty" in refusal
    assert "Sum it up" in refusal
    client.post(NEW_TASK, {"prompt": "Sum it up", "file": SimpleUploadedFile("a.md", b"```\r\nx\r\n```")})
    assert Prompt.objects.get().conversation(1).texts == ["Sum it up\n\na.md:\n\n````\n```\nx\n```\n````"]


def test_a_guessed_encoding_is_named_for_a_task_and_for_a_follow_up(live_study, member):
    client = signed_in(member)
    content = "Пожалуйста, проверьте отчёт до пятницы.".encode("cp1251")
    page = client.post(NEW_TASK, {"prompt": "Sum it up", "file": SimpleUploadedFile("a.txt", content)}, follow=True)
    assert "a.txt is not Unicode, so it was read as Cyrillic (Windows-1251)" in page.text
    run_jobs()
    address = reverse("follow_up", args=[Battle.objects.get().ballot_id])
    page = client.post(address, {"prompt": "And this", "file": SimpleUploadedFile("b.txt", content)}, headers=HTMX)
    assert "b.txt is not Unicode" in page.text


def test_a_trial_puts_a_copy_of_a_prompt_to_two_given_models_and_stays_off_the_boards(
    api, live_study, member, provider
):
    add_answers(live_study, [1], ["x", "y"])
    original = Prompt.objects.get()
    variant = add_model(live_study, provider, "Variant")
    Contestant.objects.filter(pk=variant.pk).update(owner=member)
    ballot = start_task(voter_for(member, live_study), original, trial=(live_study.contestants.first(), variant))
    run_jobs()

    assert set(api.post(f"/ballots/{ballot.pk}/vote", choice="left").json()["models"].values()) == {
        MODELS[0],
        "Variant",
    }
    assert (ballot.prompt.turns, ballot.prompt.is_private, original.answers.count()) == (original.turns, True, 2)
    assert not Vote.objects.ranked().exists()


def test_no_box_invites_a_task_that_one_live_model_or_a_closed_study_would_refuse(live_study, member):
    client = signed_in(member)
    assert 'id="composer"' in client.get(NEW_TASK).text
    Study.objects.update(closed_at=timezone.now())
    closed = client.post(NEW_TASK, {"prompt": "my note"}).text
    Study.objects.update(closed_at=None)
    for contestant in live_study.contestants.all()[1:]:
        set_retired(contestant, True)
    alone = client.get(NEW_TASK).text
    assert all(words in closed for words in ("takes no more tasks", "my note"))
    assert "need two live models" in alone
    assert 'id="composer"' not in closed + alone
