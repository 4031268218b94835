import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import Group
from plans.decision.wording import count_points
from scenes.making import MODELS, make_study, run_jobs, signed_in, vote_for
from scenes.simulations.decision import two_camps
from scenes.simulations.teams import Team
from studies.contestants import set_retired
from studies.revisions import mark_changed
from tests.plans.decision.teams import page, store_votes


@pytest.fixture
def empty(db):
    return make_study(prompts=0)


@pytest.fixture
def camps(empty):
    store_votes(empty, two_camps(2, 4, people=10).random_votes(40))
    return empty


def become(person, study, name):
    study.voters.filter(name=name).update(kind="member", person=person, name="")


def test_two_camps_get_their_two_models_and_people_are_assigned_correctly(empty, manager):
    store_votes(empty, two_camps(0, 8).random_votes(40))
    text = page(manager)
    assert re.search(r"Get two models: model 0000[01] for \d+ people and model 0000[01] for \d+ people\.", text)
    given = re.findall(r"person (\d+) model (\d+)", text[text.index("Who gets which") : text.index("who loses?")])
    assert len(given) == 30
    assert sum(int(person) % 2 == int(model) for person, model in given) >= 0.85 * 30


def test_identical_tastes_need_one_model(empty, manager):
    team = Team.draw(0, personal=0)
    store_votes(empty, team.random_votes(40))
    assert f"Give everyone model {team.truth[0].argmax():05}." in page(manager)


def test_no_votes_or_a_few_decide_nothing(study, member):
    run_jobs()
    assert "once two models that are still in use have been compared" in page(member)
    vote_for(member, study, MODELS, times=5)
    run_jobs()
    text = page(member)
    assert "Too few votes to decide." in text
    assert "Recommended" not in text
    assert "No vote has called both answers bad" in text


def test_the_losers_are_the_other_camp_of_whichever_model_is_chosen(camps, manager):
    for camp in (0, 1):
        text = page(manager, f"?model={camps.contestants.get(name=f'model {camp:05}').pk}")
        losers = re.findall(
            r"person (\d+) model (\d+)", text[text.index(f"Who very likely loses with model {camp:05}") :]
        )
        assert len(losers) >= 4
        assert {(int(person) % 2, int(better)) for person, better in losers} == {(1 - camp, 1 - camp)}


def test_a_member_sees_the_conclusion_and_only_their_own_assignment(camps, member):
    become(member, camps, "person 00003")
    text = page(member)
    assert "Get two" in text
    assert "You model 00001" in text
    assert "person 0" not in text


def test_a_manager_sees_only_the_people_in_their_groups(camps, manager, member, colleague):
    member.group = Group.objects.create(name="Legal")
    member.save()
    manager.managed_groups.add(member.group)
    become(member, camps, "person 00002")
    become(colleague, camps, "person 00003")
    text = page(manager)
    assert f"{member} model 00000" in text
    assert "Not listed for you: 9 people" in text
    assert str(colleague) not in text
    assert "person 0" not in text


def test_a_members_file_names_nobody_else_and_has_no_controls(camps, member):
    become(member, camps, "person 00003")
    html = signed_in(member).get("/studies/demo/team/share/report.html").text
    assert ("Get two" in html, f"{member}</th>" in html) == (True, True)
    assert not re.search("person 0|<form|<script|<a ", html)


def test_one_point_is_singular():
    assert [count_points(each) for each in (0.2, 1.4, -1, 2)] == [
        "0 points",
        "1 point",
        "\N{MINUS SIGN}1 point",
        "2 points",
    ]


def test_a_retired_model_is_not_recommended_even_before_the_analysis_catches_up(camps, manager):
    set_retired(camps.contestants.get(name="model 00000"), True)
    assert "model 00000" not in page(manager)
    run_jobs()
    text = page(manager)
    assert text.count("model 00000") == 1
    assert "with the rest: model 00000" in text


def test_excluded_voters_do_not_count(camps, manager):
    camps.voters.filter(name__regex="[13579]$").update(excluded_at=timezone.now())
    mark_changed(camps.pk)
    run_jobs()
    text = page(manager)
    assert "Give everyone model 00000" in text
    assert "200 votes by 5 people" in text


def test_a_bad_margin_is_named_and_the_page_still_shows(camps, manager):
    text = page(manager, "?margin=-3&model=999999999999999999999")
    assert "The margin in this address was ignored" in text
    assert "Get two" in text


def test_queries_do_not_grow_with_people_or_votes(camps, manager):
    def queries():
        client = signed_in(manager)
        with CaptureQueriesContext(connection) as captured:
            assert "Get two" in client.get("/studies/demo/team/decision/").text
        assert not any('"voting_vote"' in query["sql"] for query in captured)
        return len(captured)

    before = queries()
    store_votes(camps, two_camps(1, 4).random_votes(20))
    assert queries() == before
