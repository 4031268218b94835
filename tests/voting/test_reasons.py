"""A study's own reasons for a vote."""

from collections import Counter

import pytest

from rankings.stats.taste import Picks
from scenes.making import Api, next_ballot, run_jobs, signed_in
from studies.reasons import Reason, imported_reasons
from tests.forms.sendings import STUDY
from tests.plans.instructions.test_drafting import drafted
from voting.models import Vote

OWN = ["Cites <b>the</b> contract", "More concise"]
ESCAPED = "Cites &lt;b&gt;the&lt;/b&gt; contract"
SETTINGS = "/studies/demo/setup/settings/"


@pytest.fixture
def script(study, admin):
    api = Api(admin)
    assert api.patch("/studies/demo", reasons=OWN).json()["reasons"] == OWN
    return api


def test_the_settings_page_sets_them_and_a_form_without_the_field_leaves_them(study, admin):
    browser = signed_in(admin)
    assert "More accurate\nMore thorough" in browser.get(SETTINGS).text
    for sent, stored in [
        ({"reasons": " Cites  cases \r\n\r\ncites cases\r\nbetter TONE"}, ["Cites cases", "Better tone"]),
        ({}, ["Cites cases", "Better tone"]),
        ({"reasons": ""}, []),
        ({"reasons": "\n".join(Reason.labels)}, []),
    ]:
        assert browser.post(SETTINGS, STUDY | sent).status_code == 302
        study.refresh_from_db()
        assert study.reasons == stored


@pytest.mark.parametrize("reasons", [["x" * 61], list("abcdefghijklm"), ["a\0b"], ["\ud800"], [1], "Clear", None])
def test_a_list_past_the_limits_is_refused(script, reasons):
    assert script.patch("/studies/demo", reasons=reasons).status_code == 422
    assert script.get("/studies/demo").json()["reasons"] == OWN


def test_they_are_shown_as_text_and_counted_after_the_list_has_changed(script, study, admin):
    browser = signed_in(admin)
    booth = browser.get("/studies/demo/vote/").text
    assert ESCAPED in booth
    assert "Better tone" not in booth
    ballot = next_ballot(admin, study)
    browser.post(f"/ballots/{ballot.pk}/vote/", {"choice": "left", "reasons": [OWN[0], "concise"]})
    assert script.patch("/studies/demo", reasons=[]).json()["reasons"] == Reason.labels
    script.post("/studies/demo/close")
    run_jobs()
    assert ESCAPED in browser.get("/studies/demo/history/").text
    pair = browser.get(f"/studies/demo/team/head-to-head/{ballot.left.contestant_id}/{ballot.right.contestant_id}/")
    assert pair.text.count(ESCAPED) == pair.text.count("More concise") == 2  # In the table, and on the vote.


def test_a_script_sends_the_studys_reasons_or_the_usual_ones(script, study, member):
    api = Api(member)
    vote = f"/ballots/{next_ballot(member, study).pk}/vote"
    assert api.post(vote, choice="left", reasons=["Made up"]).status_code == 422
    reasons = [*api.get("/studies/demo").json()["reasons"], "tone"]
    assert api.post(vote, choice="left", reasons=reasons).status_code == 200
    assert Vote.objects.get().reasons == [OWN[0], "concise", "tone"]
    script.patch("/studies/demo", reasons=["Other"])
    assert api.post(vote, choice="left", reasons=reasons).status_code == 200


def test_a_page_from_before_a_change_loses_the_reason_but_not_the_vote(script, study, member):
    fields = {"choice": "left", "reasons": ["Since removed", OWN[0]]}
    page = signed_in(member).post(f"/ballots/{next_ballot(member, study).pk}/vote/", fields, follow=True)
    assert "These reasons were not saved: Since removed." in page.text
    assert Vote.objects.get().reasons == [OWN[0]]


def test_one_that_is_given_often_is_drafted_as_an_instruction():
    text = drafted(Picks(reasons=Counter({"Cites cases": 6, "Rhymes": 1}), with_reasons=7))
    assert "Cites cases" in text
    assert "Rhymes" not in text


def test_only_palates_exports_bring_reasons_of_their_own():
    given = ["tone", "More concise", "Cites cases", "x" * 61]
    assert imported_reasons(given, keeps_own=True) == ["tone", "concise", "Cites cases"]
    assert imported_reasons(given, keeps_own=False) == ["tone", "concise"]
