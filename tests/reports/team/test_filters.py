from datetime import timedelta

import pytest
from django.utils import timezone

from jobs.leases import beat
from jobs.models import Job
from reports.sharing.records import request_freeze
from scenes.making import MODELS, Api, make_person, run_jobs, signed_in, vote_for
from tests.rankings.scenes import add_group, add_votes, sheets, text_of

pytestmark = pytest.mark.usefixtures("one_day")

KEPT_BACK = "This ranking is kept back"


@pytest.fixture
def teams(study):
    """Sales voted long ago for the last model; Support lately for the first. One person works in Legal."""
    long_ago = timezone.now().replace(year=2020, month=3, day=15)
    groups = {
        "Sales": add_group(study, "Sales", 3, MODELS[::-1], cast_at=long_ago),
        "Support": add_group(study, "Support", 4, MODELS),
        "Legal": add_group(study, "Legal", 1, MODELS, cast_at=timezone.now() - timedelta(20)),
    }
    for number, prompt in enumerate(study.prompts.all()):
        prompt.topic = study.topics.get_or_create(name=("Law", "Code")[number % 2])[0]
        prompt.save()
    run_jobs()
    return groups


def test_single_filters_are_ready_without_a_further_job(study, teams, member):
    jobs, topic = Job.objects.count(), study.topics.get(name="Law")
    sales = text_of(member, f"team/?group={teams['Sales'][0].pk}")
    assert f"{MODELS[2]} is almost certainly this group’s best model" in sales
    assert "after 36 votes" in sales
    assert "after 48 votes" in text_of(member, "team/?period=7d")
    assert "after 60 votes" in text_of(member, "team/?period=30d")
    assert f"after {study.votes.filter(prompt__topic=topic).count()} votes" in text_of(
        member, f"team/?topic={topic.pk}"
    )
    assert Job.objects.count() == jobs
    add_votes(study, member, MODELS)
    assert "after 48 votes" in text_of(member, "team/?period=7d")
    assert not Job.objects.filter(kind="rankings.slices").exists()
    run_jobs()
    assert "after 60 votes" in text_of(member, "team/?period=7d")


def test_a_combination_is_queued_and_says_so_when_no_worker_is_alive(study, teams, member):
    topic = study.topics.get(name="Law")
    path = f"team/?group={teams['Sales'][0].pk}&period=2020-03&topic={topic.pk}"
    waiting = text_of(make_person("boss", "manager"), path)
    assert ("Working out this ranking" in waiting, "No worker is running" in waiting) == (True, True)
    beat(["rankings"])
    assert "No worker" not in text_of(member, path)
    run_jobs()
    votes = study.votes.filter(prompt__topic=topic, cast_at__year=2020).count()
    assert f"after {votes} votes" in text_of(make_person("chief", "manager"), path)


def test_a_small_group_is_shown_only_to_those_who_may_read_its_people(teams, member, manager):
    path, limited = f"team/?group={teams['Legal'][0].pk}", make_person("limited", "manager")
    limited.managed_groups.add(teams["Sales"][0])
    assert [KEPT_BACK in text_of(reader, path) for reader in (member, limited, manager)] == [True, True, False]
    limited.managed_groups.add(teams["Legal"][0])
    assert "after 12 votes" in text_of(limited, path)
    # Without this member's own votes, Sales is two people.
    assert KEPT_BACK in text_of(teams["Sales"][1][0], f"team/?group={teams['Sales'][0].pk}")


def test_colleagues_with_a_vote_or_two_hide_nobody(study, member):
    group, people = add_group(study, "Sales", 3, MODELS, count=1)
    add_votes(study, people[0], MODELS, count=30)
    run_jobs()
    assert KEPT_BACK in text_of(member, f"team/?group={group.pk}")


def test_a_filter_cannot_single_out_a_readers_own_blind_ballot(study, member, manager):
    path = "team/?period=7d&view=classic"
    vote_for(member, study, MODELS, times=1)
    run_jobs()
    assert [MODELS[0] in text or MODELS[1] in text for text in (text_of(member, path), text_of(manager, path))] == [
        False,
        True,
    ]
    vote_for(member, study, MODELS, times=4)
    run_jobs()
    assert "after 5 votes" in text_of(member, path)


def test_a_group_that_has_not_voted_looks_to_a_member_like_one_that_has(study, member):
    group, _ = add_group(study, "Idle", 1, MODELS, count=0)
    add_group(study, "Sales", 3, MODELS)
    run_jobs()
    assert KEPT_BACK in text_of(member, f"team/?group={group.pk}")


def test_moving_someone_to_another_group_moves_their_votes(teams, manager):
    mover = teams["Legal"][1][0]
    mover.group = teams["Sales"][0]
    mover.save()
    assert "Working out" in text_of(manager, f"team/?group={mover.group_id}")
    run_jobs()
    assert "after 48 votes" in text_of(manager, f"team/?group={mover.group_id}")


@pytest.mark.parametrize("query", ["topic=999", "group=x", "period=1999-13", "period=%00", "topic=" + "9" * 40])
def test_a_filter_that_does_not_exist_is_named_and_queues_nothing(study, member, query):
    add_votes(study, member, MODELS)
    run_jobs()
    assert "This is the unfiltered ranking" in signed_in(member).get(f"/studies/demo/team/?{query}").text
    assert not Job.objects.filter(state="queued").exists()


@pytest.mark.parametrize(("voters", "is_shown"), [(1, False), (2, False), (3, True)])
def test_a_topic_needs_as_many_people_as_a_group_wherever_its_ranking_stands(study, member, manager, voters, is_shown):
    usual, rare = study.prompts.order_by("pk")[:2]
    for prompt, name in [(usual, "Letters"), (rare, "Patents")]:
        prompt.topic = study.topics.create(name=name)
        prompt.save()
    _, people = add_group(study, "Sales", 4, MODELS, prompt=usual)
    for person in people[:voters]:
        add_votes(study, person, MODELS[::-1], count=6, prompt=rare)
    request_freeze(study, None, by=manager)
    run_jobs()
    first, second = study.contestants.order_by("pk")[:2]

    def places(reader):
        record = f"frozen/{study.frozen_reports.get().pk}/"
        return {
            KEPT_BACK not in text_of(reader, f"team/?topic={rare.topic_id}"),
            "Patents" in text_of(reader, "team/").partition("Best model for each topic")[2],
            "Patents" in text_of(reader, record),
            "Patents" in str(sheets(reader, f"{record}report.xlsx")["Topics"]),
            "Patents" in text_of(reader, f"team/head-to-head/{first.pk}/{second.pk}/"),
        }

    assert (places(member), places(manager)) == ({is_shown}, {True})
    assert KEPT_BACK not in text_of(member, f"team/?topic={usual.topic_id}")
    assert ("One topic’s ranking is kept back" in text_of(member, "team/")) != is_shown


def test_the_unfiltered_ranking_of_a_single_voter_stays_open(study, member, colleague):
    add_votes(study, colleague, MODELS)
    run_jobs()
    assert "Only one person has voted" in text_of(member, "team/")
    assert Api(member).get("/studies/demo/rankings/team").json()["votes"] == 12
