from uuid import UUID

import pytest

from accounts.leavers import anonymise
from accounts.models import Group, Person
from exchange.exports.catalogue import Kind
from exchange.exports.own_data import own_records
from plans.instructions.models import Instructions, Trial
from rankings.boards import Results
from scenes.making import MODELS, Api, make_person, next_ballot, run_jobs, signed_in, vote_for
from studies.lifecycle import delete_study
from studies.models import Call, Contestant, Study
from tests.exchange.files import exported
from voting.ballots.casting import cast_vote, get_ballot
from voting.models import Ballot

PAGE, TEXT = "/studies/demo/me/instructions/", "Be brief, xylophonic."


def start(person, text=TEXT, **fields):
    return signed_in(person).post(PAGE, {"action": "test", "text": text, **fields})


def battle(person, *, wins=True, **fields):
    ballot_id = start(person, **fields).url.split("/")[-2]
    run_jobs()
    ballot = get_ballot(person, UUID(ballot_id))
    cast_vote(ballot, "left" if bool(ballot.left.contestant.owner) == wins else "right")
    return ballot


def recommended(person, **query):
    return Api(person).get("/studies/demo/recommendations", **query).json()


def test_a_trial_goes_through_the_prompt_set_and_reports_its_win_rate(voted, member, provider):
    voted.contestants.update(system_prompt="House rules.")
    [before] = recommended(member)["items"]
    assert (before["model"], before["model_id"], before["instructions_status"]) == (MODELS[0], MODELS[0], "draft")
    assert before["instructions"].startswith("Be brief")
    ballots = [battle(member) for _ in range(8)]
    assert len({ballot.prompt.turns[0] for ballot in ballots}) == 8
    sent = {request.messages[0]["content"] for request in provider.requests_for(MODELS[0])}
    assert sent == {"House rules.", f"House rules.\n\n{TEXT}"}
    [after] = recommended(member)["items"]
    assert (after["instructions"], after["instructions_status"]) == (TEXT, "better")
    assert (after["test"]["wins"], after["test"]["win_rate"]) == (8, 100)
    assert 50 < after["test"]["low"] < 70
    assert "The instructions help." in signed_in(member).get("/studies/demo/me/").text
    assert "Type a task of your own" in start(member).text
    assert battle(member, task="My own question").prompt.turns == ["My own question"]


def test_a_new_wording_is_a_new_version_with_a_count_of_its_own(voted, member):
    battle(member)
    battle(member, text="Be rude.", wins=False)
    first, second = voted.contestants.filter(owner=member).order_by("pk")
    assert (second.previous_version, second.system_prompt) == (first, "Be rude.")
    test = recommended(member)["items"][0]["test"]
    assert (test["wins"], test["losses"]) == (0, 1)
    assert TEXT in signed_in(member).get(PAGE).text.partition("Earlier tests")[2]
    battle(member)
    assert recommended(member)["items"][0]["test"]["wins"] == 2


def test_a_trial_is_blind_and_stays_out_of_all_that_is_shared(voted, member, colleague, admin):
    url = start(member).url
    assert start(member).url == url
    assert next_ballot(member, voted).kind == Ballot.Kind.PROMPT_SET
    run_jobs()
    assert not any(
        words in signed_in(member).get(url).text for words in ("with your instructions", MODELS[0], "xylophonic")
    )
    battle(member)
    run_jobs()
    voted.refresh_from_db()
    assert Results(voted).team().votes == Results(voted).of(member.voters.get()).votes == 12
    assert not any(b"your instructions" in exported(voted, kind) for kind in Kind)
    for path in ("setup/", "team/", "team/win-rates/", "setup/prompts/"):
        assert "your instructions" not in signed_in(admin).get(f"/studies/demo/{path}").text
    vote_for(colleague, voted, MODELS, times=24)
    assert next_ballot(colleague, voted) is None
    battle(colleague)
    assert voted.contestants.exclude(owner=None).count() == 2


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ({"daily_limit": 1}, "daily limit of 1"),
        ({"spend_cap": 1}, "cap"),
        ({"closed_at": "2026-01-01T00:00Z"}, "closed"),
    ],
)
def test_a_limit_stops_a_trial_and_keeps_what_was_typed(voted, member, limit, words):
    battle(member)
    Call.objects.update(cost=1)
    Study.objects.update(**limit)
    page = start(member, "New words.", task="A typed task")
    assert words in page.context["refused"]
    assert "A typed task" in page.text
    assert (Instructions.objects.get().text, Trial.objects.count()) == ("New words.", 1)


def test_it_says_when_the_best_model_is_not_live(voted, member):
    voted.contestants.filter(name=MODELS[0]).update(endpoint=None)
    assert f"{MODELS[0]}, is not live" in signed_in(member).get(PAGE).text
    battle(member)
    [item] = recommended(member)["items"]
    assert (item["model"], item["model_id"], item["test"]["model"]) == (MODELS[0], None, MODELS[1])
    voted.contestants.update(endpoint=None)
    assert "needs a live model" in start(member).context["refused"]


def test_instructions_can_be_edited_emptied_and_drafted_again(voted, member):
    def post(**fields):
        page = signed_in(member).post(PAGE, fields, follow=True).text
        return page, recommended(member)["items"][0]["instructions_status"]

    page, status = post(action="save", text="</textarea><b>Bold\0")
    assert ("&lt;/textarea&gt;&lt;b&gt;Bold<" in page, status) == (True, "untested")
    assert "the limit is 4,000" in post(action="save", text="x" * 4001)[0]
    assert post(action="save", text=" ")[1] == "none"
    assert "Write some instructions first" in post(action="test", text="")[0]
    assert post(action="reset")[1] == "draft"


def test_recommendations_are_paged_by_topic_and_only_of_readable_reports(voted, member, colleague, admin):
    support = Group.objects.create(name="Support")
    Person.objects.filter(pk=colleague.pk).update(group=support)
    manager = make_person("lead", "manager")
    manager.managed_groups.add(support)
    for name, pattern in (("Early", "[0-3]"), ("Late", "[4-7]")):
        voted.prompts.filter(turns__0__regex=pattern).update(topic=voted.topics.create(name=name))
    vote_for(colleague, voted, MODELS[::-1], times=24)  # Every pair.
    run_jobs()

    def emails(reader, **query):
        return [item["email"] for item in recommended(reader, **query)["items"]]

    assert (emails(member), emails(manager)) == ([member.email], [colleague.email])
    assert emails(member, email=colleague.email) == []
    page = recommended(admin, limit=1, offset=1)
    assert (page["count"], len(page["items"])) == (2, 1)
    assert {each["topic"]: each["model"] for each in page["items"][0]["topics"]} == {
        "Early": MODELS[2],
        "Late": MODELS[2],
    }


def test_instructions_are_in_ones_own_data_and_go_with_the_person_or_the_study(voted, member, colleague):
    battle(member)
    assert [row["type"] for row in own_records(member) if row.get("text") == TEXT] == ["instructions", "trial"]
    anonymise(member, by=None)
    assert (Instructions.objects.count(), Trial.objects.count()) == (0, 0)
    battle(colleague)
    delete_study(voted, by=None)
    assert (Contestant.objects.count(), Trial.objects.count()) == (0, 0)
