import pytest

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import Bundle, VoteRow, Winner
from jobs.models import Job
from rankings import refresh
from rankings.loading import load_votes
from rankings.models import Snapshot
from rankings.stats.pooling import fit_pooled
from rankings.stats.results import people_results
from scenes.making import MODELS, Api, make_study, next_ballot, run_jobs, signed_in, vote_for
from studies.models import Study
from tests.voting.ballots.scenes import refit
from voting.ballots.casting import cast_vote, undo_vote


def ranking(person, whose="me"):
    return Api(person).get(f"/studies/demo/rankings/{whose}").json()


def test_before_the_first_snapshot_there_are_no_votes(member, study):
    assert (ranking(member)["votes"], ranking(member, "team")["ranking"]) == (0, [])


def test_people_with_opposite_tastes_get_opposite_rankings(member, colleague):
    study = make_study(prompts=10)
    vote_for(member, study, MODELS, times=20)
    vote_for(colleague, study, MODELS[::-1], times=20)
    run_jobs()

    for person, order in [(member, MODELS), (colleague, MODELS[::-1])]:
        result = ranking(person)
        assert result["votes"] == 20
        assert tuple(entry["model"] for entry in result["ranking"]) == order
        assert all(entry["low"] < entry["rating"] < entry["high"] for entry in result["ranking"])
        assert [max(result[name], key=result[name].get) for name in ("elo", "bradley_terry")] == [order[0]] * 2
    assert ranking(member, "team")["votes"] == 40


def test_a_burst_of_votes_queues_one_job(member, study, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        vote_for(member, study, MODELS, times=5)
    assert list(Job.objects.values_list("kind", flat=True)) == ["rankings.refresh"]


def test_an_undo_followed_by_another_vote_is_noticed_though_the_count_is_the_same(member, study):
    ballot = next_ballot(member, study)
    cast_vote(ballot, "left")
    run_jobs()
    undo_vote(ballot)
    cast_vote(next_ballot(member, study), "right")
    run_jobs()
    assert ranking(member)["elo"][ballot.right.contestant.name] == 1016


def test_a_big_studys_refit_stops_early_and_the_analysis_finishes_it(member, study, monkeypatch):
    monkeypatch.setattr(refresh, "VOTES_PASSED_OVER", 1)
    monkeypatch.setattr(refresh, "LEAST_PASSES", 1)
    vote_for(member, study, MODELS, times=1)
    run_jobs()
    vote_for(member, study, MODELS, times=9)
    refit(study)
    hurried = ranking(member)
    run_jobs()
    finished = ranking(member)
    (exact,) = people_results(fit_pooled(load_votes(study).table)).values()
    assert hurried["votes"] == 10
    assert abs(hurried["ranking"][0]["rating"] - exact.ranking[0].rating) > 5
    assert finished["ranking"][0]["rating"] == pytest.approx(exact.ranking[0].rating, abs=0.1)


def test_old_snapshots_are_pruned(member, study):
    for _ in range(5):
        vote_for(member, study, MODELS, times=1)
        run_jobs()
    assert Snapshot.objects.count() == 1
    assert Snapshot.objects.filter(revision=Study.objects.get().revision).exists()


@pytest.mark.parametrize(
    "games",
    [[], ["ab+"], ["ab=", "ab=", "bc="], ["ab+", "ab+", "ac+"], ["ab+", "cd+", "dc+"]],
    ids=["no votes", "one vote", "all ties", "undefeated", "groups that never met"],
)
def test_thin_evidence_still_gives_pages(manager, games):
    study = make_study(models="abcd")
    outcomes = {"+": Winner.MODEL_A, "=": Winner.TIE}
    votes = [VoteRow(a, b, outcomes[sign], str(n), "", voter="v") for n, (a, b, sign) in enumerate(games)]
    store_bundle(study, Bundle(votes=votes), name="votes")
    run_jobs()

    team = ranking(manager, "team")
    assert {entry["model"] for entry in team["ranking"]} == set(team["elo"]) == set("".join(games)) - set("+=")
    pages = ["team/", "people/", "me/", *(f"people/{voter.pk}/" for voter in study.voters.all())]
    assert {signed_in(manager).get(f"/studies/demo/{page}").status_code for page in pages} == {200}
    assert ("never met" in signed_in(manager).get("/studies/demo/team/").text) == ("cd+" in games)
