import pytest

from scenes.making import next_ballot, run_jobs, signed_in
from studies.lifecycle import close_study
from studies.models import Study
from tests.voting.battling import HTMX, answered
from voting.models import Battle, Vote

SAID = {"choice": "tie", "reasons": ["tone"], "comment": "Both <b>blunt</b>"}
SHOWN = "Both &lt;b&gt;blunt&lt;/b&gt;"


@pytest.fixture
def browser(member):
    return signed_in(member)


@pytest.fixture
def ballot(member, study):
    return f"/ballots/{next_ballot(member, study).pk}"


def stored():
    return Vote.objects.values_list("reasons", "comment").get()


def test_undo_brings_back_the_reasons_and_comment_and_so_does_a_reload(browser, ballot):
    after_the_vote = browser.post(f"{ballot}/vote/", SAID, headers=HTMX)
    assert SHOWN not in after_the_vote.text
    for page in (browser.post(f"{ballot}/undo/", headers=HTMX), browser.get("/studies/demo/vote/")):
        assert f">{SHOWN}</textarea>" in page.text
        assert 'value="tone" checked' in " ".join(page.text.split())


@pytest.mark.parametrize(
    ("again", "expected"),
    [
        ({}, (["tone"], "Blunt")),
        ({"reasons": ["clear"], "comment": "Blunt, and long"}, (["tone", "clear"], "Blunt, and long")),
        ({"reasons": ["clear"], "comment": "Curt", "is_correction": "true"}, (["clear"], "Curt")),
    ],
)
def test_a_vote_sent_again_adds_to_what_was_said_and_only_a_correction_replaces_it(browser, ballot, again, expected):
    browser.post(f"{ballot}/vote/", {"choice": "left", "reasons": ["tone"], "comment": "Blunt"})
    page = browser.post(f"{ballot}/vote/", {"choice": "left", **again}, headers=HTMX)
    assert stored() == expected
    assert "not saved" not in page.text


@pytest.mark.parametrize("choice", ["left", "right"])
def test_a_comment_from_a_second_tab_replaces_nothing_and_is_handed_back(browser, ballot, choice):
    browser.post(f"{ballot}/vote/", {"choice": "left", "comment": "The first"})
    page = browser.post(f"{ballot}/vote/", {"choice": choice, "comment": "The second"}, headers=HTMX)
    assert stored() == ([], "The first")
    assert "This comment was not saved:\nThe second" in page.text


def test_what_was_said_with_a_refused_vote_is_handed_back(browser, ballot, study):
    close_study(study, by=None)
    page = browser.post(f"{ballot}/vote/", SAID, follow=True).text
    assert "These reasons were not saved: Better tone." in page
    assert SHOWN in page


def test_a_comment_that_is_too_long_is_refused_with_its_length(browser, ballot):
    refusal = browser.post(f"{ballot}/vote/", {"choice": "left", "comment": "x" * 2001}, headers=HTMX)
    assert (refusal.status_code, refusal.text) == (400, "Comment: It has 2,001 characters, and the limit is 2,000.")
    browser.post(f"{ballot}/vote/", {"choice": "left", "comment": "x\r\n" * 999 + "xx"})
    assert len(stored()[1]) == 2000


def test_without_scripts_a_comment_that_is_too_long_is_handed_back(browser, ballot):
    comment = "Schön. " * 300
    refusal = browser.post(f"{ballot}/vote/", {"choice": "left", "comment": comment})
    assert (refusal.status_code, refusal["Content-Type"]) == (400, "text/plain; charset=utf-8")
    assert refusal.text.endswith(comment)


def test_a_late_note_stays_private_on_a_shared_task_and_is_not_stored_on_a_deleted_one(api, browser):
    ballot = answered(api)
    api.post(f"{ballot}/vote", choice="left")
    api.post(f"{ballot}/share")
    browser.post(f"{ballot}/vote/", {"choice": "left", "comment": "Late"})
    assert (stored()[1], Battle.objects.get().note) == ("", "Late")
    browser.post(f"{ballot}/delete/")
    browser.post(f"{ballot}/vote/", {"choice": "left", "comment": "Later"})
    assert (stored()[1], Battle.objects.get().note) == ("", "")


@pytest.mark.parametrize(("choice", "label"), [("tie", "Equally good"), ("both_bad", "Both bad")])
def test_my_history_and_the_pairs_page_show_the_choice_the_reasons_and_the_comment(browser, ballot, choice, label):
    Study.objects.update(reveal=Study.Reveal.AFTER_VOTE)
    browser.post(f"{ballot}/vote/", SAID | {"choice": choice})
    for path in ("/studies/demo/history/", f"{ballot}/"):
        page = browser.get(path).text
        assert [words in page for words in (label, "Better tone", SHOWN)] == [True] * 3


def test_my_history_keeps_what_was_said_of_an_undone_pair_that_the_results_have_ended(browser, ballot):
    browser.post(f"{ballot}/vote/", SAID)
    run_jobs()
    browser.post(f"{ballot}/undo/")
    browser.get("/studies/demo/me/")
    page = browser.get("/studies/demo/history/").text
    assert [words in page for words in ("Better tone", SHOWN)] == [True] * 2
    assert Vote.objects.values_list("choice", "comment").get(retracted_at=None) == ("skip", "")


def test_my_history_shows_them_before_the_reveal_and_to_nobody_else(browser, ballot, colleague):
    browser.post(f"{ballot}/vote/", SAID)
    assert SHOWN in browser.get("/studies/demo/history/").text
    assert SHOWN not in signed_in(colleague).get("/studies/demo/history/").text
