"""Joins all that a member or a voting manager can fetch from an open study.

What they may not know is changed, and everything is fetched again. If any reply differs, the secret was in it.
"""

import re

import pytest
from django.db import transaction

from accounts.models import Group, Person
from reports.sharing.records import request_freeze
from scenes.making import MODELS, Api, add_answers, make_person, next_ballot, run_jobs
from studies.models import Prompt, Reply
from tests.access.crawling import differences, fetch_everything, routes_of
from tests.access.scene import RESULTS, ROUTES, Scene
from tests.rankings.scenes import add_votes
from voting.ballots.casting import cast_vote
from voting.models import Ballot, Vote, Voter

LONE_TOPIC = "Maritime law"  # One colleague has voted on it.
EXPLAINED = "Which answer is briefer?"  # The prompt of a vote with a reason, which is alone in its topic.
EXPLAINED_TOPIC = "Brevity"
COMMENT = "The one that mentions a parrot"


@pytest.fixture(scope="module")
def shared_scene(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        scene = Scene()
        add_colleagues(scene)
        yield scene
        transaction.set_rollback(True)


def add_colleagues(scene):
    """Three in Sales, whom one manager reads, and one each in Legal and Finance, whom neither reader does."""
    study = scene.study
    tastes = {"sales-0": MODELS, "sales-1": MODELS[::-1], "sales-2": MODELS, "legal": MODELS[::-1], "finance": MODELS}
    for name, favourites in tastes.items():
        group = Group.objects.get_or_create(name=name.partition("-")[0].title())[0]
        study.groups.add(group)
        scene.people[name] = make_person(name, group=group)
        add_votes(study, scene.people[name], favourites, count=6)
    lone_task = Prompt.objects.create(
        study=study,
        author=scene.people["legal"],
        is_private=True,
        turns=["?"],
        topic=study.topics.create(name=LONE_TOPIC),
    )
    add_votes(study, scene.people["legal"], MODELS[::-1], count=6, prompt=lone_task)

    add_answers(study, [99], MODELS)
    explained = study.prompts.latest("pk")
    Prompt.objects.filter(pk=explained.pk).update(turns=[EXPLAINED], topic=study.topics.create(name=EXPLAINED_TOPIC))
    add_votes(study, scene.people["sales-0"], MODELS, count=1, prompt=explained, reasons=["concise"], comment=COMMENT)
    for vote in study.votes.filter(ballot=None, prompt__is_private=False):
        answers = vote.prompt.answers
        sides = {"left_answer": answers.get(contestant=vote.left), "right_answer": answers.get(contestant=vote.right)}
        Vote.objects.filter(pk=vote.pk).update(**sides)

    Prompt.objects.filter(pk=explained.pk).update(is_dealable=False)  # So that it is on neither reader's ballots.
    for _ in range(2):
        cast_vote(next_ballot(scene.people["other_manager"], study), "left")
    next_ballot(scene.people["other_manager"], study)
    scene.arguments["frozen_report/record"] = request_freeze(study, None, by=scene.people["manager"]).pk
    scene.scripts = {role: Api(scene.people[role]) for role in ("member", "other_manager", "admin")}
    run_jobs()


def swap_people(one, other):
    first, second = Voter.objects.get(person=one), Voter.objects.get(person=other)
    stand_in = Person.objects.create(email="stand-in@example.org")
    Voter.objects.filter(pk=first.pk).update(person=stand_in)
    Voter.objects.filter(pk=second.pk).update(person=one)
    Voter.objects.filter(pk=first.pk).update(person=other)
    stand_in.delete()


def swap_authors(study, reader):
    """Each model gets the next one's answers. The reader's votes keep their texts, and others' their models."""
    following = {}
    for prompt in study.prompts.filter(is_private=False):
        answers = list(prompt.answers.order_by("contestant"))
        texts = [answer.replies.get().text for answer in answers]
        for answer, text, heir in zip(answers, texts, [*answers[1:], answers[0]], strict=True):
            Reply.objects.filter(answer=heir).update(text=text)
            following[answer.pk] = heir
    ballots = list(Ballot.objects.filter(voter__person=reader, prompt__is_private=False))
    Ballot.objects.filter(pk__in=[ballot.pk for ballot in ballots]).update(state=Ballot.State.WITHDRAWN)
    for ballot in ballots:
        left, right = following[ballot.left_id], following[ballot.right_id]
        Ballot.objects.filter(pk=ballot.pk).update(left=left, right=right, state=ballot.state)
        # Their own stored ranking stays as it is: the docs state that it can give their ballots away.
        sides = {"left_answer": left, "right_answer": right, "left": left.contestant, "right": right.contestant}
        Vote.objects.filter(ballot=ballot).update(**sides)


def rows_with(fetched, *patterns):
    found = {}
    for address, each in fetched.items():
        for row in each.rows:
            if all(re.search(pattern, row) for pattern in patterns):
                found[address] = " ".join(row.split())[-300:]
    return found


@pytest.mark.parametrize("role", ["member", "other_manager"])
def test_nothing_links_an_answer_to_its_model_or_votes_to_a_colleague(shared_scene, db, role):
    scene = shared_scene
    a_model = "|".join(MODELS)
    fetched = fetch_everything(scene, role)
    opened = routes_of(address for address, each in fetched.items() if each.status == 200)
    assert {route for route in RESULTS - opened if role in ROUTES[route]} <= {
        "test_instructions",
        "freeze_person",
        "freeze_team",
    }

    assert rows_with(fetched, COMMENT) == {}
    assert rows_with(fetched, EXPLAINED, a_model) == {}
    assert rows_with(fetched, EXPLAINED_TOPIC, r"\bwon\b|winner|model_a") == {}
    assert rows_with(fetched, LONE_TOPIC, a_model) == {}
    lone_topic = f"topic={scene.study.topics.get(name=LONE_TOPIC).pk}\\b"
    filtered = [each.text for address, each in fetched.items() if re.search(lone_topic, address)]
    assert filtered
    assert not any(re.search(a_model, text) for text in filtered)

    swap_people(scene.people["legal"], scene.people["finance"])
    if role == "member":
        swap_people(scene.people["sales-0"], scene.people["sales-1"])
    swap_authors(scene.study, scene.people[role])
    assert differences(fetched, fetch_everything(scene, role)) == {}


def test_the_same_changes_do_show_to_an_admin(shared_scene, db):
    """Or the test above could pass by changing nothing."""
    scene = shared_scene
    admin = scene.scripts["admin"]

    def fetch():
        return [
            admin.get(f"/studies/demo/{path}").getvalue() for path in ("exports/answers", "reports/legal@example.org")
        ]

    answers, report = fetch()
    swap_people(scene.people["legal"], scene.people["finance"])
    swap_authors(scene.study, scene.people["member"])
    swapped_answers, swapped_report = fetch()
    assert (answers != swapped_answers, report != swapped_report) == (True, True)
    assert COMMENT in admin.get("/studies/demo/exports/votes").getvalue().decode()
