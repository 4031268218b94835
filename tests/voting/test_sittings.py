import re
from datetime import timedelta

import pytest
from django.utils import timezone

from rankings import updating
from scenes.making import MODELS, Api, add_answers, make_study, next_ballot, run_jobs, signed_in, vote_for
from studies.lifecycle import close_study
from voting.models import Ballot, Vote
from voting.sittings import Sitting, sitting_at
from voting.voters import Progress

HTMX = {"HX-Request": "true"}
VOTE = "/studies/demo/vote/"
GO_ON = "/studies/demo/vote/next/"
RESULT = "/studies/demo/me/result/"
PAUSE = "A good place to pause"
FINISH = "You have reached the goal"


def click(person, study, choice="left", *, scripts=True):
    """Vote as the page does, and return the page that follows."""
    path = f"/ballots/{next_ballot(person, study).pk}/vote/"
    form = {"choice": choice, "may_pause": "true"}
    return signed_in(person).post(path, form, headers=HTMX if scripts else {}, follow=True).text


def undo(person):
    path = f"/ballots/{Vote.objects.latest('pk').ballot_id}/undo/"
    return signed_in(person).post(path, follow=True).text


def sentence_of(page):
    return " ".join(page.partition('<p class="lead">')[2].partition("</p>")[0].split())


@pytest.mark.parametrize(
    ("votes", "done", "size"), [(0, 0, 5), (4, 4, 5), (5, 0, 5), (10, 0, 2), (11, 1, 2), (12, 0, 5), (18, 1, 5)]
)
def test_a_sitting_ends_at_the_goal_and_later_ones_count_from_there(votes, done, size):
    assert sitting_at(Progress(votes, target=12)) == Sitting(done, size)


@pytest.mark.parametrize("scripts", [True, False])
def test_the_fifth_vote_brings_a_pause_that_lasts_until_the_voter_goes_on(member, study, scripts):
    browser = signed_in(member)
    pages = [
        click(member, study, choice, scripts=scripts) for choice in ("left", "skip", "tie", "right", "left", "tie")
    ]
    assert [PAUSE in page for page in pages] == [False] * 5 + [True]
    assert "The next 5 votes take about 1 minute." in pages[-1]
    assert PAUSE in browser.get(VOTE).text
    assert not Ballot.objects.filter(state="open").exists()

    for path in (GO_ON, GO_ON, VOTE):
        page = browser.get(path, follow=True).text
        assert f'data-ballot="{Ballot.objects.get(state="open").pk}"' in page
        assert "Pair 1 of 5" in page
    assert PAUSE not in click(member, study, "skip", scripts=scripts)


def test_undo_works_from_the_pause_which_then_comes_again(member, study):
    vote_for(member, study, MODELS, times=4)
    assert "/undo/" in click(member, study)
    assert "Pair 5 of 5" in undo(member)
    assert PAUSE in click(member, study, "right")


def test_an_undo_from_a_stale_tab_neither_ends_the_pause_nor_claims_to_bring_the_pair_back(member, study):
    vote_for(member, study, MODELS, times=5)
    stale = f"/ballots/{Vote.objects.latest('pk').ballot_id}/undo/"
    undo(member)
    click(member, study)
    page = signed_in(member).post(stale, headers=HTMX).text
    assert PAUSE in page
    assert "That vote was already undone." in page
    assert "Here is that pair again" not in page


def test_the_page_goes_on_from_a_pause_in_one_request_and_a_second_click_gives_the_same_pair(member, study):
    vote_for(member, study, MODELS, times=5)
    for _ in range(2):
        booth = signed_in(member).get(GO_ON, headers=HTMX).text
        assert f'data-ballot="{Ballot.objects.get(state="open").pk}"' in booth
        assert "<html" not in booth


def test_a_pause_is_not_reading_time_even_for_a_pair_that_was_dealt_before_it(member, study):
    vote_for(member, study, MODELS, times=5)
    signed_in(member).get(GO_ON)
    sixth = Ballot.objects.get(state="open")
    undo(member)
    assert PAUSE in click(member, study)
    Ballot.objects.filter(pk=sixth.pk).update(dealt_at=timezone.now() - timedelta(days=1))

    signed_in(member).get(GO_ON)
    click(member, study)

    assert Vote.objects.get(ballot=sixth).seconds < 3600


