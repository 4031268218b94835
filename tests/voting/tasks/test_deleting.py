import pytest

from plans.instructions.trials import start_battle
from scenes.making import run_jobs, signed_in
from scenes.providers.fake import Behaviour
from studies.models import Prompt, Reply
from tests.voting.battling import add_model, answered, while_answering
from tests.voting.tasks.test_task_privacy import HISTORY, whole_database
from voting.voters import voter_for


@pytest.fixture
def browser(member):
    return signed_in(member)


@pytest.fixture
def voted(api, live_study, provider):
    """A task with a vote, and two more models that can answer it."""
    ballot = answered(api)
    api.post(f"{ballot}/vote", choice="left", reasons=["tone"], comment="My first note")
    for name in ("Third", "Fourth"):
        add_model(live_study, provider, name, Behaviour("A discarded answer"))
    return ballot


def rematch_of(api, ballot):
    return f"/ballots/{api.post(f'{ballot}/rematch').json()['id']}"


def test_an_unvoted_rematch_goes_without_the_voted_conversation(api, browser, voted):
    rematch = rematch_of(api, voted)
    run_jobs()
    api.post(f"{rematch}/follow-up", prompt="A discarded follow-up")
    run_jobs()
    history = browser.get(HISTORY).text
    assert "The task stays, and so does every conversation that you voted on." in history
    assert "with all 2 of its comparisons" in history

    for _ in range(2):
        history = browser.post(f"{rematch}/delete/", follow=True).text
        assert "That comparison is deleted." in history
    assert "No vote yet" not in history
    assert "discarded" not in whole_database()
    assert "This comparison has been deleted" in browser.get(f"{rematch}/").text
    assert api.post(f"{rematch}/vote", choice="left").status_code == 409
    page = browser.get(f"{voted}/").text
    assert [words in page for words in ("First draft of my note", "Better tone", "My first note")] == [True] * 3

    again = rematch_of(api, voted)
    run_jobs()
    assert api.post(f"{again}/vote", choice="left").status_code == 200


def test_a_rematch_deleted_while_it_is_answered_leaves_no_answer(api, browser, voted, provider):
    rematch = rematch_of(api, voted)
    with while_answering(provider, ["Third", "Fourth"], "A discarded answer"):
        browser.post(f"{rematch}/delete/", {"only": "comparison"})
    assert Reply.objects.count() == 2


@pytest.mark.parametrize("meanwhile", ["voted on that comparison", "shared that task"])
def test_a_stale_page_deletes_no_more_than_it_announced(api, browser, voted, meanwhile):
    rematch = rematch_of(api, voted)
    run_jobs()
    if meanwhile.startswith("voted"):
        api.post(f"{rematch}/vote", choice="left")
    else:
        api.post(f"{voted}/share")
    page = browser.post(f"{rematch}/delete/", {"only": "comparison"}, follow=True).text
    assert f"You have {meanwhile} meanwhile, so nothing was deleted." in page
    assert Prompt.objects.get().turns == ["my note"]


def test_deleting_a_shared_task_says_that_it_leaves_the_study(api, browser, voted):
    api.post(f"{voted}/share")
    for path in (HISTORY, f"{voted}/"):
        page = browser.get(path).text
        assert "It also leaves the study’s prompts" in page
        assert "My first note" in page


def test_a_test_of_instructions_is_named_as_one(api, live_study, member, browser):
    ballot = start_battle(voter_for(member, live_study), live_study.contestants.first(), "Be brief.", task="Hello")
    for path in (HISTORY, f"/ballots/{ballot.pk}/"):
        page = browser.get(path).text
        assert [words in page for words in ("Blind test", "Your instructions stay")] == [True] * 2
        assert "Private task" not in page
    run_jobs()
    api.post(f"/ballots/{ballot.pk}/vote", choice="left")
    assert "A deleted blind test" in browser.post(f"/ballots/{ballot.pk}/delete/", follow=True).text
