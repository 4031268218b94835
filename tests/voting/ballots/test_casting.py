from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from scenes.making import Api, make_study, next_ballot, signed_in
from studies.lifecycle import close_study, reopen_study
from studies.models import Study
from voting.ballots.casting import Conflict, cast_vote, undo_vote
from voting.models import Ballot, Vote


def test_repeating_a_vote_counts_once_and_another_choice_is_refused(member, study):
    api = Api(member)
    path = f"/ballots/{api.post('/studies/demo/ballots').json()['id']}/vote"
    assert [api.post(path, choice=choice).status_code for choice in ("left", "left", "right")] == [200, 200, 409]
    assert list(Vote.objects.values_list("choice", flat=True)) == ["left"]


@pytest.mark.django_db(transaction=True)
def test_simultaneous_requests_deal_one_ballot_and_store_one_vote(member, study):
    def at_once(method, path, **body):
        def call(api):
            try:
                return getattr(api, method)(path, **body)
            finally:
                connection.close()

        with ThreadPoolExecutor(6) as pool:
            return list(pool.map(call, [Api(member) for _ in range(6)]))

    (ballot_id,) = {reply.json()["id"] for reply in at_once("post", "/studies/demo/ballots")}
    assert {reply.status_code for reply in at_once("post", f"/ballots/{ballot_id}/vote", choice="tie")} == {200}
    assert (Ballot.objects.count(), Vote.objects.count()) == (1, 1)


@pytest.mark.parametrize(
    "body", [{"choice": "middle"}, {}, {"choice": "tie", "comment": "x" * 2001}, {"choice": "tie", "comment": "\0"}]
)
def test_a_malformed_vote_is_refused(member, study, body):
    assert Api(member).post(f"/ballots/{next_ballot(member, study).pk}/vote", **body).status_code == 422
    assert not Vote.objects.exists()


def test_nobody_else_can_read_or_vote_on_a_ballot(member, admin, study):
    path = f"/ballots/{next_ballot(member, study).pk}"
    assert Api(admin).get(path).status_code == Api(admin).post(f"{path}/vote", choice="left").status_code == 404


def test_a_missing_or_wrong_token_gets_401_even_with_a_session(member, study):
    client = signed_in(member)
    assert client.post("/api/v1/studies/demo/ballots").status_code == 401
    assert client.post("/api/v1/studies/demo/ballots", headers={"Authorization": "Bearer no"}).status_code == 401


def test_the_page_stores_reasons_and_a_comment_without_javascript(member, study):
    ballot = next_ballot(member, study)
    form = {"choice": "right", "reasons": ["concise", "tone"], "comment": "Warmer"}
    assert signed_in(member).post(f"/ballots/{ballot.pk}/vote/", form).url == "/studies/demo/vote/"
    vote = Vote.objects.get()
    assert (vote.reasons, vote.comment, vote.right) == (["concise", "tone"], "Warmer", ballot.right.contestant)


def test_a_skip_is_recorded_but_not_ranked(member, study):
    cast_vote(next_ballot(member, study), "skip")
    assert (Vote.objects.count(), Vote.objects.ranked().count()) == (1, 0)


def test_undo_retracts_the_vote_and_deals_the_pair_again_before_the_one_that_was_waiting(member, study):
    first = next_ballot(member, study)
    cast_vote(first, "left")
    waiting = next_ballot(member, study)
    revision = Study.objects.get().revision

    undo_vote(first)
    undo_vote(first)

    again = next_ballot(member, study)
    assert again.pk != first.pk
    assert (again.left, again.right) == (first.left, first.right)
    assert (Vote.objects.count(), Vote.objects.ranked().count(), study.revision) == (1, 0, revision + 1)
    with pytest.raises(Conflict, match="withdrawn"):
        cast_vote(first, "left")
    cast_vote(again, "right")
    assert next_ballot(member, study).pk == waiting.pk


def test_only_the_last_vote_can_be_undone(member, study):
    first = next_ballot(member, study)
    cast_vote(first, "left")
    cast_vote(next_ballot(member, study), "left")
    assert Api(member).post(f"/ballots/{first.pk}/undo").status_code == 409


def test_the_reveal_locks_the_vote(member):
    ballot = next_ballot(member, make_study(reveal="after_vote"))
    cast_vote(ballot, "left")
    with pytest.raises(Conflict, match="revealed"):
        undo_vote(ballot)


def test_closing_locks_votes_for_good(member, study):
    ballot = next_ballot(member, study)
    cast_vote(ballot, "left")
    waiting = next_ballot(member, study)
    api = Api(member)

    close_study(study, by=None)
    assert api.post(f"/ballots/{waiting.pk}/vote", choice="left").status_code == 409
    assert api.post("/studies/demo/ballots").status_code == 204
    reopen_study(study, by=None)
    assert api.post(f"/ballots/{ballot.pk}/undo").status_code == 409
