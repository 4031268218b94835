"""Saving a model's form again, after it has made a version."""

import pytest

from scenes.making import signed_in
from studies.contestants import add_contestant
from studies.lifecycle import close_study
from studies.live.keys import headers_of, key_of
from studies.models import Call, Endpoint
from tests.forms.sending import hidden_fields


@pytest.fixture
def model(study):
    endpoint = Endpoint.objects.create(name="Server", base_url="http://models.invalid/v1")
    return paid(add_contestant(study, "Writer", endpoint=endpoint, model_id="m"))


def paid(model):
    Call.objects.create(study=model.study, contestant=model, purpose="prompt_set", status="complete")
    return model


@pytest.fixture
def open_form(admin, model):
    """Gives a function that saves the form, as often as wanted. A script sends no hidden field."""
    client = signed_in(admin)
    address = f"/studies/demo/setup/models/{model.pk}/"

    def draw(*, by_script=False):
        hidden = {} if by_script else hidden_fields(client.get(address))
        form = {"provider": model.endpoint_id, "name": "Writer", "model_id": "m", **hidden}
        return lambda **changes: client.post(address, form | changes, follow=True)

    return draw


def in_play(study):
    return {model.name: model.settings.get("temperature") for model in study.contestants.live()}


@pytest.mark.parametrize("by_script", [False, True])
def test_back_and_save_adds_no_second_version_and_a_changed_value_corrects_the_first(study, open_form, by_script):
    save = open_form(by_script=by_script)
    save(temperature=0.5)
    assert "Saved Writer (v2)." in save(temperature=0.5).text
    save(temperature=0.7)
    assert in_play(study) == {"Writer (v2)": 0.7}
    paid(study.contestants.live().get())
    save(temperature=0.7)
    assert in_play(study) == {"Writer (v2)": 0.7}
    save(temperature=0.9)
    assert in_play(study) == {"Writer (v3)": 0.9}


def test_going_back_to_the_first_values_brings_the_first_version_back(study, open_form):
    save = open_form()
    save(temperature=0.5)
    assert "Writer (v2), which was made after you opened the form, is retired" in save().text
    assert in_play(study) == {"Writer": None}


def test_the_choice_to_keep_both_can_be_repeated_and_changed(study, open_form):
    save = open_form()
    for keep_both, names in (("on", 2), ("on", 2), ("", 1), ("on", 2)):
        save(temperature=0.5, keep_both=keep_both)
        assert len(in_play(study)) == names
    save(temperature=0.9, keep_both="on")
    assert in_play(study) == {"Writer": None, "Writer (v2)": 0.5, "Writer (v3)": 0.9}


def test_a_retired_models_page_that_is_opened_afresh_still_makes_a_version_of_its_own(study, open_form):
    open_form()(temperature=0.5)
    open_form()(temperature=0.5)
    open_form()(input_price=1)
    assert in_play(study) == {"Writer (v2)": 0.5}
    open_form()(temperature=0.9)
    assert in_play(study) == {"Writer (v2)": 0.5, "Writer (v3)": 0.9}


def test_in_a_closed_study_a_changed_value_corrects_the_new_version_too(study, open_form):
    close_study(study, by=None)
    save = open_form()
    save(temperature=0.5)
    save(temperature=0.7)
    assert in_play(study) == {"Writer": None, "Writer (v2)": 0.7}


@pytest.mark.parametrize("keep_both", ["", "on"])
@pytest.mark.parametrize("connection", [{}, {"provider": "vllm", "base_url": "http://other.invalid/v1"}])
def test_the_key_and_headers_that_back_has_emptied_are_kept(study, open_form, connection, keep_both):
    save = open_form()
    save(**connection, keep_both=keep_both, key="sk-typed", headers="X-Team: a")
    assert "Saved Writer (v2)." in save(**connection, keep_both=keep_both).text
    version = study.contestants.live().latest("pk")
    assert version.name == "Writer (v2)"
    assert headers_of(version.live_model) == {"X-Team": "a"}
    assert key_of(version.endpoint) == ("sk-typed" if connection else "")


def test_a_model_without_answers_keeps_its_new_key_after_back_but_takes_it_nowhere_else(model, open_form):
    Call.objects.all().delete()
    save = open_form()
    save(provider="vllm", base_url="http://other.invalid/v1", key="sk-typed")
    for base_url, key in (("http://other.invalid/v1", "sk-typed"), ("http://third.invalid/v1", "")):
        save(provider="vllm", base_url=base_url)
        model.refresh_from_db()
        assert key_of(model.endpoint) == key
