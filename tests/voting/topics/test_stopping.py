import pytest

from accounts.leavers import anonymise
from accounts.models import AuditEvent
from rankings.models import Placement
from rankings.topics.placements import merge_topics
from scenes.making import MODELS, Api, add_answers, next_ballot, signed_in
from tests.voting.ballots.scenes import topic_of
from tests.voting.topics.scenes import ballot_on, give, topics_left
from voting.ballots.casting import cast_vote, undo_vote
from voting.models import StoppedTopic, Vote
from voting.topic_limits import prompts_for
from voting.topics.stopping import stop_topic
from voting.voters import voter_for

HTMX = {"HX-Request": "true"}


def say_not_my_field(browser, ballot, **fields):
    return browser.post(f"/ballots/{ballot.pk}/vote/", {"choice": "not_my_field", **fields}, headers=HTMX).text


def test_it_skips_the_pair_names_the_topic_and_stops_it_for_that_voter_alone(study, member, colleague):
    ballot = ballot_on("Horror", member, study)
    for _ in range(2):
        page = say_not_my_field(signed_in(member), ballot, comment="I am a lawyer")
    assert "no more prompts on “Horror”" in page
    assert Vote.objects.filter(ballot=ballot).values_list("choice", "comment").get() == ("skip", "I am a lawyer")
    add_answers(study, [1], MODELS[:2])  # It has no topic.
    assert prompts_for(voter_for(member, study), study.prompts.all()).count() == 4
    assert set(topics_left(member, study)) - {"Law"} == {"Question"}
    assert topics_left(colleague, study).count("Horror") == 3
    assert not AuditEvent.objects.filter(actor=member).exists()


def test_undo_resumes_the_topic_and_brings_the_pair_back(study, member):
    browser = signed_in(member)
    ballot = next_ballot(member, study)
    assert "Undo “Not my field”" in say_not_my_field(browser, ballot)
    assert "Undo “Not my field”" in browser.get("/studies/demo/vote/").text
    browser.post(f"/ballots/{ballot.pk}/undo/")
    assert not StoppedTopic.objects.exists()
    assert next_ballot(member, study).prompt == ballot.prompt
    assert "withdrawn" in say_not_my_field(browser, ballot)
    assert not StoppedTopic.objects.exists()


def test_someone_who_runs_out_is_offered_their_stopped_topics(study, member, colleague):
    browser = signed_in(member)
    say_not_my_field(browser, next_ballot(member, study))
    last = next_ballot(member, study)
    resume = f"/studies/demo/vote/topics/{last.topic.id}/resume/"
    assert resume in say_not_my_field(browser, last)
    assert resume in browser.get("/studies/demo/vote/topics/").text
    assert resume not in signed_in(colleague).get("/studies/demo/vote/topics/").text
    signed_in(colleague).post(resume)
    assert next_ballot(member, study) is None
    browser.post(resume)
    assert topics_left(member, study) == [topic_of(last)] * 2


def test_stopping_every_topic_of_ones_group_leaves_nothing(study, legal, lawyer):
    give(study, legal, "Law")
    stop_topic(next_ballot(lawyer, study))
    assert next_ballot(lawyer, study) is None


def test_it_never_replaces_a_vote(study, member):
    ballot = next_ballot(member, study)
    cast_vote(ballot, "left")
    assert "your first choice stands" in say_not_my_field(signed_in(member), ballot)
    assert not StoppedTopic.objects.exists()


def test_a_pair_that_was_undone_stays_open_so_that_results_still_make_it_final(study, member):
    study.prompts.update(topic=study.topics.first())
    undone = next_ballot(member, study)
    cast_vote(undone, "left")
    other = next_ballot(member, study)
    undo_vote(undone)
    stop_topic(other)
    assert next_ballot(member, study) is None
    assert undone.voter.ballots.filter(prompt=undone.prompt, state="open").exists()


@pytest.mark.parametrize(("found", "offered"), [(None, None), ("Topic 2", None), ("Cooking", "Cooking")])
def test_it_is_offered_where_palate_found_a_topic_with_a_name(study, member, found, offered):
    study.prompts.update(topic=None)
    topic = found and study.topics.create(name=found, discovered=True)
    Placement.objects.bulk_create(Placement(prompt=prompt, topic=topic) for prompt in study.prompts.all())
    api = Api(member)
    dealt, waiting = (api.post("/studies/demo/ballots").json() for _ in range(2))
    assert dealt["topic"] == waiting["topic"] == offered
    assert ("Not my field" in signed_in(member).get("/studies/demo/vote/").text) == bool(offered)
    assert api.post(f"/ballots/{dealt['id']}/not-my-field").status_code == (200 if offered else 409)
    assert Vote.objects.count() == bool(offered)


def test_a_script_stops_lists_and_resumes(study, member):
    api = Api(member)
    ballot = api.post("/studies/demo/ballots").json()
    stopped = api.post(f"/ballots/{ballot['id']}/not-my-field").json()
    assert stopped["name"] == ballot["topic"]
    assert api.get("/studies/demo/stopped-topics").json() == [stopped]
    assert api.post(f"/studies/demo/stopped-topics/{stopped['id']}/resume").status_code == 204
    assert api.get("/studies/demo/stopped-topics").json() == []


def test_stops_follow_a_merge_and_go_with_a_persons_name(study, member, colleague):
    for person in (member, member, colleague):
        stop_topic(next_ballot(person, study))
    horror, law = study.topics.all()
    merge_topics(horror, into=law)
    assert sorted(law.stops.values_list("voter__person", flat=True)) == [member.pk, colleague.pk]
    anonymise(member, by=None)
    assert StoppedTopic.objects.get().voter.person == colleague
