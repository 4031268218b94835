"""What a round asks of each person."""

import pytest
from django.core import mail

from plans.rounds.running import cancel_round
from plans.rounds.starting import start_round
from scenes.making import MODELS, Api, make_person, next_ballot, run_jobs, signed_in, vote_for
from studies.contestants import set_retired
from tests.plans.rounds.company import (
    FOR_NEW,
    NEW,
    OLD,
    models_on,
    next_models,
    open_round,
    settle,
    upload_challenger,
    voted_study,
)
from voting.ballots.casting import cast_vote, undo_vote
from voting.rounds import votes_owed


@pytest.fixture
def study(member, colleague):
    return voted_study(member, target_votes=12)


def test_someone_at_their_goal_is_asked_on_the_card_the_page_and_by_one_mail(member, study, settings):
    settings.MAIL_ENABLED = True
    browser = signed_in(member)
    settle(open_round(study))
    assert [letter.to for letter in mail.outbox if "A new model to try" in letter.subject].count([member.email]) == 1
    pages = [browser.get("/").text, browser.get("/studies/demo/vote/").text, mail.outbox[0].body]
    assert "5 votes from you" in pages[0]
    assert "Pair 1 of 5" in pages[1]
    assert not any(NEW in page or OLD in page for page in pages)


def test_five_votes_pit_the_challenger_against_the_present_model_and_end_in_thanks(member, study):
    open_round(study)
    browser = signed_in(member)
    ballots = []
    for _ in range(5):
        ballots.append(next_ballot(member, study))
        fields = {"choice": "left", "may_pause": "1"}
        page = browser.post(f"/ballots/{ballots[-1].pk}/vote/", fields, headers={"HX-Request": "true"}).text
        assert ("That is all for the new model" in page) == (len(ballots) == 5)
    assert all(models_on(ballot) == {NEW, OLD} for ballot in ballots)
    assert len({ballot.prompt_id for ballot in ballots}) == 5
    assert member.pk not in votes_owed(study)
    assert "A new model" not in browser.get("/").text
    assert "data-ballot" in browser.get("/studies/demo/vote/next/", follow=True).text


def test_the_challenger_comes_on_either_side(member, colleague, study):
    open_round(study)
    for person in (member, colleague):
        vote_for(person, study, FOR_NEW, times=5)
    assert {vote.left.name for vote in study.votes.order_by("-pk")[:10]} == {NEW, OLD}


def test_a_waiting_ballot_gives_way_to_the_round_and_comes_back_after_it(member, study):
    script = Api(member)
    waiting = script.post("/studies/demo/ballots").json()["id"]
    open_round(study)
    assert script.post("/studies/demo/ballots").json()["id"] == str(next_ballot(member, study).pk) != waiting
    vote_for(member, study, FOR_NEW, times=5)
    assert script.post("/studies/demo/ballots").json()["id"] == waiting


def test_a_skip_does_not_count_and_an_undone_vote_is_owed_again(member, study):
    open_round(study)
    cast_vote(next_ballot(member, study), "skip")
    ballot = next_ballot(member, study)
    cast_vote(ballot, "left")
    assert votes_owed(study)[member.pk] == 4
    undo_vote(ballot)
    assert votes_owed(study)[member.pk] == 5
    assert next_ballot(member, study).left_id == ballot.left_id


def test_someone_who_runs_out_of_pairs_owes_no_more(member, study):
    open_round(study, prompts=5)
    cast_vote(next_ballot(member, study), "skip")
    vote_for(member, study, FOR_NEW, times=4)
    assert next_models(member, study) != {NEW, OLD}
    assert member.pk not in votes_owed(study)


def test_a_second_round_asks_only_for_pairs_that_are_new(member, colleague, study):
    first = open_round(study)
    vote_for(member, study, FOR_NEW, times=5)
    cancel_round(first, by=None)
    start_round(first.challenger, by=None)
    assert votes_owed(study) == {member.pk: 3, colleague.pk: 5}


def test_a_present_model_that_is_retired_is_still_the_one_to_beat(member, study):
    open_round(study)
    for name in MODELS:
        set_retired(study.contestants.get(name=name), True)
    ballot = next_ballot(member, study)
    assert models_on(ballot) == {NEW, OLD}
    assert next_ballot(member, study) == ballot


def test_only_people_with_another_model_that_has_answers_are_asked(member, colleague, admin, study, monkeypatch):
    challenger = upload_challenger(study)
    silent = study.contestants.create(name="Silent", key="silent", position=9)
    present = {member.pk: study.contestants.get(name=MODELS[1]), colleague.pk: challenger, admin.pk: silent}
    monkeypatch.setattr("plans.rounds.starting.present_models", lambda study: present)
    page = signed_in(admin).post("/studies/demo/setup/challenge/", {"model": challenger.pk}, follow=True)
    assert "0 of 1 finished" in page.text
    assert votes_owed(study) == {member.pk: 5}
    assert next_models(member, study) == {NEW, MODELS[1]}


def test_someone_who_joins_later_is_asked_and_someone_who_leaves_is_not_waited_for(member, colleague, study):
    round_ = open_round(study)
    newcomer = make_person("newcomer")
    run_jobs()
    assert next_models(newcomer, study) == {NEW, OLD}
    for person in (member, newcomer):
        vote_for(person, study, FOR_NEW, times=5)
    assert settle(round_).state == "voting"
    colleague.is_active = False
    colleague.save()
    assert settle(round_).state == "ended"
    assert not study.voters.filter(is_in_round=True).exists()
