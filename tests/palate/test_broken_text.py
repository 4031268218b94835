"""JSON and a terminal can spell half of a surrogate pair, which no database takes."""

import pytest
from django.core.management import call_command
from django.core.management.base import CommandError

from scenes.making import Api

HALF = "\ud800"
MODEL = {"name": "Live", "base_url": "https://models.example.org/v1", "model_id": "live"}


@pytest.mark.parametrize(
    "fields",
    [
        {"settings": {"stop": HALF}},
        {"settings": {HALF: 1}},
        {"extra_body": {"nested": [{"text": HALF}]}},
        {"system_prompt": HALF},
        {"name": HALF},
        {"key": HALF},
    ],
    ids=ascii,
)
def test_a_model_with_half_a_pair_is_refused(admin, study, fields):
    reply = Api(admin).post("/studies/demo/models", **MODEL | fields)
    assert reply.status_code == 422
    assert study.contestants.count() == 3


def test_a_whole_pair_is_kept(admin, study):
    assert Api(admin).post("/studies/demo/models", **MODEL, settings={"stop": "😀"}).status_code == 201
    assert study.contestants.get(name="Live").live_model.settings == {"stop": "😀"}


def test_a_name_that_is_only_looked_up_is_refused_too(admin, study):
    assert Api(admin).patch("/studies/demo", everyone=False, people=[f"{HALF}@example.org"]).status_code == 422


def test_a_command_names_the_option_that_is_not_text(db):
    with pytest.raises(CommandError, match="'group' is not UTF-8"):
        call_command("adduser", "member@example.org", group="Ren\udce9")
