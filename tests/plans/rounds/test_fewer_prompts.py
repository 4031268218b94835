"""Rounds where topics, pictures or the prompt editor leave people fewer prompts."""

import pytest

from accounts.models import Group
from accounts.people import change_group
from exchange.editor.retiring import set_retired
from exchange.editor.tagging import tag_prompts
from jobs.refusals import Refusal
from plans.models import Terms
from plans.rounds.jobs import revise_rounds
from plans.rounds.running import cancel_round
from plans.rounds.starting import start_round
from rankings.topics.placements import merge_topics
from scenes.making import Api, make_person, make_study, next_ballot, signed_in, vote_for
from studies.models import Reply
from tests.plans.rounds.company import FOR_NEW, NEW, OLD, next_models
from tests.voting.topics.scenes import give
from voting.ballots.casting import undo_vote
from voting.rounds import votes_owed
from voting.topics.stopping import resume_topic, stop_topic

ESTIMATE = "/studies/demo/challenge/estimate"


@pytest.fixture
def study(db):
    """Ten prompts on law, and none on horror."""
    study = make_study(prompts=10, models=[OLD, NEW])
    study.prompts.update(topic=study.topics.create(name="Law"))
    study.topics.create(name="Horror")
    Terms.objects.create(study=study, todays_model=study.contestants.get(name=OLD))
    return study


@pytest.fixture
def critic(study):
    person = make_person("critic", group=Group.objects.create(name="Film"))
    give(study, person.group, "Horror")
    return person


def challenge(study):
    return start_round(study.contestants.get(name=NEW), by=None)


def test_a_waiting_pair_goes_when_its_prompt_is_retired(study, member):
    challenge(study)
    waiting = next_ballot(member, study)
    set_retired(study, [waiting.prompt_id], True, by=None)
    assert next_ballot(member, study).prompt != waiting.prompt


def test_votes_on_retired_prompts_do_not_count_against_those_that_are_left(study, member):
    first = challenge(study)
    vote_for(member, study, FOR_NEW, times=5)
    cancel_round(first, by=None)
    set_retired(study, list(study.votes.values_list("prompt", flat=True)), True, by=None)
    challenge(study)
    assert votes_owed(study) == {member.pk: 5}


@pytest.mark.parametrize("way_back", ["resume", "undo"])
def test_votes_are_owed_again_when_a_stopped_topic_returns(study, member, way_back):
    challenge(study)
    vote_for(member, study, FOR_NEW, times=2)
    ballot = next_ballot(member, study)
    _, topic = stop_topic(ballot)
    assert next_ballot(member, study) is None
    assert votes_owed(study) == {}
    if way_back == "undo":
        undo_vote(ballot)
    else:
        resume_topic(ballot.voter, topic.pk)
    assert votes_owed(study) == {member.pk: 3}
    assert next_models(member, study) == {OLD, NEW}


WIDENINGS = {
    "another topic": lambda study, critic: give(study, critic.group, "Law"),
    "another group": lambda study, critic: change_group(critic, None, by=None),
    "new tags": lambda study, critic: tag_prompts(study, [each.pk for each in study.prompts.all()], "Horror"),
    "a merge": lambda study, critic: merge_topics(study.topics.first(), into=study.topics.last()),
}


@pytest.mark.parametrize("change", WIDENINGS)
def test_a_change_that_brings_prompts_asks_for_votes(study, member, critic, change):
    challenge(study)
    assert votes_owed(study) == {member.pk: 5}
    WIDENINGS[change](study, critic)
    revise_rounds()
    assert votes_owed(study) == {member.pk: 5, critic.pk: 5}


def test_nobody_is_waited_for_whose_prompts_have_been_taken_away(study, member, critic):
    give(study, critic.group)
    challenge(study)
    give(study, critic.group, "Horror")
    revise_rounds()
    assert votes_owed(study) == {member.pk: 5}


def test_identical_answers_are_never_waited_for(study, member):
    Reply.objects.filter(answer__prompt__in=study.prompts.order_by("pk")[:8]).update(text="Same", length=4)
    challenge(study)
    assert votes_owed(study) == {member.pk: 2}


def test_the_preview_goes_by_groups_topics_and_never_by_stopped_ones(study, admin, member, critic):
    stop_topic(next_ballot(member, study))
    assert Api(admin).get(ESTIMATE, model=NEW).json()["people_asked"] == 2
    assert "Film: no prompts" in signed_in(admin).get("/studies/demo/setup/challenge/").text


def test_no_round_starts_that_would_ask_nobody(study, critic):
    with pytest.raises(Refusal, match="topics"):
        challenge(study)


def test_the_obstacle_names_pictures_where_they_are_the_cause(study, admin):
    study.prompts.update(has_pictures=True)
    study.contestants.get(name=NEW).answers.update(usable_turns=0)
    assert "does not accept pictures" in Api(admin).get(ESTIMATE, model=NEW).json()["obstacle"]