def test_names_are_revealed_before_the_pause(member):
    study = make_study(reveal="after_vote")
    vote_for(member, study, MODELS, times=4)
    assert "Your pick" in click(member, study)
    assert PAUSE in signed_in(member).get(VOTE, headers=HTMX).text


def test_scripts_are_never_paused(member, study):
    vote_for(member, study, MODELS, times=5)
    assert Api(member).post("/studies/demo/ballots").json()["id"]
    vote_for(member, study, MODELS, times=4)
    page = signed_in(member).post(f"/ballots/{next_ballot(member, study).pk}/vote/", {"choice": "tie"}, headers=HTMX)
    assert f'data-ballot="{Ballot.objects.get(state="open").pk}"' in page.text


def test_a_study_that_closes_during_a_pause_offers_no_more(member, study):
    vote_for(member, study, MODELS, times=5)
    close_study(study, by=None)
    for path in (VOTE, GO_ON):
        assert "This study has closed" in signed_in(member).get(path, follow=True).text


@pytest.mark.parametrize("goal", [5, 20])
def test_someone_whose_last_pair_ended_a_sitting_is_told_so_and_promised_no_more(member, goal):
    study = make_study(prompts=5, models=MODELS[:2], target_votes=goal)
    browser = signed_in(member)
    vote_for(member, study, MODELS, times=5)
    assert "You have seen every pair" in browser.get(GO_ON, follow=True).text
    assert "minute" not in browser.get("/").text

    add_answers(study, [5], MODELS[:2])
    assert "The next 5 votes" in browser.get(VOTE).text
    assert "Pair 1 of 5" in browser.get(GO_ON, follow=True).text


def test_the_finish_screen_waits_for_the_last_vote_and_then_says_what_the_report_says(member, monkeypatch):
    monkeypatch.setattr(updating, "has_worker", lambda queue: True)
    study = make_study(target_votes=7)
    browser = signed_in(member)
    vote_for(member, study, MODELS, times=6)
    run_jobs()

    finish = click(member, study)
    assert (FINISH in finish, RESULT in finish, "/undo/" in finish) == (True, True, False)
    behind = browser.get(RESULT, headers=HTMX).text
    assert "Adding your last vote" in behind
    assert not [name for name in MODELS if name in behind + finish]
    study.refresh_from_db()
    poll = {"revision": study.revision, "waiting_for": "ranking"}
    assert browser.get(RESULT, poll, headers=HTMX).status_code == 204

    run_jobs()
    result = browser.get(RESULT, poll, headers=HTMX).text
    assert "hx-get" not in result
    assert sentence_of(result) == sentence_of(browser.get("/studies/demo/me/").text) != ""
    assert "Pair 1 of 5" in browser.get(GO_ON, follow=True).text


def test_keep_voting_on_the_report_leads_past_the_finish_screen(member):
    study = make_study(target_votes=2)
    browser = signed_in(member)
    assert FINISH in [click(member, study) for _ in range(2)][-1]
    run_jobs()
    (link,) = re.findall(r'href="([^"]+)">Keep voting', browser.get("/studies/demo/me/").text)
    assert "Pair 1 of 5" in browser.get(link, follow=True).text


def test_the_finish_screen_says_when_no_worker_is_running(member, study):
    vote_for(member, study, MODELS, times=1)
    assert "No worker is running" in signed_in(member).get(RESULT, headers=HTMX).text


def test_hidden_results_stay_hidden_at_the_finish_and_the_last_vote_stays_open(member):
    study = make_study(target_votes=1, hide_results=True)
    finish = click(member, study)
    assert (FINISH in finish, "hidden until it closes" in finish, "/me/" in finish) == (True, True, False)
    assert signed_in(member).get(RESULT, headers=HTMX).status_code == 403
    assert "/undo/" in finish
    assert "Your vote is undone" in undo(member)
