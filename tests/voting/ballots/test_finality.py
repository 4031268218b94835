from functools import partial

import pytest
from django.utils import timezone

from jobs.queueing import latest_job
from jobs.running import run_job
from rankings.jobs import REFRESH
from scenes.making import Api, add_answers, make_person, next_ballot, run_jobs, signed_in
from tests.racing import race
from tests.voting.battling import answered
from voting.ballots.casting import cast_vote, undo_vote
from voting.ballots.finality import make_last_vote_final
from voting.models import Ballot, Vote

RESULTS = [
    "/studies/demo/me/",
    "/studies/demo/me/result/",
    "/studies/demo/team/",
    "/studies/demo/team/decision/",
    "/studies/demo/export/rankings.csv",
    "/api/v1/studies/demo/rankings/me",
    "/api/v1/studies/demo/rankings/team",
    "/api/v1/studies/demo/reports/member@example.org",
    "/api/v1/studies/demo/exports/rankings",
]


def fetch(person, path):
    client = Api(person).client if path.startswith("/api/") else signed_in(person)
    reply = client.get(path)
    assert reply.status_code == 200
    return reply


def vote(person, study, choice="left"):
    ballot = next_ballot(person, study)
    cast_vote(ballot, choice)
    return ballot


def undo(person, ballot):
    return Api(person).post(f"/ballots/{ballot.pk}/undo")


@pytest.mark.parametrize("path", RESULTS)
def test_a_vote_is_final_once_its_voter_has_been_shown_results(member, study, path):
    ballot = vote(member, study)
    run_jobs()
    assert "/undo/" in fetch(member, "/studies/demo/vote/").text

    fetch(member, path)

    assert "/undo/" not in fetch(member, "/studies/demo/vote/").text
    refusal = undo(member, ballot)
    assert (refusal.status_code, "you open the results" in refusal.json()["detail"]) == (409, True)
    assert Vote.objects.ranked().count() == 1


def test_an_admins_export_of_votes_names_models_and_so_makes_their_own_final(admin, study):
    ballot = vote(admin, study)
    fetch(admin, "/api/v1/studies/demo/exports/votes")
    assert undo(admin, ballot).status_code == 409


def test_a_later_vote_a_skip_and_a_colleagues_vote_can_still_be_undone(member, colleague, study):
    vote(member, study)
    theirs = vote(colleague, study)
    fetch(member, RESULTS[0])
    assert undo(colleague, theirs).status_code == 204
    assert undo(member, vote(member, study)).status_code == 204

    skipped = vote(member, study, "skip")
    fetch(member, RESULTS[0])
    assert undo(member, skipped).status_code == 204


def test_results_that_are_hidden_or_name_no_model_leave_the_vote_open(member, study):
    study.hide_results = True
    study.save(update_fields=["hide_results"])
    ballot = vote(member, study)
    assert signed_in(member).get(RESULTS[0]).status_code == 403
    fetch(member, "/api/v1/studies/demo/exports/votes")
    assert undo(member, ballot).status_code == 204


def nothing_more(person, study):
    pass


def skip(person, study):
    vote(person, study, "skip")


def vote_and_undo_again(person, study):
    undo_vote(vote(person, study, "right"))


def store_a_newer_ranking(person, study):
    """The analysis, which names models too, follows later."""
    run_job(latest_job(REFRESH, study.pk).pk)


@pytest.mark.parametrize("meanwhile", [nothing_more, skip, vote_and_undo_again, store_a_newer_ranking])
def test_a_pair_is_over_for_someone_who_opens_results_that_may_hold_their_undone_vote(
    member, study, meanwhile, django_capture_on_commit_callbacks
):
    ballot = vote(member, study)
    run_jobs()
    with django_capture_on_commit_callbacks(execute=True):
        undo_vote(ballot)
    meanwhile(member, study)

    fetch(member, RESULTS[0])
    fetch(member, RESULTS[0])

    assert undo(member, Vote.objects.latest("pk").ballot).status_code == 409
    following = next_ballot(member, study)
    assert {following.left, following.right} != {ballot.left, ballot.right}
    assert not Vote.objects.ranked().exists()


def test_a_vote_on_an_own_task_in_between_does_not_keep_that_pair_open(api, member, live_study):
    add_answers(live_study, [99], ["Tarn", "Heron"])
    ballot = vote(member, live_study)
    run_jobs()
    undo_vote(ballot)
    api.post(f"{answered(api)}/vote", choice="left")
    fetch(member, RESULTS[0])
    assert not Ballot.objects.filter(state=Ballot.State.OPEN).exists()


def test_a_pair_stays_open_if_no_ranking_has_been_stored_since_its_undone_vote(member, study):
    ballot = vote(member, study)
    undo_vote(ballot)
    fetch(member, RESULTS[0])
    assert next_ballot(member, study).left == ballot.left


@pytest.mark.django_db(transaction=True)
def test_an_undo_in_one_tab_while_results_open_in_another_gives_no_second_vote(study):
    for at in (2, 3, 4):
        person = make_person(f"hasty-{at}")
        ballot = vote(person, study)
        open_results = partial(make_last_vote_final, person, study, ranked_at=timezone.now())
        assert race(open_results, partial(undo, person, ballot), at=at)
        assert not Ballot.objects.filter(voter__person=person, state=Ballot.State.OPEN).exists()
