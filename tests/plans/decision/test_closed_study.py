"""Nothing that happens outside a closed study moves its outcome."""

from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError

from accounts.leavers import anonymise
from accounts.models import Group, Person
from scenes.making import MODELS, Api, make_person, make_study, run_jobs
from studies.lifecycle import close_study, reopen_study
from studies.live.endpoints import remove_endpoint, save_endpoint
from studies.live.versions import edit_live_model
from studies.models import Endpoint, Reply
from studies.revisions import mark_changed
from tests.rankings.scenes import add_group, sheets

FIRST_ADDRESS = "http://first.invalid/v1"
SECOND_ADDRESS = "http://second.invalid/v1"
OUTCOME = ("Ranking", "Classic figures", "The decision", "Sets of models", "Head to head")


@pytest.fixture
def endpoint(study):
    endpoint = Endpoint.objects.create(name="Server", base_url=FIRST_ADDRESS)
    study.contestants.update(endpoint=endpoint, model_id="small", input_price=100, output_price=200)
    return endpoint


def move(endpoint, address):
    endpoint.base_url = address
    return save_endpoint(endpoint, by=None)


def in_play(study):
    return {model.name: model.endpoint.base_url for model in study.contestants.in_play()}


def read_outcome(reader, voter):
    book = sheets(reader, "team/share/report.xlsx")
    sentences = [row for row in book["Summary"] if row[0] in ("Result", "Decision")]
    personal = Api(reader).get(f"/studies/demo/reports/{voter.email}").json()
    return [book[name] for name in OUTCOME], sentences, personal["recommended"], personal["summary"]


def test_endpoints_prices_leavers_and_groups_leave_a_closed_studys_outcome_alone(study, endpoint, admin):
    Reply.objects.update(input_tokens=10, output_tokens=20)
    sales, people = add_group(study, "Sales", 4, MODELS, count=24)
    add_group(study, "Ops", 2, MODELS[::-1], count=24)
    other = make_study("other")
    other.contestants.update(endpoint=endpoint, model_id="small")
    close_study(study, by=admin)
    run_jobs()
    before = read_outcome(admin, people[0])
    assert before[2] == MODELS[0]

    edit_live_model(other.contestants.first(), "Dearer", by=admin, input_price=900, output_price=900)
    versions = move(endpoint, SECOND_ADDRESS)
    assert {version.study for version in versions} == {other}
    for each in Endpoint.objects.all():
        with suppress(ValidationError):
            remove_endpoint(each, by=admin)
    anonymise(people[1], by=admin)
    Person.objects.filter(pk=people[2].pk).update(group=Group.objects.get(name="Ops"))
    sales.delete()
    make_person("newcomer")
    run_jobs()
    assert read_outcome(admin, people[0]) == before
    mark_changed(study.pk)  # An upgrade, for one, works everything out again.
    run_jobs()
    assert read_outcome(admin, people[0]) == before


def test_a_new_version_retires_nothing_in_a_closed_study(study, endpoint):
    close_study(study, by=None)
    for _ in range(2):
        edit_live_model(study.contestants.get(name=MODELS[0]), MODELS[0], by=None, model_id="large")
    assert list(in_play(study)) == [*MODELS, f"{MODELS[0]} (v2)"]


def test_reopening_makes_the_versions_for_an_endpoint_that_moved_meanwhile(study, endpoint):
    close_study(study, by=None)
    move(endpoint, "http://for-a-while.invalid/v1")
    move(endpoint, SECOND_ADDRESS)
    assert in_play(study) == dict.fromkeys(MODELS, FIRST_ADDRESS)
    for _ in range(2):
        reopen_study(study, by=None)
        assert in_play(study) == {f"{name} (v2)": SECOND_ADDRESS for name in MODELS}
        close_study(study, by=None)


def test_reopening_makes_no_version_if_the_endpoint_has_moved_back(study, endpoint):
    close_study(study, by=None)
    move(endpoint, SECOND_ADDRESS)
    move(endpoint, FIRST_ADDRESS)
    reopen_study(study, by=None)
    assert [model.name for model in endpoint.contestants.in_play()] == list(MODELS)
