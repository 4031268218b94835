import pytest
from django.core import mail

from accounts.groups import delete_group
from accounts.models import AuditEvent, Group
from accounts.people import change_group
from plans.rounds.asking import open_voting
from rankings.models import Placement
from rankings.topics.placements import delete_unused_topics, merge_topics
from scenes.making import MODELS, Api, add_answers, next_ballot, run_jobs, signed_in
from tests.pages import collapse
from tests.voting.ballots.scenes import add_tasks, possible_ballots, refit, topic_of
from tests.voting.topics.scenes import ballot_on, give, topics_left
from voting.ballots.casting import cast_vote
from voting.models import PairPriorities
from voting.reading_time import reading_time
from voting.topic_limits import prompts_for
from voting.turnout.reminding import remind
from voting.voters import voter_for, voter_or_newcomer

PAGE = "/studies/demo/setup/topics/groups/"


def test_a_group_gets_its_topics_alone_and_everyone_else_gets_everything(study, legal, lawyer, member):
    add_answers(study, [1], MODELS[:2])  # It has no topic.
    give(study, legal, "Law")
    assert prompts_for(voter_for(lawyer, study), study.prompts.all()).count() == 3
    assert topics_left(lawyer, study) == ["Law"] * 3
    assert set(topics_left(member, study)) == {"Law", "Horror", "Question"}


def test_prompts_that_come_round_again_stay_within_the_topics(study, legal, lawyer):
    topics_left(lawyer, study)
    add_tasks(study, "Law", 3, words=300, models=MODELS[2:])
    add_tasks(study, "Horror", 3, words=20, models=MODELS[2:])
    give(study, legal, "Law")
    assert topics_left(lawyer, study) == ["Law"] * 6


def test_a_label_wins_over_where_palate_placed_a_prompt(study, legal, lawyer):
    add_answers(study, [1], MODELS[:2])
    law = study.topics.get(name="Law")
    Placement.objects.bulk_create(Placement(prompt=prompt, topic=law) for prompt in study.prompts.all())
    give(study, legal, "Law")
    assert prompts_for(voter_for(lawyer, study), study.prompts.all()).count() == 4
    assert topics_left(lawyer, study) == ["Law", "Law", "Law", "Question"]


WIDENINGS = {
    "another topic": lambda study, legal, lawyer: give(study, legal, "Law", "Horror"),
    "no topics": lambda study, legal, lawyer: give(study, legal),
    "another group": lambda study, legal, lawyer: change_group(lawyer, None, by=None),
    "a deleted group": lambda study, legal, lawyer: delete_group(legal, by=None),
    "new tags": lambda study, legal, lawyer: study.prompts.update(topic=study.topics.get(name="Law")),
    "a merge": lambda study, legal, lawyer: merge_topics(study.topics.last(), into=study.topics.first()),
}


@pytest.mark.parametrize("change", WIDENINGS)
def test_someone_who_ran_out_is_dealt_what_a_change_brings(study, legal, lawyer, change):
    give(study, legal, "Law")
    topics_left(lawyer, study)
    WIDENINGS[change](study, legal, lawyer)
    assert topics_left(lawyer, study) == ["Horror"] * 3


def test_a_waiting_ballot_is_held_back_until_its_topic_returns(study, legal, lawyer):
    waiting = ballot_on("Horror", lawyer, study)
    give(study, legal, "Law")
    assert "Horror" not in topics_left(lawyer, study)
    give(study, legal)
    assert next_ballot(lawyer, study).pk == waiting.pk


def test_old_shortlists_are_passed_over_and_new_ones_hold_only_their_topics(study, legal, lawyer, member):
    cast_vote(next_ballot(member, study), "left")
    refit(study)
    voter = voter_for(lawyer, study)
    give(study, legal, "Law")
    assert {topic for topic, _ in possible_ballots(lawyer, study, 5)} == {"Law"}
    cast_vote(next_ballot(lawyer, study), "left")
    refit(study)
    priorities = PairPriorities.objects.get(voter=voter).weights
    assert {prompt.topic.name for prompt in study.prompts.filter(pk__in=priorities["any_pair"])} == {"Law"}
    assert priorities["words"] > 800


def test_a_round_asks_and_deals_only_within_the_topics(study, legal, lawyer, member):
    give(study, legal, "Law")
    present, challenger = study.contestants.all()
    round_ = study.rounds.create(challenger=challenger)
    for person in (lawyer, member):
        round_.matchups.create(person=person, present=present)
    open_voting(round_)
    round_.save()
    assert dict(round_.matchups.values_list("person", "votes_asked")) == {lawyer.pk: 3, member.pk: 5}
    assert topics_left(lawyer, study) == ["Law"] * 3


def test_the_time_is_that_of_their_own_topics_before_they_open_the_study(study, legal, lawyer, member):
    give(study, legal, "Law")
    lawyers, anyones = (reading_time(study, voter_or_newcomer(person, study)).words for person in (lawyer, member))
    assert lawyers > 1.5 * anyones


def test_nobody_is_reminded_who_has_nothing_left(study, legal, lawyer, member, settings):
    settings.MAIL_ENABLED = True
    study.topics.create(name="Empty")
    give(study, legal, "Empty")
    remind(study)
    run_jobs(queues=["bulk"])
    assert [message.to for message in mail.outbox] == [[member.email]]
    assert "No pair is left in your group’s topics" in signed_in(lawyer).get("/studies/demo/vote/").text


def test_a_topic_that_a_group_has_is_kept_when_its_prompts_go(study, legal):
    give(study, legal, "Law")
    study.prompts.update(topic=None)
    delete_unused_topics(study.pk)
    assert [topic.name for topic in study.topics.all()] == ["Law"]


def test_the_page_saves_the_groups_that_it_showed_and_says_what_is_left(study, legal, lawyer, admin):
    unshown = Group.objects.create(name="Film")
    give(study, unshown, "Horror")
    law = study.topics.get(name="Law")
    page = signed_in(admin).post(PAGE, {"groups": legal.pk, f"topics-{legal.pk}": law.pk}, follow=True)
    assert "1 person · 3 of 6 prompts" in collapse(page.text)
    assert "too few for 20 votes" in page.text
    assert topic_of(next_ballot(lawyer, study)) == "Law"
    assert unshown.topics.count() == 1
    assert AuditEvent.objects.filter(action="groups' topics changed", actor=admin).count() == 1


@pytest.mark.parametrize("ticked", ["x", "0", "9" * 30])
def test_the_page_refuses_what_is_no_topic_of_the_study(study, legal, admin, ticked):
    page = signed_in(admin).post(PAGE, {"groups": legal.pk, f"topics-{legal.pk}": ticked}, follow=True)
    assert "no longer exists" in page.text


def test_a_script_gives_topics_by_name_all_or_nothing(study, legal, lawyer, admin):
    api = Api(admin)
    refused = api.patch("/studies/demo/group-topics", groups={"legal": ["Law"], "Nobody": []})
    assert (refused.status_code, legal.topics.count()) == (422, 0)
    assert api.patch("/studies/demo/group-topics", groups={"Legal": ["Cooking"]}).status_code == 422
    given = api.patch("/studies/demo/group-topics", groups={"legal": ["law"]}).json()
    assert given == api.get("/studies/demo/group-topics").json()
    assert given["groups"] == [
        {"name": "Legal", "people": 1, "topics": ["Law"], "prompts": 3, "answered": 3, "is_too_few": True}
    ]
