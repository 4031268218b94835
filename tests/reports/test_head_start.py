"""Reports say when a judge gives a head start, and keep it out of what must be people's alone."""

import pytest
from django.urls import reverse

from rankings.stats.figures import Estimate, HeadStart
from rankings.stats.sentences import write_head_start
from reports.sharing.records import request_freeze
from scenes.making import MODELS, Api, run_jobs, signed_in
from studies.head_start import set_head_start
from tests.rankings.scenes import add_votes, sheets, text_of
from voting.models import Vote, Voter

SAID = "The judge Solomon gives the ranking a head start. It sided with people in 12 of 12 votes"


@pytest.fixture
def judge(study, member, colleague):
    """It agrees with the one person who has voted."""
    add_votes(study, member, MODELS)
    voter = add_votes(study, colleague, MODELS, count=48)
    voter.votes.update(source=Vote.Source.JUDGE)
    Voter.objects.filter(pk=voter.pk).update(person=None, kind="judge", name="Solomon")
    run_jobs()
    return voter


def test_every_report_says_that_it_is_on_and_the_classic_figures_stay(study, judge, member, admin, one_day):
    before = Api(member).get("/studies/demo/rankings/team").json()
    assert before["head_start"] is None
    assert "head start" not in text_of(member, "team/")
    set_head_start(study, judge.pk, by=admin)
    record = request_freeze(study, None, by=admin)
    run_jobs()

    for reader, path in [(member, "team/"), (member, "me/"), (member, "team/?period=7d"), (admin, "me/")]:
        assert SAID in text_of(reader, path)
    assert "head start plays no part in these figures" in text_of(member, "me/?view=classic")
    assert SAID in dict(sheets(admin, "team/share/report.xlsx")["Summary"])["Head start"]
    for path in ("rankings/team", "rankings/me", f"reports/{member.email}"):
        reply = Api(member).get(f"/studies/demo/{path}").json()
        assert reply["head_start"]["summary"].startswith(SAID)
        assert (reply["elo"], reply["bradley_terry"]) == (before["elo"], before["bradley_terry"])
        assert reply["ranking"] != before["ranking"]

    set_head_start(study, None, by=admin)
    run_jobs()
    assert "head start" not in text_of(member, "team/")
    assert SAID in text_of(admin, f"frozen/{record.pk}/")


def test_a_judge_is_never_set_beside_a_ranking_that_it_shaped(study, judge, admin):
    def seen():
        client = signed_in(admin)
        beside = client.get(reverse("judge_trust", args=["demo", judge.pk])).context["team_ranking"]
        return beside, client.get(reverse("win_rates", args=["demo"])).context["rows"]

    ranking, win_rates = seen()
    assert ranking
    assert win_rates
    set_head_start(study, judge.pk, by=admin)
    assert seen()[0] == []
    run_jobs()
    assert seen() == (ranking, win_rates)


@pytest.mark.parametrize(
    ("weight", "words"),
    [
        (Estimate(60, 20, 100, clear=True), "clearly help"),
        (Estimate(10, -30, 50, clear=False), "not clear that it adds"),
        (Estimate(-60, -100, -20, clear=True), "choose against"),
    ],
)
def test_the_words_follow_the_weight_that_people_gave_it(weight, words):
    assert words in write_head_start("Solomon", HeadStart(weight, votes=0, agreed=0))
