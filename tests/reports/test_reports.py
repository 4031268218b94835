import random
import re

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import Bundle, PromptRow, VoteRow, Winner
from jobs.leases import beat
from rankings.boards import Results
from rankings.models import Analysis
from rankings.stats.verdict import chance
from reports.person.report import person_report
from scenes.making import MODELS, Api, make_study, run_jobs, signed_in, vote_for
from studies.contestants import add_contestant, set_retired
from studies.models import Study
from tests.rankings.scenes import add_votes, sheets
from voting.visibility import Viewer
from voting.voters import voter_for


def page(person, path):
    return " ".join(re.sub("<[^>]+>", "", signed_in(person).get(f"/studies/demo/{path}").text).split())


def add_specialists(study, numbers, *, topics_matter=True):
    """Each votes on one topic. Mostly the first model wins at law and the second at code, or the first at both."""
    rows = []
    for person in numbers:
        topic = ("Law", "Code")[person % 2]
        for vote in range(20):
            first_wins = ((vote + person // 2) % 10 > 0) != (topic == "Code" and topics_matter)
            winner, (a, b) = Winner.MODEL_A if first_wins == vote % 2 else Winner.MODEL_B, MODELS[:2]
            prompt = PromptRow(turns=(f"{topic} question {vote}",), topic=topic)
            sides = (a, b) if vote % 2 else (b, a)
            rows.append(VoteRow(*sides, winner, f"{person}-{vote}", "", voter=f"Voter {person}", prompt=prompt))
    store_bundle(study, Bundle(votes=rows), name="votes")
    run_jobs()


def test_a_chance_is_never_shown_as_certain():
    assert [chance(each) for each in (0, 0.004, 0.5, 0.996, 1)] == ["under 1%"] * 2 + ["50%"] + ["over 99%"] * 2


def test_a_person_and_their_manager_read_the_same_report(member, colleague, manager):
    study = make_study(prompts=10)
    vote_for(member, study, MODELS, times=28)
    vote_for(colleague, study, MODELS[::-1], times=28)
    run_jobs()
    own, managers = page(member, "me/"), page(manager, f"people/{member.voters.get().pk}/")
    for text, whose in [(own, "your"), (managers, "their")]:
        assert re.search(rf"{MODELS[0]} is (probably|almost certainly) {whose} best model: .*after 28 votes", text)
        assert all(words in text for words in ("really differs", "Noise alone", "times in 100"))
        assert "How the votes added up" not in text
    assert "at the same length" in page(member, "me/?view=style")
    classic = page(member, "me/?view=classic")
    assert all(words in classic for words in ("From your votes alone", "How the votes added up"))

    report = Api(manager).get("/studies/demo/reports/Member@example.org").json()
    assert report["summary"] in managers
    assert (report["recommended"], report["differs"], report["votes_needed"]) == (MODELS[0], True, 0)
    assert (report["ranking"][0]["rank_low"], len(report["style_controlled"]), report["team"]["votes"]) == (1, 3, 56)


def test_a_few_votes_give_no_recommendation_and_no_taste(member, study):
    vote_for(member, study, MODELS, times=2)
    run_jobs()
    shown = page(member, "me/")
    assert re.search(r"for now\. .* That is too early to tell\.", shown)
    assert "should settle it" not in shown
    report = Api(member).get("/studies/demo/reports/member@example.org").json()
    assert (report["recommended"], report["taste"], report["differs"]) == (None, [], False)


def test_a_taste_for_short_answers_and_a_lean_to_one_side_are_put_in_words(manager):
    study, chances, rows = make_study(prompts=0), random.Random(0), []
    for number in range(60):
        a, b = ("word " * chances.randint(5, 200) for _ in "ab")
        given = {"prompt": PromptRow(turns=(f"Question {number}",)), "answer_a": (a,), "answer_b": (b,)}
        models = chances.sample(MODELS, 2)
        for voter, left_wins in [("brief", len(a) < len(b)), ("lefty", True)]:
            winner = Winner.MODEL_A if left_wins else Winner.MODEL_B
            rows.append(VoteRow(*models, winner, f"{voter}{number}", "", voter=voter, **given))
    store_bundle(study, Bundle(votes=rows), name="votes")
    run_jobs()
    brief, lefty = (page(manager, f"people/{voter.pk}/") for voter in study.voters.order_by("name"))
    assert ("Prefers shorter answers" in brief, "shown first" in brief) == (True, False)
    assert ("Prefers shorter answers" in lefty, "shown first" in lefty) == (False, True)


def test_retired_and_unrated_models_are_marked(member, study):
    vote_for(member, study, MODELS, times=12)
    set_retired(study.contestants.get(name=MODELS[0]), True)
    add_contestant(study, "Latecomer")
    run_jobs()
    for text in (page(member, "me/"), page(member, "team/")):
        assert f"{MODELS[0]} Retired" in text
        assert f"Of the models still in use, {MODELS[1]} leads" in text
        assert "Not rated, for lack of votes: Latecomer" in text


@pytest.mark.parametrize("topics_matter", [True, False])
def test_a_newcomer_gets_a_prediction_only_where_predictions_work(member, topics_matter):
    study = make_study(prompts=0, models=())
    voter_for(member, study)
    for number in range(5):
        study.prompts.create(turns=[f"Code question {number} of mine"], author=member, is_private=True)
    add_specialists(study, range(14), topics_matter=topics_matter)
    text, reply = page(member, "me/"), Api(member).get("/studies/demo/rankings/me").json()
    assert (reply["votes"], reply["ranking"], "Start voting" in text) == (0, [], True)
    assert (f"Try {MODELS[1]} first. This is a prediction from 5 tasks" in text) == topics_matter
    assert [entry["model"] for entry in reply["predicted_ranking"]] == [MODELS[1], MODELS[0]] * topics_matter


def test_queries_do_not_grow_with_people_or_votes(manager):
    study, client, counts = make_study(prompts=0, models=()), signed_in(manager), []
    for people in (range(2), range(2, 12)):
        add_specialists(study, people)
        paths = ["team/", "people/", f"people/{study.voters.first().pk}/", f"team/?topic={study.topics.first().pk}"]
        with CaptureQueriesContext(connection) as queries:
            assert {client.get(f"/studies/demo/{path}").status_code for path in paths} == {200}
        counts.append(len(queries))
    assert counts[1] <= counts[0]
    assert re.search(f"Code {MODELS[1]} .* Law {MODELS[0]} ", page(manager, "team/"))


def test_an_open_page_redraws_once_its_own_moment_is_covered_and_then_stops_asking(member, study):
    vote_for(member, study, MODELS, times=1)
    beat(["rankings"])
    client, revision = signed_in(member), Study.objects.get().revision
    assert f"revision={revision}&amp;waiting_for=ranking" in client.get("/studies/demo/me/").text

    def ask():
        return client.get(f"/studies/demo/me/?revision={revision}&waiting_for=ranking", headers={"HX-Request": "true"})

    assert ask().status_code == 204
    run_jobs()
    vote_for(member, study, MODELS, times=1)
    assert ("after 1 vote." in ask().text, "hx-get" in ask().text) == (True, False)
    assert "revision=" not in ask().text


def test_a_persons_report_renders_whole_without_a_request(member, study):
    vote_for(member, study, MODELS, times=6)
    run_jobs()
    context = person_report(Results(study), member.voters.get(), Viewer(study, member))
    html = render_to_string("reports/person/report.html", context)
    assert all(part in html for part in ('id="ranking"', 'id="style-controlled"', "From everyone’s votes"))
    assert "href" not in html


def test_the_running_score_gives_away_no_single_blind_ballot(member, manager, study):
    vote_for(member, study, MODELS, times=11)
    run_jobs()

    def steps(reader, path="?view=classic"):
        html = signed_in(reader).get(f"/studies/demo/people/{member.voters.get().pk}/{path}").text
        points = re.search(r'<polyline [^>]*points="([^"]*)"', html)[1].split()
        return [round(float(point.split(",")[0]) * 11 / 100) for point in points]

    assert steps(member) == steps(member, "share/report.html") == [0, 5, 11]
    assert steps(manager) == list(range(12))
    Study.objects.update(closed_at=timezone.now())
    assert steps(member) == list(range(12))


def test_models_that_never_met_get_no_chance_of_being_best(member, manager):
    study = make_study(models=("One", "Two", "Three", "Four"))
    for pair in (("One", "Two"), ("Three", "Four")):
        add_votes(study, member, pair, count=4)
    run_jobs()
    for reader, path in [(member, "me/"), (member, "team/"), (manager, "people/")]:
        text = page(reader, path).partition("How is this computed?")[0]
        assert ("Unknown" in text, "%" in text) == (True, False)
    assert {row[4] for row in sheets(member, "team/share/report.xlsx")["Ranking"][1:]} == {""}


def test_a_page_and_a_download_say_when_some_parts_lag_the_ranking(member, study):
    vote_for(member, study, MODELS, times=2)
    run_jobs()
    beat(["rankings"])
    marks = {"me/": "Parts of this page are still updating", "team/share/report.html": "were still being added"}
    assert not any(mark in page(member, path) for path, mark in marks.items())
    Analysis.objects.update(revision=1)
    assert all(mark in page(member, path) for path, mark in marks.items())


def test_a_manager_who_takes_no_part_is_not_asked_to_vote(manager):
    study = make_study(everyone=False)
    run_jobs()
    paths = ("team/", "team/decision/", "me/")
    assert not any("Start voting" in page(manager, path) for path in paths)
    study.people.add(manager)
    assert all("Start voting" in page(manager, path) for path in paths)


def test_the_report_route_does_not_tell_a_member_which_addresses_exist(member, manager, study):
    paths = [f"/studies/demo/reports/{name}@example.org" for name in ("manager", "nobody")]
    assert [Api(member).get(path).status_code for path in paths] == [403, 403]
    assert [Api(manager).get(path).status_code for path in paths] == [200, 404]
