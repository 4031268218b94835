"""Joins all that a manager or an admin can fetch from a study that withholds personal reports.

Two withheld people with opposite tastes change places, and everything is fetched again. If any reply differs, it said
which of them voted how. The team's report and one of theirs were frozen while the study was still open to managers.
"""

from datetime import UTC, datetime

import pytest
from django.core.cache import caches
from django.db import transaction

from accounts.models import Group
from plans.instructions.trials import save_instructions
from reports.sharing.records import request_freeze
from scenes.making import MODELS, Api, add_answers, make_person, run_jobs
from studies.lifecycle import close_study
from studies.models import Prompt, Study
from tests.access.crawling import differences, fetch_everything
from tests.access.scene import Scene
from tests.access.test_who_sees_what import rows_with, swap_people
from tests.rankings.scenes import add_votes
from voting.models import Voter

VOTES_EACH = 30
COMMENT = "The one that mentions a parrot"
INSTRUCTIONS = "Answer in limericks"
LONE_PROMPT = "What only Hasty was asked?"
CAST_AT = datetime(2021, 3, 4, 5, 6, 7, tzinfo=UTC)
SHARED_COMMENT = "A remark that its writer shares"


@pytest.fixture(scope="module")
def shared_scene(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        scene = Scene()
        add_people(scene)
        yield scene
        transaction.set_rollback(True)


def add_people(scene):
    """Five voters in Sales, of whom Hasty earns both flags, and three in Legal."""
    study = scene.study
    sales = Group.objects.get(name="Sales")
    legal = Group.objects.create(name="Legal")
    study.groups.add(sales, legal)
    study.topics.create(name="Unused")
    groups = dict.fromkeys(["contrary", "sharer", "sales-1", "sales-2", "hasty"], sales)
    groups |= dict.fromkeys(["legal-1", "legal-2", "legal-3"], legal)
    people = {name: make_person(name, group=group) for name, group in groups.items()}
    scene.people |= people

    for name in ("sales-1", "sales-2", "legal-1", "legal-2", "legal-3"):
        add_votes(study, people[name], MODELS, count=VOTES_EACH)
    sharer = add_votes(study, people["sharer"], MODELS, count=VOTES_EACH, comment=SHARED_COMMENT)
    Voter.objects.filter(pk=sharer.pk).update(shares_report=True)
    add_votes(study, people["contrary"], MODELS[::-1], count=VOTES_EACH)

    add_answers(study, [99], MODELS)
    lone = study.prompts.latest("pk")
    Prompt.objects.filter(pk=lone.pk).update(turns=[LONE_PROMPT], is_dealable=False)
    habits = {"choice": "left", "seconds": 0.5, "comment": COMMENT, "cast_at": CAST_AT, "prompt": lone}
    scene.hasty = add_votes(study, people["hasty"], MODELS, count=VOTES_EACH, **habits)
    save_instructions(scene.hasty, INSTRUCTIONS)

    scene.arguments["frozen_report/record"] = request_freeze(study, None, by=scene.people["manager"]).pk
    scene.hasty_record = request_freeze(study, scene.hasty, by=scene.people["admin"])
    scene.scripts = {role: Api(scene.people[role]) for role in ("other_manager", "admin")}
    for script in scene.scripts.values():  # What a first crawl would change: a token's use, a voter and a ballot.
        script.post("/studies/demo/ballots")
    run_jobs()


def fetch(scene, role):
    """The audit log grows with each crawl."""
    caches["process"].clear()  # Of the limits on downloads.
    own = [f"/studies/demo/people/{scene.hasty.pk}/", f"/studies/demo/frozen/{scene.hasty_record.pk}/"]
    fetched = fetch_everything(scene, role, also=own)
    return {address: each for address, each in fetched.items() if not address.startswith("/audit/")}


def traces_of_hasty(scene, fetched):
    """By what was planted, where it shows."""
    planted = {
        "comment": [COMMENT],
        "instructions": [INSTRUCTIONS],
        "flags": ["One-sided|Very fast"],
        "time": [f"{CAST_AT:%Y-%m-%d}|{CAST_AT.timestamp():.0f}"],
        "ballot id": [rf'"{scene.hasty.pk}-0-\d+"'],
        "vote": [LONE_PROMPT, r"\bwon\b|winner|chosen"],
    }
    found = {name: rows_with(fetched, *patterns) for name, patterns in planted.items()}
    return {name: rows for name, rows in found.items() if rows}


@pytest.mark.parametrize(
    ("setting", "role", "is_open"),
    [("private", "admin", True), ("opt_in", "other_manager", False)],
)
def test_nothing_says_how_a_withheld_person_voted(shared_scene, db, setting, role, is_open):
    scene = shared_scene
    Study.objects.update(personal_reports=setting)
    if not is_open:
        close_study(Study.objects.get(slug="demo"), by=scene.people["admin"])
        run_jobs()
    fetched = fetch(scene, role)

    assert traces_of_hasty(scene, fetched) == {}
    assert rows_with(fetched, "hasty@example.org", rf"\b{VOTES_EACH}\b"), "It should show that they took part."
    assert bool(rows_with(fetched, SHARED_COMMENT)) == (setting == "opt_in")

    swap_people(scene.people["hasty"], scene.people["contrary"])
    assert differences(fetched, fetch(scene, role)) == {}


def test_all_of_that_shows_while_reports_are_open_to_managers(shared_scene, db):
    """Or the test above could pass by planting nothing."""
    scene = shared_scene
    fetched = fetch(scene, "admin")
    assert set(traces_of_hasty(scene, fetched)) == {"comment", "instructions", "flags", "time", "ballot id", "vote"}

    address = "/api/v1/studies/demo/reports/hasty@example.org"
    swap_people(scene.people["hasty"], scene.people["contrary"])
    assert scene.scripts["admin"].client.get(address).text != fetched[address].text
