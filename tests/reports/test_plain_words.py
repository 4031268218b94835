"""A result says how often a model is preferred, and leaves out what has nothing to say."""

import re

from rankings.models import Placement
from reports.preferring import times_preferred
from reports.sharing.records import request_freeze
from scenes.making import MODELS, Api, run_jobs, signed_in
from tests.rankings.scenes import add_group, add_votes, sheets, text_of


def test_rating_points_become_times_in_100():
    assert times_preferred(1100, [1000]) == 64
    assert times_preferred(1000, [600, 1400]) == 50
    assert (times_preferred(3000, [1000]), times_preferred(1000, [3000])) == (99, 1)


def test_a_result_says_how_often_its_leader_is_preferred_before_any_points(study, member):
    add_votes(study, member, MODELS, count=24)
    run_jobs()
    first, second, _ = Api(member).get("/studies/demo/rankings/me").json()["ranking"]
    times = times_preferred(first["rating"], [second["rating"]])
    opening = text_of(member, "me/").partition("Rating")[0]
    assert f"and {times} times in 100 to the runner-up, {MODELS[1]}." in opening


def test_after_a_few_votes_no_lead_is_claimed_and_no_card_is_empty(study, member):
    add_votes(study, member, MODELS, count=3)
    run_jobs()
    for path in ("me/", "team/"):
        assert not re.search("would be preferred|Too few votes|Your taste|Compared with", text_of(member, path))


def test_where_groups_differ_the_teams_page_opens_with_that(study, manager):
    _, sellers = add_group(study, "Sales", 5, MODELS, count=24)
    add_group(study, "Legal", 3, MODELS[::-1], count=24)
    run_jobs()
    opening = text_of(manager, "team/").partition("The team taken as one")[0]
    assert "The plan says who should get what" in opening
    assert re.search(rf"Legal {MODELS[2]} \d+ in 100 Sales {MODELS[0]} \d+ in 100", opening)
    assert "Groups differ" in text_of(sellers[0], "team/")
    assert "The plan" not in text_of(sellers[0], "team/")


def test_groups_that_agree_are_not_said_to_differ(study, manager):
    add_group(study, "Sales", 3, MODELS, count=24)
    add_group(study, "Legal", 3, MODELS, count=24)
    run_jobs()
    assert "Groups differ" not in text_of(manager, "team/")


def add_topics(study, voter):
    """Two that Palate found, of which it named one; a file's label that looks unnamed; and one with four votes."""
    topics = [("Topic 5", 12), ("Contracts", 12), ("Topic 7", 12), ("Recipes", 4)]
    for prompt, (name, votes) in zip(study.prompts.order_by("pk"), topics, strict=True):
        is_label = name == "Topic 7"
        topic = study.topics.create(name=name, discovered=not is_label)
        if is_label:
            study.prompts.filter(pk=prompt.pk).update(topic=topic)
        else:
            Placement.objects.create(prompt=prompt, topic=topic, is_seed=True)
        add_votes(study, voter, MODELS, count=votes, prompt=prompt)
    run_jobs()


def test_a_topic_needs_a_name_and_five_votes_to_be_shown(study, admin, member):
    add_topics(study, member)
    record = request_freeze(study, None, by=admin)
    run_jobs()
    report = f"people/{member.voters.get().pk}/"
    for path in ("team/", report, f"{report}share/report.html"):
        assert set(re.findall(r"Topic \d|Contracts|Recipes", text_of(admin, path))) == {"Contracts", "Topic 7"}
    first, second = study.contestants.values_list("pk", flat=True)[:2]
    pair = f"team/head-to-head/{first}/{second}/"
    for path in (pair, "people/", f"frozen/{record.pk}/", "setup/", "setup/topics/"):
        assert ("Topic 5" in text_of(admin, path), "Topic 7" in text_of(admin, path)) == (False, True)
    assert {row[0] for row in sheets(admin, "team/share/report.xlsx")["Topics"][1:]} == {"Contracts", "Topic 7"}
    assert len(Api(admin).get(f"/studies/demo/reports/{member.email}").json()["topics"]) == 4


def test_an_unnamed_topic_appears_once_an_admin_names_it(study, admin, member):
    add_topics(study, member)
    unnamed = study.topics.get(name="Topic 5")
    client = signed_in(admin)
    assert "One of its prompts is “Question 0?”" in text_of(admin, "setup/topics/")
    path = f"/studies/demo/setup/topics/{unnamed.pk}/"
    assert "only a number" in client.post(path, {"name": "Topic 9"}).text
    merge = {"topic": study.topics.get(name="Contracts").pk, "into": unnamed.pk}
    assert "has no name yet" in client.post("/studies/demo/setup/topics/merge/", merge).text
    client.post(path, {"name": "Invoices"})
    assert "Invoices" in text_of(admin, "team/")
