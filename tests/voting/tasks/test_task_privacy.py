from django.apps import apps

from scenes.making import MODELS, Api, add_answers, next_ballot, run_jobs, signed_in
from scenes.providers.fake import Behaviour
from studies.models import Prompt, Reply
from tests.voting.battling import BROKEN, answered, start, while_answering
from voting.models import Vote

HISTORY = "/studies/demo/history/"
NAMES_OF_TABLES = ("auth.Permission", "contenttypes.ContentType")


def whole_database():
    """But for Django's lists of the tables' own names."""
    models = [model for model in apps.get_models() if model._meta.label not in NAMES_OF_TABLES]
    return str([list(model._default_manager.values()) for model in models])


def test_deleting_a_task_removes_every_text_and_keeps_the_vote_and_style(api, member, provider):
    provider.models[MODELS[0]] = Behaviour("<think>A secret thought</think>A **secret** answer")
    ballot = answered(api, "A secret task")
    api.post(f"{ballot}/vote", choice="left", comment="A secret comment")
    style = list(Reply.objects.order_by("pk").values_list("length", "bold"))
    client = signed_in(member)
    assert "A secret task" in client.get(HISTORY).text

    assert "A deleted task" in client.post(f"{ballot}/delete/", follow=True).text
    assert "secret" not in whole_database()
    assert list(Reply.objects.order_by("pk").values_list("length", "bold")) == style
    assert Vote.objects.ranked().count() == 1
    assert "has been deleted" in client.get(f"{ballot}/").text
    assert api.get(ballot).json()["prompt"] == ""
    assert [api.post(f"{ballot}/{action}").status_code for action in ("share", "rematch", "retry")] == [409] * 3


def test_a_task_deleted_while_it_is_answered_leaves_no_text(api, member, provider):
    ballot = start(api, "A secret task")
    assert "No vote yet" in signed_in(member).get(HISTORY, {"show": "tasks"}).text
    with while_answering(provider, MODELS[:2], "A secret answer"):
        assert api.client.delete(f"/api/v1{ballot}/task").status_code == 204
    assert "secret" not in whole_database()
    assert api.post(f"{ballot}/vote", choice="left").status_code == 409


def test_a_shared_task_is_dealt_to_colleagues_without_its_note_or_its_unanswered_message(
    api, live_study, member, colleague, provider
):
    ballot = answered(api)
    assert api.post(f"{ballot}/share").status_code == 409
    provider.models[MODELS[0]] = BROKEN
    api.post(f"{ballot}/follow-up", prompt="An unanswered message")
    run_jobs()
    api.post(f"{ballot}/vote", choice="left", comment="A private note")
    client = signed_in(member)
    assert "my note" in client.get(f"{ballot}/share/").text
    assert Prompt.objects.get().is_private

    assert "A private note" in client.post(f"{ballot}/share/", follow=True).text
    assert Vote.objects.get().comment == ""
    assert "unanswered message" not in whole_database()
    assert Prompt.objects.get().digest == Prompt.digest_of(["my note"])
    assert Api(colleague).post("/studies/demo/ballots").json()["prompt"] == "my note"
    assert next_ballot(member, live_study) is None

    api.client.delete(f"/api/v1{ballot}/task")
    assert next_ballot(colleague, live_study) is None
    assert not any(text in whole_database() for text in ("my note", "private note"))


def test_a_task_that_the_prompt_set_already_has_stays_private(api, live_study):
    add_answers(live_study, [1], ["x", "y"])
    ballot = answered(api, "Question 1?")
    api.post(f"{ballot}/vote", choice="left")
    assert "already has" in api.post(f"{ballot}/share").text
    assert Prompt.objects.filter(is_private=True, digest="").count() == 1
